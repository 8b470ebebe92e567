"""The part of a text that best shows why it matched."""

import heapq
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from .keywords import Keywords
from .lexicon import search_forms
from .words import ANALYZER, CHINESE, CHINESE_RUN, identifier_parts, normalize

Range = tuple[int, int]

_MOST_WORDS = 24
_MOST_SIGHTINGS = 40  # of one word
_WORD = re.compile(rf"[^\W_{CHINESE}]+")


def snippet(text: str, query: str, width: int = 200) -> tuple[str, list[Range]]:
    """A slice of `text`, at most `width` characters long, and the ranges in it to highlight, in order and apart."""
    excerpt, weights = excerpt_of(text, query, width), _wanted(query)[0]
    return excerpt, _merged([*_word_ranges(excerpt, weights), *_chinese_ranges(excerpt, weights)])


def excerpt_of(text: str, query: str, width: int) -> str:
    start = _best_start(text, _wanted(query)[1], width) if len(text) > width else 0
    return text[start : start + width]


@lru_cache(maxsize=1)  # every hit of a search asks with the same query
def _wanted(query: str) -> tuple[dict[str, float], dict[str, float]]:
    """The weights of the terms to highlight, and of the strings that find them without analysing a whole text."""
    keywords = Keywords(query)
    weights = keywords.search_weights()
    forms = {form: weights[word] * share for word in weights for form, share in search_forms(word).items()}
    weights = forms | weights
    # A stem may end in a letter that the word lacks: "happi", or "make" for "making".
    needles = {
        term[:-1] if len(term) > 2 and term[-1] in "ei" else term: weights[term]
        for term in heapq.nlargest(_MOST_WORDS, weights, key=weights.__getitem__)
    }
    accented = [word for word in _WORD.findall(keywords.text.lower()) if not word.isascii()]
    return weights, dict.fromkeys(accented[:_MOST_WORDS], 1.0) | needles


def _best_start(text: str, needles: dict[str, float], width: int) -> int:
    """Where the stretch with the most different words of the query begins, less a little lead-in."""
    lower = text.replace("İ", "I").lower()  # the one letter that is longer in lower case
    seen = sorted(
        (at, needle)
        for needle in needles
        for at in islice(_sightings(lower, needle), _MOST_SIGHTINGS)
        if _starts_word(text, at)
    )
    lead = width // 5
    best_weight, best = 0.0, 0
    last_seen: dict[str, int] = {}
    for at, needle in seen:
        last_seen[needle] = at
        near = {other: place for other, place in last_seen.items() if at + len(needle) - place <= width - lead}
        if (weight := sum(map(needles.__getitem__, near))) > best_weight:
            best_weight, best = weight, min(near.values())
    start = max(0, min(best - lead, len(text) - width))
    return start and max(start, text.find(" ", start - 1, best) + 1)


def _sightings(text: str, needle: str) -> Iterator[int]:
    at = -1
    while (at := text.find(needle, at + 1)) >= 0:
        yield at


def _starts_word(text: str, at: int) -> bool:
    return not at or text[at].isupper() or not _WORD.fullmatch(text, at - 1, at + 1)


def _word_ranges(excerpt: str, terms: dict[str, float]) -> Iterator[Range]:
    for word in _WORD.finditer(excerpt):
        if _is_form_of(word[0], terms):
            yield word.span()
        elif not word[0].islower():
            end = word.start()
            for part in identifier_parts(word[0]):
                start = excerpt.find(part, end)
                end = start + len(part)
                if _is_form_of(part, terms):
                    yield start, end


def _is_form_of(word: str, terms: dict[str, float]) -> bool:
    return not terms.keys().isdisjoint(_stems(word))


@lru_cache(maxsize=2048)
def _stems(word: str) -> list[str]:
    return ANALYZER.analyze(normalize(word))


def _chinese_ranges(excerpt: str, terms: dict[str, float]) -> Iterator[Range]:
    if not excerpt.isascii():
        for term in filter(CHINESE_RUN.match, terms):
            yield from ((at, at + len(term)) for at in _sightings(excerpt, term))


def _merged(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
