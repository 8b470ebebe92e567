import os
import tempfile
import tracemalloc
from pathlib import Path

import msgspec
import pytest
import zstandard
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from lored.adapters import jsonl as reader
from lored.adapters.base import Adapter, Message, SourceError
from lored.adapters.lines import MAX_LINE_BYTES
from lored.adapters.records import RecordDecoder
from lored.adapters.text import MAX_MESSAGE_CHARACTERS
from support.logs import Follower, append, jsonl, write


class Note(msgspec.Struct):
    text: str
    time: float = 0.0


class Count(msgspec.Struct):
    notes: int = 0


class NoteParser(reader.Parser):
    decoder = RecordDecoder(Note)

    def parse(self, record, offset):
        self.ignored = record.text == "not for us"
        self.state.notes += 1
        fields = {"session": "s", "id": str(self.state.notes), "identity": record.text, "role": "user"}
        return [] if self.ignored else [Message(**fields, text=record.text, time=record.time, position=offset)]


class Notes(Adapter):
    patterns = ("*.jsonl*",)

    @classmethod
    def default_roots(cls):
        return []

    def read(self, source, cursor):
        return reader.read_jsonl(source, cursor, NoteParser(Count()))


def notes(*texts):
    return jsonl(*({"text": text} for text in texts))


def numbered(count, prefix="note"):
    return [f"{prefix} {n:06}" for n in range(count)]


def poll(follower):
    return [message.text for message in follower.poll()]


@pytest.fixture
def log(tmp_path):
    return write(tmp_path / "log.jsonl", b"")


@pytest.fixture
def follower(tmp_path):
    return Follower(Notes, tmp_path)


def test_a_line_cut_at_any_byte_is_delivered_once_when_whole(log, tmp_path):
    line = notes("端口 } is\u2028 8443 😀")
    for cut in range(len(line) - 1):
        follower = Follower(Notes, tmp_path)
        write(log, notes("first") + line[:cut])
        assert poll(follower) == ["first"]
        append(log, line[cut:])
        assert poll(follower) == ["端口 } is\u2028 8443 😀"]
        assert (poll(follower), follower.skipped) == ([], 0)


def test_a_whole_last_record_needs_no_newline(log, follower):
    append(log, b'{"text": "one"}')
    assert poll(follower) == ["one"]
    append(log, b"\n" + notes("two"))
    assert (poll(follower), follower.skipped) == (["two"], 0)


def test_an_unchanged_file_yields_no_batch(log, follower):
    append(log, notes("one") + b'{"te')
    follower.poll()
    follower.poll()
    assert len(follower.batches) == 1


def test_the_parsers_state_is_carried_in_the_cursor(log, follower):
    for text in "abc":
        append(log, notes(text))
        follower.poll()
    assert [message.id for message in follower.messages] == ["1", "2", "3"]


def test_bom_crlf_and_blank_lines_change_nothing(log, follower):
    append(log, b"\xef\xbb\xbf" + notes("one", "two").replace(b"\n", b"\r\n\r\n \n"))
    assert (poll(follower), follower.skipped) == (["one", "two"], 0)


@pytest.mark.parametrize(
    "bad",
    [b'{"text": "cut', b"\xff\xfe\xfd", b"[1]", b"null", b'{"text": 1}', b'{"text": "a", "x": ' + b"[" * 100_000],
    ids=["torn", "binary", "array", "null", "no text", "deep"],
)
def test_a_bad_line_is_counted_once_and_the_next_is_read(log, follower, bad):
    append(log, notes("one") + bad + b"\n" + notes("two"))
    assert poll(follower) == ["one", "two"]
    assert (poll(follower), follower.skipped, follower.drift) == ([], 1, [])


def test_a_file_of_bad_lines_is_reported_as_drift(log, follower):
    append(log, b"text: one\n" * 20)
    assert poll(follower) == []
    assert follower.drift


def test_a_message_with_broken_characters_is_kept(log, follower):
    append(log, b'{"text": "a\\ud83d"}\n{"text": "b\xff"}\n')
    assert poll(follower) == ["a\ufffd", "b\ufffd"]


def test_an_oversized_message_is_skipped_and_one_at_the_limit_kept(log, follower):
    append(log, notes("x" * (MAX_MESSAGE_CHARACTERS + 1), "y" * MAX_MESSAGE_CHARACTERS))
    assert ([text[0] for text in poll(follower)], follower.skipped) == (["y"], 1)


def test_an_endless_line_is_passed_over_once_in_bounded_memory(log, follower):
    for _ in range(5):
        append(log, b"x" * MAX_LINE_BYTES)
    tracemalloc.start()
    follower.poll()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3.5 * MAX_LINE_BYTES
    append(log, b'{"text": "still the long line"}')
    assert poll(follower) == []
    assert follower.batches[-1].consumed < 100
    append(log, b"\n" + notes("next"))
    assert (poll(follower), follower.skipped) == (["next"], 1)


def test_a_record_after_a_run_of_nuls_is_recovered(log, follower):
    append(log, notes("one") + b'{"text": "to' + b"\0" * 4096)
    assert poll(follower) == ["one"]
    append(log, notes("two"))
    assert (poll(follower), follower.skipped) == (["two"], 1)


def test_a_record_after_more_nuls_than_a_line_may_hold_is_recovered(log, follower):
    os.truncate(log, MAX_LINE_BYTES - 5)
    append(log, notes("across the limit").rstrip())
    os.truncate(log, 3 * MAX_LINE_BYTES)
    append(log, notes("after the hole"))
    assert (poll(follower), follower.skipped) == (["across the limit", "after the hole"], 0)


def test_empty_files_with_one_header_each_grow_under_their_own_cursor(log, follower):
    other = write(log.with_name("other.jsonl"), b"")
    assert poll(follower) == []
    for path in (log, other):
        append(path, notes("header"))
    follower.poll()
    append(log, notes("mine"))
    append(other, notes("hers"))
    assert poll(follower) == ["mine", "hers"]


def test_a_copy_under_a_new_inode_adds_nothing(log, follower):
    append(log, notes("one", "two"))
    follower.poll()
    write(log.with_name("copy"), log.read_bytes()).replace(log)
    follower.poll()
    assert (follower.texts, follower.batches[-1].restarted) == (["one", "two"], "replaced")


def test_a_file_rotated_by_rename_is_drained(log, follower):
    append(log, notes("one"))
    follower.poll()
    append(log, notes("two"))
    log.rename(log.with_name("log.jsonl.1"))
    write(log, notes("three"))
    follower.poll()
    assert sorted(follower.texts) == ["one", "three", "two"]


@pytest.mark.parametrize(("count", "reason"), [(0, "truncated"), (2, "truncated"), (9000, "rewritten")])
def test_a_truncated_file_is_read_from_its_start_even_if_it_has_regrown(log, follower, count, reason):
    append(log, notes(*numbered(5000)))
    follower.poll()
    follower.batches.clear()
    write(log, notes(*numbered(count, "next")))
    assert poll(follower) == numbered(count, "next")
    assert [batch.restarted for batch in follower.batches if batch.restarted] == [reason]


def test_an_edit_anywhere_that_keeps_size_and_mtime_is_noticed(log, follower):
    append(log, notes(*numbered(20_000)))
    follower.poll()
    before = log.stat()
    while log.stat().st_ctime_ns == before.st_ctime_ns:  # The clock of some file systems is coarse.
        write(log, log.read_bytes().replace(b"note 000700", b"edit 000700"))
        os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    follower.poll()
    assert follower.texts == [*numbered(20_000), "edit 000700"]


def test_a_rewrite_between_two_batches_loses_nothing(log, follower):
    append(log, notes(*numbered(3000)))
    for batch in Notes([log.parent]).read(str(log), None):
        follower.cursors[str(log)] = batch.cursor
        write(log, notes(*numbered(4000, "next")))
    assert poll(follower) == numbered(4000, "next")


@pytest.mark.parametrize("cursor", [b"", b"\xff", b"{}", b"[1,2]", b'[1,2,3,0,0,0,false,false,0,{"notes":"x"}]'])
def test_a_cursor_that_does_not_decode_starts_over(log, follower, cursor):
    append(log, notes("one"))
    follower.cursors[str(log)] = cursor
    assert (poll(follower), follower.batches[0].restarted) == (["one"], "unreadable cursor")


@pytest.mark.parametrize("compress", [False, True])
def test_batches_are_bounded_and_each_cursor_resumes_after_its_batch(log, follower, compress):
    data = notes(*numbered(2500)) + jsonl({"text": "padded", "padding": "x" * (1 << 20)}) * 17
    log = write(log.with_name("log.jsonl.zst"), zstandard.compress(data)) if compress else write(log, data)
    texts = poll(follower)
    assert [len(batch.messages) for batch in follower.batches] == [1000, 1000, 508, 8, 1]
    assert sum(batch.consumed for batch in follower.batches) == log.stat().st_size
    follower.cursors[str(log)] = follower.batches[1].cursor
    assert poll(follower) == texts[2000:]
    assert poll(follower) == []


def test_a_compressed_file_read_while_half_written_is_read_again(log, follower):
    data, packed = zstandard.compress(notes(*numbered(30_000))), log.with_name("log.jsonl.zst")
    for piece in (data[: len(data) // 2], data[len(data) // 2 :]):
        append(packed, piece)
        follower.poll()
    assert follower.texts == numbered(30_000)


def test_a_damaged_compressed_file_is_an_error_that_says_so(log, follower):
    write(log.with_name("log.jsonl.zst"), b"not zstd at all")
    with pytest.raises(SourceError, match="damaged compressed file"):
        follower.poll()


def test_a_fifo_is_refused_without_waiting(tmp_path, follower):
    os.mkfifo(tmp_path / "pipe.jsonl")
    with pytest.raises(SourceError, match="not a regular file"):
        follower.poll()


def test_a_file_that_the_parser_disowns_stays_unread(log, follower):
    for data in (notes("not for us", "one"), notes("two")):
        append(log, data)
        assert poll(follower) == []
    assert [batch.ignored for batch in follower.batches] == [True, True]
    assert sum(batch.consumed for batch in follower.batches) == log.stat().st_size


def test_a_message_without_a_time_takes_the_one_before_or_the_files(log, follower):
    append(log, jsonl({"text": "a"}, {"text": "b", "time": 50}))
    os.utime(log, (70, 70))
    follower.poll()
    append(log, notes("c"))
    follower.poll()
    assert [message.time for message in follower.messages] == [70, 50, 50]


class ChangingLog(RuleBasedStateMachine):
    """Whatever befalls a file, a poll delivers each whole record in it, and only a disturbance repeats one."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.log = write(Path(self.folder.name, "log.jsonl"), b"")
        self.follower = Follower(Notes, self.log.parent)
        self.texts = iter(numbered(5000))
        self.unwritten = b""
        self.seen = set()
        self.disturbed = False

    def teardown(self):
        self.folder.cleanup()

    def fresh(self, count):
        return notes(*(next(self.texts) for _ in range(count)))

    def start_again(self, path, data):
        write(path, data)
        self.unwritten, self.disturbed = b"", True

    @rule(count=st.integers(0, 4), held_back=st.integers(0, 30))
    def append(self, count, held_back):
        data = self.unwritten + self.fresh(count)
        cut = max(len(data) - held_back, 0)
        append(self.log, data[:cut])
        self.unwritten = data[cut:]

    @rule(kept=st.integers(0, 5), added=st.integers(0, 8), by_rename=st.booleans())
    def truncate_and_regrow(self, kept, added, by_rename):
        lines = [line + b"\n" for line in self.log.read_bytes().split(b"\n")[:-1]]
        path = self.log.with_name("next") if by_rename else self.log
        self.start_again(path, b"".join(lines[:kept]) + self.fresh(added))
        path.replace(self.log)

    @rule(index=st.integers(0, 20))
    def rewrite_one_line(self, index):
        if lines := self.log.read_bytes().split(b"\n")[:-1]:
            write(self.log, self.log.read_bytes().replace(lines[index % len(lines)] + b"\n", self.fresh(1)))
            self.disturbed = True

    @rule()
    def rotate(self):
        self.log.replace(self.log.with_name("log.jsonl.1"))
        self.start_again(self.log, b"")

    @rule()
    def lose_the_cursors(self):
        self.follower.cursors.clear()
        self.disturbed = True

    @rule()
    def restart_and_poll(self):
        delivered = poll(self.follower)
        assert self.disturbed or not self.seen.intersection(delivered)
        lines = [line for path in self.log.parent.iterdir() for line in path.read_bytes().split(b"\n")]
        self.seen |= {msgspec.json.decode(line)["text"] for line in lines if line.endswith(b"}")}
        assert set(self.follower.texts) == self.seen
        assert self.follower.skipped == 0
        self.disturbed = False


TestChangingLog = ChangingLog.TestCase
TestChangingLog.settings = settings(derandomize=True, deadline=None, max_examples=60, stateful_step_count=30)
