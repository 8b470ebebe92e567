import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory.search.snippets import snippet


def highlighted(text, query):
    excerpt, ranges = snippet(text, query)
    return [excerpt[start:end] for start, end in ranges]


@pytest.mark.parametrize("padding", ["", "İ😀 filler " * 5000], ids=["short", "long"])
@pytest.mark.parametrize(
    ("text", "query", "words"),
    [
        ("We Deployed the fix", "the deploying", ["Deployed"]),
        ("she was happy, making tea", "happiness make", ["happy", "making"]),
        ("call parseHTTPResponse or max_poll", "http poll", ["HTTP", "poll"]),
        ("用pnpm做数据库迁移", "pnpm 数据库", ["pnpm", "数据库"]),
        ("我家的猫很胖", "猫", ["猫"]),
        ("he bought a Résumé", "buy résumé", ["bought", "Résumé"]),
        ("concatenate a cat", "cat", ["cat"]),
    ],
)
def test_the_words_that_matched_are_highlighted(padding, text, query, words):
    assert highlighted(f"{padding}{text} {padding}", query) == words


def test_the_excerpt_is_where_most_words_meet_and_starts_at_a_word():
    filler = "lorem ipsum " * 100
    text = f"kafka {filler} kafka consumer lag {filler} consumer"
    assert highlighted(text, "kafka consumer lag") == ["kafka", "consumer", "lag"]
    assert snippet(text, "kafka consumer lag")[0].startswith(("lorem", "ipsum"))


def test_without_a_match_the_excerpt_is_the_beginning():
    assert snippet("abc def " * 100, "kiwi", 7) == ("abc def", [])


texts = st.lists(st.text(max_size=6) | st.sampled_from(["getUserID", "user ", "数据库", "\ud800", "éAbCd"])).map(
    "".join
)


@settings(derandomize=True, deadline=None)
@given(texts, texts, st.integers(1, 40))
def test_ranges_lie_in_the_excerpt_in_order_and_apart(text, query, width):
    excerpt, ranges = snippet(text, query, width)
    edges = [edge for pair in ranges for edge in pair]
    assert excerpt in text
    assert len(excerpt) <= width
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(excerpt) for edge in edges)
