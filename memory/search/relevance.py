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

from .intent import asks_about_us, is_aside
from .keywords import IDENTIFIER_PART, Keywords
from .lexicon import related_words, word_weights
from .note import Note

_POWER = 1.5  # weak words are many, and must not add up to a strong one
_HALVED_AT_NOTES = 12
_SUBJECT_WORDS = 3
_SUBJECT_BONUS = 0.1  # a note opens with what it is about
_WEAK_WEIGHT = 0.3

_NEEDED = 0.4
_NEEDED_FOR_LENGTH = 0.14  # a longer prompt shares more words by chance
_ASIDE_FACTOR = 2.5
_ASKED_FACTOR = 0.6
_RUNNER_UP_FACTOR = 1.8
_CANDIDATE_FACTOR = 2.2
_SHARE_OF_BEST = 0.8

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
    needed *= _ASIDE_FACTOR if is_aside(prompt.text) else _ASKED_FACTOR if asks_about_us(prompt.text) else 1
    shared = {id: _shared_words(notes[id], clues) for id in _finalists(clues, needed - _SUBJECT_BONUS)}
    weighed = [(id, sum(words.values())) for id, words in shared.items()]

    matches: list[tuple[str, float]] = []
    best, answered = 0.0, set[str]()
    for id, evidence in sorted(weighed, key=itemgetter(1, 0), reverse=True):
        # A runner-up must be nearly as good as the best, or bear on another part of the prompt.
        is_close = evidence >= best * _SHARE_OF_BEST
        counted = sum(worth for word, worth in shared[id].items() if is_close or word not in answered)
        if notes[id].candidate:
            # Unconfirmed, so it needs more, and it never raises the bar for a memory.
            if counted >= needed * _CANDIDATE_FACTOR:
                matches.append((id, evidence))
        elif counted >= needed * (_RUNNER_UP_FACTOR if best else 1):
            matches.append((id, evidence))
            best = max(best, evidence)
            answered.update(shared[id])
    return matches


def _clues(prompt: Keywords, holders: Holders) -> list[_Clue]:
    """The strongest first."""
    clues: list[_Clue] = []
    for word, weight in (prompt.weights | prompt.phrases()).items():
        shares = {word: 1.0} | related_words().get(word, {})
        found = {form: ids for form in shares if (ids := holders(form))}
        if not found:
            continue
        # A word that many of these notes share, such as the project's name, singles out none of them.
        rarity = _HALVED_AT_NOTES / (_HALVED_AT_NOTES - 1 + sum(map(len, found.values())))
        clues += [
            _Clue(word, form, rarity * (shares[form] * min(weight, word_weights().get(form, 1))) ** _POWER, ids)
            for form, ids in found.items()
        ]
    return sorted(clues, key=lambda clue: -clue.worth)


def _finalists(clues: list[_Clue], least: float) -> list[str]:
    """The few notes worth a close look. The rarest clues name them, and the commoner ones only add to them."""
    totals: defaultdict[str, float] = defaultdict(float)
    for clue in sorted(clues, key=lambda clue: len(clue.holders)):
        has_room = len(totals) + len(clue.holders) <= _MOST_COUNTED
        for id in clue.holders if has_room else clue.holders.intersection(totals):
            totals[id] += clue.worth
    return [id for _, id in heapq.nlargest(_FINALISTS, [(total, id) for id, total in totals.items() if total >= least])]


def _shared_words(note: Note, clues: list[_Clue]) -> dict[str, float]:
    """The evidence from each word of the prompt. No word of either text counts twice."""
    parts, subject = _parts_and_subject(note.text)
    bonus = _SUBJECT_BONUS
    words: dict[str, float] = {}
    forms: set[str] = set()
    for word, form, worth, holders in clues:
        if note.id in holders and word not in words and form not in forms:
            forms.add(form)
            words[word] = worth * (IDENTIFIER_PART if form in parts else 1)
            if form in subject:
                words[word] += min(bonus, worth)
                bonus = 0
    return words


@lru_cache(maxsize=256)
def _parts_and_subject(text: str) -> tuple[set[str], set[str]]:
    """A note's words that stand only inside identifiers, and those that it opens with."""
    keywords = Keywords(text)
    telling = [word for word in keywords.sequence if keywords.weights.get(word, 0) > _WEAK_WEIGHT]
    return keywords.parts, set(telling[:_SUBJECT_WORDS]) - keywords.parts
