"""Every statement in memory, the links between them, and the memories that follow."""

import time
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec.structs import replace

from .errors import LoredError
from .model import SAYINGS, Act, Event, Memory, Statement, derive_id
from .scope import Relation, Scope, claim_of
from .standing import Judge
from .updates import canonical

Link = Literal["same", "conflict", "doubt", "apart"]
LINKS: tuple[Link, ...] = ("same", "conflict", "doubt", "apart")


class Ledger:
    def __init__(self, statements: Iterable[Statement] = ()) -> None:
        self.statements = {statement.id: statement for statement in statements}
        self._memory_of: dict[str, Memory] = {}
        self._memories: dict[str, Memory] = {}
        self._scopes: dict[str | None, Scope] = {}
        self._unsettled = set(self.statements)
        self._latest = max((statement.events[-1].time for statement in self.statements.values()), default=0.0)
        self.changed: dict[str, Memory | None] = {}
        """The statements changed since the last save, each with the memory it then belonged to."""
        self.settle()
        self.changed.clear()

    @property
    def memories(self) -> dict[str, Memory]:
        self.settle()
        return self._memories

    def memory(self, id: str) -> Memory:
        """The memory that the statement `id` is a wording of."""
        self.settle()
        if id not in self._memory_of:
            raise LoredError(f"no memory has the id {id!r}; `lored list --state all` shows the ids")
        return self._memory_of[id]

    def scope(self, project: str | None) -> Scope:
        if project not in self._scopes:
            members = (statement for statement in self.statements.values() if statement.project == project)
            self._scopes[project] = Scope(sorted(members, key=lambda statement: statement.events[0].time))
        return self._scopes[project]

    def global_rule_against(self, text: str, project: str | None) -> Memory | None:
        """The owner's global memory that `text`, said of a project, contradicts."""
        related = self.scope(None).related(claim_of(text)) if project else ()
        rules = (self.memory(statement.id) for statement, relation in related if relation == "conflict")
        owners = (rule for rule in rules if rule.standing == "active" and not rule.by_agent)
        return min(owners, key=lambda rule: rule.id, default=None)

    def event(self, act: Act, via: str) -> Event:
        """An event that happens now, and after all the others even if the clock was set back."""
        self._latest = round(max(time.time(), self._latest + 0.001), 3)
        return Event(self._latest, act, via)

    def say(self, text: str, kind: str, project: str | None, event: Event, id: str | None = None) -> Statement:
        """Record that `text` was said. A new wording takes `id` if that is free."""
        if statement := self.scope(project).find(text):
            if event.order < statement.events[0].order and not any(e.act == "typed" for e in statement.events):
                statement.text, statement.kind = text, kind
            self.record(statement, event)
            return statement
        id = self.free_id(id or derive_id(project, canonical(text)))
        statement = Statement(id, text, kind, project, [event], active_at=round(time.time(), 0))
        self.add(statement)
        return statement

    def record(self, statement: Statement, event: Event) -> None:
        """Add an event, unless the statement already has it from that message."""
        events = statement.events
        first = bisect_left(events, event.time, key=_time)
        for known in events[first : bisect_right(events, event.time, key=_time)]:
            if known.order == event.order:
                return
        insort(events, event, key=lambda each: each.order)
        self._latest = max(self._latest, event.time)
        statement.active_at = max(statement.active_at, round(time.time(), 0))
        self.touch(statement)

    def add(self, statement: Statement) -> None:
        """Take in a statement and link it to those it repeats or contradicts."""
        self._enter(statement, self.scope(statement.project).add(statement))

    def _enter(self, statement: Statement, related: list[tuple[Statement, Relation]]) -> None:
        self.statements[statement.id] = statement
        self._latest = max(self._latest, statement.events[-1].time)
        for other, relation in related:
            # Two lines that a person typed are never merged: one of them would vanish.
            both_typed = relation == "same" and _was_typed(statement) and _was_typed(other) and not other.successor
            self.link(statement, other, "doubt" if both_typed else relation)
        self.touch(statement)

    def remove(self, statement: Statement) -> None:
        for link in LINKS:
            for other in map(self.statements.__getitem__, getattr(statement, link)):
                setattr(other, link, tuple(id for id in getattr(other, link) if id != statement.id))
                self.touch(other)
            setattr(statement, link, ())
        if statement.project in self._scopes:
            self._scopes[statement.project].remove(statement)
        del self.statements[statement.id]
        self.touch(statement)

    def graft(self, statements: list[Statement], project: str) -> None:
        """Copy statements into a project, with their history, their age and what a person settled between them."""
        scope, unlinked = self.scope(project), dict.fromkeys(LINKS, ())
        related = {each.id: scope.related(claim_of(each.text)) for each in statements}
        copies: dict[str, Statement] = {}
        for each in statements:
            if copy := scope.find(each.text):
                for event in each.events:
                    self.record(copy, event)
                copy.injected, copy.details = copy.injected + each.injected, copy.details or each.details
            else:
                copy = replace(each, id=self.free_id(each.id), project=project, events=[*each.events], **unlinked)
                self._enter(copy, related[each.id])
                scope.index(copy, claim_of(copy.text))
            copies[each.id] = copy
        for each in statements:
            for link in LINKS:
                for other in getattr(each, link):
                    self.link(copies[each.id], copies[other], link)
            if each.successor in copies:
                copies[each.id].successor = copies[each.successor].id

    def link(self, one: Statement, other: Statement, link: Link) -> None:
        for here, there in ((one, other), (other, one)):
            setattr(here, link, tuple(sorted({*getattr(here, link), there.id})))
            self.touch(here)

    def drop_events(self, unwanted: Callable[[Statement, Event], bool]) -> None:
        """Remove events as if they had never happened. A statement that nobody has then said goes too."""
        for statement in list(self.statements.values()):
            kept = [event for event in statement.events if not unwanted(statement, event)]
            if not any(event.act in SAYINGS for event in kept):
                self.remove(statement)
            elif len(kept) < len(statement.events):
                statement.events = kept
                self.touch(statement)

    def free_id(self, id: str) -> str:
        while id in self.statements:
            id = derive_id(id)
        return id

    def touch(self, statement: Statement) -> None:
        self._unsettled.add(statement.id)

    def settle(self) -> None:
        """Derive again the memories that the latest changes can reach."""
        if not self._unsettled:
            return
        judge = Judge(self.statements)
        former = (self._memory_of[id] for id in self._unsettled if id in self._memory_of)
        ids = self._unsettled | {statement.id for memory in former for statement in memory.statements}
        groups = frontier = {judge.group(id) for id in ids if id in self.statements}
        # A standing depends on the rivals, and on whether those are overruled in turn.
        for _ in range(2):
            frontier = {rival for group in frontier for rival in judge.rivals(group)} - groups
            groups = groups | frontier
        for id in ids | {member.id for group in groups for member in group.members}:
            self.changed.setdefault(id, self._memory_of.pop(id, None))
            self._memories.pop(id, None)
        for memory in map(judge.memory, groups):
            self._memories[memory.id] = memory
            self._memory_of.update((statement.id, memory) for statement in memory.statements)
        self._unsettled.clear()


def _time(event: Event) -> float:
    return event.time


def _was_typed(statement: Statement) -> bool:
    return any(event.act == "typed" for event in statement.events)
