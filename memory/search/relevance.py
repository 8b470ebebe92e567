"""Whether a prompt really is about a note. BM25 cannot say: its scores mean nothing in a store of three notes.

Evidence is counted in shared words. One word that names a subject ("Redis", "invoice") is worth 1.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from .keywords import IDENTIFIER_PART, Keywords
from .lexicon import related_words, word_weights
from .note import Note

_POWER = 1.5  # weak words are many, and must not add up to a strong one
_NEEDED = 0.4
_NEEDED_FOR_LENGTH = 0.14  # a longer prompt shares more words by chance
_RUNNER_UP_FACTOR = 1.4
_CANDIDATE_FACTOR = 2.2
_SHARE_OF_BEST = 0.4
_PAIR_BONUS = 0.4
_HALVED_AT_NOTES = 12
_FINALISTS = 8
_MOST_COUNTED = 400

Holders = Callable[[str], set[str]]


class _Clue(NamedTuple):
    """One form of a word of the prompt, and the notes that hold it."""

    word: str
    form: str
    worth: float
    holders: set[str]


def real_matches(prompt: Keywords, holders: Holders, notes: Mapping[str, Note]) -> list[tuple[str, float]]:
    """Ids and evidence of the notes worth injecting, best first."""
    clues = _clues(prompt, holders)
    needed = _NEEDED + _NEEDED_FOR_LENGTH * math.sqrt(sum(prompt.weights.values()))
    pairs = set(prompt.pairs())
    weighed = [(id, _evidence(notes[id], clues, pairs)) for id in _finalists(clues, needed - _PAIR_BONUS)]

    matches: list[tuple[str, float]] = []
    bar = needed
    for id, evidence in sorted(weighed, key=itemgetter(1, 0), reverse=True):
        if notes[id].candidate:
            # Unconfirmed, so it needs more, and it never raises the bar for a memory.
            if evidence >= max(bar, needed * _CANDIDATE_FACTOR):
                matches.append((id, evidence))
        elif evidence >= bar:
            matches.append((id, evidence))
            bar = max(bar, needed * _RUNNER_UP_FACTOR, evidence * _SHARE_OF_BEST)
    return matches


def _clues(prompt: Keywords, holders: Holders) -> list[_Clue]:
    clues: list[_Clue] = []
    for word, weight in (prompt.weights | prompt.phrases()).items():
        shares = {word: 1.0} | related_words().get(word, {})
        found = {form: ids for form in shares if (ids := holders(form))}
        # A word that many of these notes share, such as the project's name, singles out none of them.
        rarity = _HALVED_AT_NOTES / (_HALVED_AT_NOTES - 1 + sum(map(len, found.values())))
        clues += [
            _Clue(word, form, rarity * (shares[form] * min(weight, word_weights().get(form, 1))) ** _POWER, ids)
            for form, ids in found.items()
        ]
    return clues


def _finalists(clues: list[_Clue], least: float) -> list[str]:
    """The few notes worth a close look. The rarest clues name them, and the commoner ones only add to them."""
    totals: defaultdict[str, float] = defaultdict(float)
    for clue in sorted(clues, key=lambda clue: len(clue.holders)):
        has_room = len(totals) + len(clue.holders) <= _MOST_COUNTED
        for id in clue.holders if has_room else clue.holders.intersection(totals):
            totals[id] += clue.worth
    return [id for _, id in heapq.nlargest(_FINALISTS, [(total, id) for id, total in totals.items() if total >= least])]


def _evidence(note: Note, clues: list[_Clue], pairs: set[tuple[str, str]]) -> float:
    """Each word of the prompt counts once, by its best form; two of them side by side in both texts count extra."""
    parts, own_pairs = _parts_and_pairs(note.text)
    words: defaultdict[str, float] = defaultdict(float)
    for clue in clues:
        if note.id in clue.holders:
            words[clue.word] = max(words[clue.word], clue.worth * (IDENTIFIER_PART if clue.form in parts else 1))
    return sum(words.values()) + (0 if pairs.isdisjoint(own_pairs) else _PAIR_BONUS)


@lru_cache(maxsize=256)
def _parts_and_pairs(text: str) -> tuple[set[str], list[tuple[str, str]]]:
    keywords = Keywords(text)
    return keywords.parts, keywords.pairs()
