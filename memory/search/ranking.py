"""Rank messages in their context: by their own words, then by the turns around them and by their session."""

import heapq
from collections import defaultdict
from typing import NamedTuple, cast

from tantivy import DocAddress, Occur, Query, Searcher

from .history_query import HistoryQuery
from .schema import TURN_BITS, Filter, any_of, conditions, has, restricted, sender_tag
from .words import ANALYZER

_DEPTH = 50
_LEADERS = 50
# The share of a message's score that goes to the turn so many places after it.
_NEIGHBOUR_SHARES = ((-2, 0.2), (-1, 0.35), (1, 0.6), (2, 0.3))
_ANSWER_SHARE = 0.2
_SESSION_SHARE = 0.4
# Keywords describe the message itself; a question is often answered in other words, nearby.
_CONTEXT_FOR_KEYWORDS = 0.3

# Factors on a score, apart from _PERIOD_ALONE, which is added.
_ASKS_BACK = 0.9
_OPENS_SESSION = 1.25
_FULL_SIZE = 400
_SIZE_POWER = 0.15
_IN_PERIOD = 2.0
_PERIOD_ALONE = 1.0
_TOLD_WITHIN_SECONDS = 3 * 86400  # people tell of a day in the days after it
_BY_SPEAKER = 1.6
_FIRST_PERSON = 1.25
_TELLS_WHEN = 1.5

_FIRST_PERSON_WORDS = "I my we our 我"
_TIME_WORDS = """yesterday today tonight tomorrow ago last next recently weekend week month year
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday 昨天 今天 明天 上周 下周 去年 最近"""


class _Message(NamedTuple):
    slot: int
    seq: int
    size: int
    asks: int
    time: float


def rank(searcher: Searcher, text: str, limit: int, wanted: Filter) -> list[tuple[int, float]]:
    return _Ranking(searcher, HistoryQuery(text, searcher), conditions(wanted), limit).best()


class _Ranking:
    """One search. Messages are known by their slot."""

    def __init__(self, searcher: Searcher, query: HistoryQuery, required: list[Query], limit: int) -> None:
        self._searcher = searcher
        self._query = query
        self._required = required
        self._limit = limit
        self._depth = max(_DEPTH, limit)
        self._messages: dict[int, _Message] = {}

    def best(self) -> list[tuple[int, float]]:
        own = self._own_scores()
        scores = self._with_context(own)
        if self._query.is_question or self._query.speakers:
            scores = self._with_cues(scores)
        ranked = (
            (score * self._prior(self._messages[slot]), self._messages[slot].seq) for slot, score in scores.items()
        )
        return [(seq, score) for score, seq in heapq.nlargest(self._limit, ranked)]

    def _own_scores(self) -> dict[int, float]:
        words = self._query.words()
        scores = self._find(restricted(words, self._required), self._depth)
        if period := self._query.period:
            # "What did we do yesterday?" shares no word with its answers.
            occur = Occur.Should if self._query.is_question else Occur.Must
            dated = conditions(Filter(since=period.start, until=period.end + _TOLD_WITHIN_SECONDS))
            then = self._find(restricted(words, self._required + dated, occur), self._depth)
            scores |= {slot: score + _PERIOD_ALONE for slot, score in then.items()}
        # Apart from the words, since a phrase among them would stop tantivy from skipping weak messages.
        for slot, score in self._find(restricted(self._query.pairs(), self._required), self._depth).items():
            scores[slot] = scores.get(slot, score) + score
        return scores

    def _with_context(self, own: dict[int, float]) -> dict[int, float]:
        """Only a question also finds the turns around a match."""
        context: defaultdict[int, float] = defaultdict(float)
        sessions: defaultdict[int, float] = defaultdict(float)
        # Weakest first, so the best match counts in full, the next by half, and many weak ones never add up.
        for slot in sorted(own, key=own.__getitem__):
            score = own[slot]
            sessions[slot >> TURN_BITS] = sessions[slot >> TURN_BITS] / 2 + score
            for distance, share in _NEIGHBOUR_SHARES:
                context[slot + distance] = context[slot + distance] / 2 + score * share
            if self._messages[slot].asks:
                context[slot + 1] += score * _ANSWER_SHARE
        slots, weight = (own | context, 1) if self._query.is_question else (own, _CONTEXT_FOR_KEYWORDS)
        return {
            slot: own.get(slot, 0) + weight * (context[slot] + _SESSION_SHARE * sessions[slot >> TURN_BITS])
            for slot in slots
        }

    def _with_cues(self, scores: dict[int, float]) -> dict[int, float]:
        """Keep the leading slots that hold a wanted message, and favour those of the kind that was asked for."""
        leaders = sorted(scores, key=scores.__getitem__)[-_LEADERS - self._limit :]
        among = [any_of(has("slot", slot) for slot in leaders), *self._required]
        cues = any_of(Query.const_score_query(query, factor - 1) for query, factor in self._cues())
        found = self._find(restricted(cues, among, Occur.Should), len(leaders) or 1)
        return {slot: scores[slot] * (1 + bonus) for slot, bonus in found.items()}

    def _cues(self) -> list[tuple[Query, float]]:
        cues: list[tuple[Query, float]] = []
        if self._query.speakers:
            speaker = any_of(has("tag", sender_tag(name)) for name in self._query.speakers)
            cues += [(speaker, _BY_SPEAKER), (speaker.and_must_match(_says(_FIRST_PERSON_WORDS)), _FIRST_PERSON)]
        if self._query.asks_when:
            cues.append((_says(_TIME_WORDS), _TELLS_WHEN))
        return cues

    def _prior(self, message: _Message) -> float:
        """How likely the message is to be wanted, whatever its words."""
        period = self._query.period
        prior = _IN_PERIOD if period and period.start <= message.time < period.end + _TOLD_WITHIN_SECONDS else 1.0
        if self._query.is_question:
            prior *= (min(message.size + 25, _FULL_SIZE) / _FULL_SIZE) ** _SIZE_POWER
            prior *= _ASKS_BACK if message.asks else 1
            prior *= 1 if message.slot % (1 << TURN_BITS) else _OPENS_SESSION
        return prior

    def _find(self, query: Query, limit: int) -> dict[int, float]:
        hits = self._searcher.search(query, min(limit, self._searcher.num_docs or 1), count=False).hits
        addresses = [address for _, address in hits]
        messages = list(
            map(_Message._make, zip(*(self._column(name, addresses) for name in _Message._fields), strict=True))
        )
        self._messages.update((message.slot, message) for message in messages)
        return {message.slot: score for message, (score, _) in zip(messages, hits, strict=True)}

    def _column(self, name: str, addresses: list[DocAddress]) -> list[float]:
        return cast(list[float], self._searcher.fast_field_values(name, addresses))


def _says(words: str) -> Query:
    return any_of(has("text", stem) for stem in ANALYZER.analyze(words))
