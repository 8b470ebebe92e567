import pytest

from lored.adapters.base import Batch, Message
from lored.adapters.text import cleaned, parse_time, without_injections


@pytest.mark.parametrize(
    ("logged", "kept"),
    [
        ("a<lored-memory>\nrule\n</lored-memory>b<lored-memory>rule</lored-memory>c", "abc"),
        ('a<lored-memory project="x">rule</lored-memory>b', "ab"),
        ("a&lt;lored-memory n=&quot;1&quot;&gt;rule&lt;/lored-memory&gt;b", "ab"),
        ("a<lored-memory>&lt;/lored-memory&gt; rule</lored-memory>b", "ab"),
        ("So:\r\n> - [fact] port 80 (id abcd2345)\r\nok", "So:\r\nok"),
        ("- [bug] the order (id 12345678)", "- [bug] the order (id 12345678)"),
        ("what is <lored-memory> for?", "what is <lored-memory> for?"),
        ("<lored-memory-file>a</lored-memory>", "<lored-memory-file>a</lored-memory>"),
    ],
)
def test_our_injections_are_removed_and_talk_of_them_is_not(logged, kept):
    assert without_injections(logged) == kept


def test_a_flood_of_unclosed_tags_is_left_alone():
    text = "</lored-memory>" + "<lored-memory " * 140_000
    assert without_injections(text) == text


def test_a_message_that_was_only_an_injection_is_dropped():
    texts = ["<lored-memory>rule</lored-memory>\n", "<lored-memory>rule</lored-memory>\n\nhello "]
    messages = [Message(session="s", id="1", identity="1", role="user", text=t, time=1, position=0) for t in texts]
    batch = cleaned(Batch(messages=messages, cursor=b""))
    assert ([message.text for message in batch.messages], batch.skipped) == (["hello"], 0)


@pytest.mark.parametrize(
    "value", ["2026-03-01T00:00:00.500Z", "2026-03-01T08:00:00.5+08:00", 1772323200.5, 1772323200500]
)
def test_times_are_read_in_any_usual_form(value):
    assert parse_time(value) == 1772323200.5


@pytest.mark.parametrize("value", [None, "", "soon", "0001-01-01T00:00:00", "9999-12-31T23:59:59-23:00", -1, 1e308])
def test_what_is_no_time_gives_zero(value):
    assert parse_time(value) == 0
