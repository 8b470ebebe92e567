"""What is known about words in general: which say little, and which stand in for each other."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from .words import ANALYZER

# Shares in related_words.txt. Below them come rival tools, which bear on a prompt but are not what a search wants.
_SAME_WORD, _SAME_MEANING = 1.0, 0.8
_SYNONYM_WEIGHT = 0.5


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


def search_forms(word: str) -> dict[str, float]:
    """What else a search for the word finds, and at what weight: "went" for "go", "k8s" for "kubernetes"."""
    related = related_words().get(word, {})
    return {
        form: 1.0 if share == _SAME_WORD else _SYNONYM_WEIGHT
        for form, share in related.items()
        if share >= _SAME_MEANING
    }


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
