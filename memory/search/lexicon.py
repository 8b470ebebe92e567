"""What is known about words in general: which say little, and which stand in for each other."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from .words import ANALYZER


@cache
def word_weights() -> dict[str, float]:
    """By stem or Chinese word: 0 for grammar, below 1 for everyday words. Any other word weighs 1."""
    weights: dict[str, float] = {}
    for weight, line in _lines("word_weights.txt"):
        for stem in ANALYZER.analyze(line):
            weights.setdefault(stem, weight)
    return weights


@cache
def related_words() -> dict[str, dict[str, float]]:
    """For each stem, pair of stems or Chinese word: its stand-ins, and the share of a direct match that they earn."""
    related: dict[str, dict[str, float]] = {}
    for share, line in _lines("related_words.txt"):
        group = [" ".join(ANALYZER.analyze(word)) for word in line.split()]
        for word in group:
            related[word] = {other: share for other in group if other != word} | related.get(word, {})
    return related


def known_phrases(stems: Iterable[str]) -> list[str]:
    """Pairs such as "pull request", which mean more than their words."""
    return [" ".join(pair) for pair in _phrases().intersection(pairwise(stems))]


@cache
def _phrases() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in related_words() if " " in phrase)


def _lines(name: str) -> Iterator[tuple[float, str]]:
    """Each line of a data file, with the number that heads its section."""
    number = 0.0
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            number = float(line.strip("[]"))
        elif not line.startswith("#"):
            yield number, line
