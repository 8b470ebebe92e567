"""Finds, among the statements of one project, those that a text repeats or contradicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Literal

from .model import Statement
from .updates import Claim, analyse, canonical, relate

Relation = Literal["same", "conflict", "doubt"]

# A text is compared with all that share a rare topic with it. Of those that share only crowded topics, just the closest
# among the latest are compared, which keeps a write's cost flat: true rivals share most of their topics.
CROWDED = 40
LATEST = 500
CLOSEST = 20

claim_of = lru_cache(maxsize=50_000)(analyse)
"""Scopes are built anew after each write by another process, and analysis is most of that work."""


class Scope:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self._by_wording: dict[str, Statement] = {}
        self._by_topic: defaultdict[str, list[str]] = defaultdict(list)
        self._claims: dict[str, tuple[Statement, Claim]] = {}
        for statement in statements:
            self.index(statement, claim_of(statement.text))

    def find(self, text: str) -> Statement | None:
        return self._by_wording.get(canonical(text))

    def related(self, claim: Claim) -> list[tuple[Statement, Relation]]:
        topics = sorted((self._by_topic.get(topic, []) for topic in claim.keys), key=len)
        ids = {id for holders in topics if len(holders) <= CROWDED for id in holders}
        if topics and len(topics[-1]) > CROWDED:
            shared = Counter(chain.from_iterable(holders[: -LATEST - 1 : -1] for holders in topics))
            near = sorted(shared, key=shared.__getitem__, reverse=True)[: 10 * CLOSEST]
            ids.update(sorted(near, key=lambda id: (-shared[id], len(self._claims[id][1].keys)))[:CLOSEST])
        others = map(self._claims.__getitem__, ids)
        return [(statement, relation) for statement, other in others if (relation := relate(claim, other))]

    def add(self, statement: Statement) -> list[tuple[Statement, Relation]]:
        """Index `statement`, and return what it is related to."""
        claim = claim_of(statement.text)
        related = self.related(claim)
        self.index(statement, claim)
        return related

    def remove(self, statement: Statement) -> None:
        _, claim = self._claims.pop(statement.id)
        self._by_wording.pop(claim.wording, None)
        for topic in claim.keys:
            self._by_topic[topic].remove(statement.id)

    def index(self, statement: Statement, claim: Claim) -> None:
        self._by_wording[claim.wording] = statement
        self._claims[statement.id] = statement, claim
        for topic in claim.keys:
            self._by_topic[topic].append(statement.id)
