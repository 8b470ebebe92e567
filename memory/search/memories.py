"""Search over memories. The index lives in RAM, so it is never stale on disk."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import itemgetter

from .keywords import Keywords
from .lexicon import search_forms
from .note import Note
from .postings import Postings
from .relevance import real_matches

__all__ = ["MemoryIndex", "Note"]

_DETAILS_WEIGHT = 0.5
_K1, _B, _USUAL_TERMS = 1.2, 0.75, 20


class MemoryIndex:
    """Not thread-safe: the caller keeps `update` apart from other calls."""

    def __init__(self) -> None:
        self._notes: dict[str, Note] = {}
        self._scopes: defaultdict[str | None, set[str]] = defaultdict(set)
        self._texts = Postings()
        self._details = Postings()

    def update(self, notes: Iterable[Note], removed: Iterable[str]) -> None:
        """Drop the `removed` ids, then add each note or replace the one with its id."""
        new = {note.id: note for note in notes}
        old = [self._notes.pop(id) for id in {*removed, *new} if id in self._notes]
        for note in old:
            self._scopes[note.project].remove(note.id)
        self._texts.remove({note.id: note.text for note in old})
        self._details.remove({note.id: note.details for note in old if note.details})

        self._notes |= new
        for note in new.values():
            self._scopes[note.project].add(note.id)
        self._texts.add({note.id: note.text for note in new.values()})
        self._details.add({note.id: note.details for note in new.values() if note.details})

    def search(self, query: str, projects: Collection[str | None] | None, limit: int) -> list[tuple[str, float]]:
        """Ids and BM25 scores, best first, of the notes in `projects` (None: in all) that match at all."""
        keywords = Keywords(query)
        weights = keywords.search_weights() | keywords.phrases()
        scores: defaultdict[str, float] = defaultdict(float)
        for word, weight in weights.items():
            for id, score in self._word_scores(word).items():
                scores[id] += weight * score
        hits = [
            (id, score * self._shortness(id))
            for id, score in scores.items()
            if projects is None or self._notes[id].project in projects
        ]
        return heapq.nlargest(limit, hits, key=itemgetter(1, 0))

    def recall(self, prompt: str, project: str | None) -> list[tuple[str, float]]:
        """Only the matches worth injecting, among global notes and those of `project`, best first."""
        scopes = [self._scopes[name] for name in {None, project} if name in self._scopes]

        def holders(word: str) -> set[str]:
            everywhere = self._texts.holders(word)
            return set[str]().union(*(scope.intersection(everywhere) for scope in scopes)) if everywhere else set()

        return real_matches(Keywords(prompt), holders, self._notes)

    def _word_scores(self, word: str) -> dict[str, float]:
        """Each note scores by the best form in which it holds the word."""
        found = [
            (share * weight, holders)
            for form, share in (search_forms(word) | {word: 1.0}).items()
            for postings, weight in ((self._texts, 1.0), (self._details, _DETAILS_WEIGHT))
            if (holders := postings.holders(form))
        ]
        shares: dict[str, float] = {}
        for share, holders in sorted(found, key=itemgetter(0)):
            shares |= dict.fromkeys(holders, share)
        rarity = math.log((len(self._notes) + 1) / (len(shares) + 0.5))
        return {id: share * rarity for id, share in shares.items()}

    def _shortness(self, id: str) -> float:
        """BM25's term factor for a word said once, which in one line it mostly is."""
        return (_K1 + 1) / (1 + _K1 * (1 - _B + _B * self._texts.sizes[id] / _USUAL_TERMS))
