"""Finds, among the statements of one project, those that a text repeats or contradicts."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from .model import Statement
from .updates import Claim, analyse, canonical, relate

Relation = Literal["same", "conflict", "doubt"]

# A topic shared by more statements than this is compared with the latest of them only, which keeps a write's
# cost flat. True rivals nearly always share a rarer topic as well.
CROWD = 200


class Scope:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self._by_wording: dict[str, Statement] = {}
        self._by_topic: defaultdict[str, list[str]] = defaultdict(list)
        self._claims: dict[str, tuple[Statement, Claim]] = {}
        for statement in statements:
            self._index(statement, analyse(statement.text))

    def find(self, text: str) -> Statement | None:
        return self._by_wording.get(canonical(text))

    def related(self, claim: Claim) -> list[tuple[Statement, Relation]]:
        ids = {id for topic in claim.keys for id in self._by_topic.get(topic, ())[-CROWD:]}
        others = map(self._claims.__getitem__, ids)
        return [(statement, relation) for statement, other in others if (relation := relate(claim, other))]

    def add(self, statement: Statement) -> list[tuple[Statement, Relation]]:
        """Index `statement`, and return what it is related to."""
        claim = analyse(statement.text)
        related = self.related(claim)
        self._index(statement, claim)
        return related

    def remove(self, statement: Statement) -> None:
        _, claim = self._claims.pop(statement.id)
        self._by_wording.pop(canonical(statement.text), None)
        for topic in claim.keys:
            self._by_topic[topic].remove(statement.id)

    def _index(self, statement: Statement, claim: Claim) -> None:
        self._by_wording[canonical(statement.text)] = statement
        self._claims[statement.id] = statement, claim
        for topic in claim.keys:
            self._by_topic[topic].append(statement.id)
