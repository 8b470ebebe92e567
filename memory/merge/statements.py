"""A three-way merge of two ledgers.

A wording in a scope is the same statement on every machine, so events and links are merged by wording. An id
stands for a line, which a person can reword, so each id then goes to the wording that was typed last.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from typing import TypeVar

from msgspec.structs import replace

from ..edits import retired_id
from ..ledger import LINKS, Ledger, Link
from ..model import SAYINGS, SHELVINGS, Event, Statement, derive_id
from ..privacy import find_secret
from ..standing import NEVER
from ..updates import canonical

T = TypeVar("T")

Purged = Callable[[str | None, Event], bool]
"""Do the tombstones cover this event in this project?"""

_Wording = tuple[str, str, str]
"""The scope, the canonical text, and the id if the ledger has that text twice."""


class _Side:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.statements: dict[_Wording, Statement] = {}
        self.wording_of: dict[str, _Wording] = {}
        for each in statements:
            wording = each.project or "", canonical(each.text), ""
            if wording in self.statements:
                wording = *wording[:2], each.id
            self.statements[wording], self.wording_of[each.id] = each, wording
        self.reworded = {each.successor for each in self.statements.values()}

    def events(self, wording: _Wording) -> set[Event]:
        return set(self.statements[wording].events) if wording in self.statements else set()

    def links(self, link: Link) -> set[tuple[_Wording, _Wording]]:
        return {(key, self.wording_of[id]) for key, each in self.statements.items() for id in getattr(each, link)}


def merge_statements(
    base: Iterable[Statement], ours: Iterable[Statement], theirs: Iterable[Statement], purged: Purged
) -> list[Statement]:
    """The arguments are left as they are."""
    return _Merge(_Side(base), _Side(ours), _Side(theirs)).result(purged)


class _Merge:
    def __init__(self, base: _Side, ours: _Side, theirs: _Side) -> None:
        self._base, self._ours, self._theirs = base, ours, theirs
        self._merged = {wording: self._combine(wording) for wording in ours.statements | theirs.statements}
        self._holders = ours.wording_of | theirs.wording_of

    def result(self, purged: Purged) -> list[Statement]:
        contested = (id for id, wording in self._ours.wording_of.items() if wording != self._holders[id])
        for id in sorted(contested):
            self._pass_on(id)
        for wording, statement in list(self._merged.items()):
            events = (event for event in set(statement.events) if not purged(statement.project, event))
            statement.events = sorted(events, key=lambda event: event.order)
            if not any(event.act in SAYINGS for event in statement.events):
                del self._merged[wording]
        self._assign_ids()
        self._link()
        return list(self._merged.values())

    def _combine(self, wording: _Wording) -> Statement:
        base, ours, theirs = (side.statements.get(wording) for side in (self._base, self._ours, self._theirs))
        if ours and theirs:
            if ours == theirs:
                return replace(ours)
            # As on one machine: what a person typed last shows, else what was said first.
            first, second = sorted((ours, theirs), key=lambda s: (-_typed_at(s), s.events[0].order, s.text, s.kind))
            old = base or second
            shared_injections = base.injected if base else min(ours.injected, theirs.injected)
            return replace(
                first,
                id=_changed(old.id, first.id, second.id),
                text=_changed(old.text, first.text, second.text),
                kind=_changed(old.kind, first.kind, second.kind),
                details=_changed(base and base.details, first.details, second.details),
                successor=_changed(base and base.successor, first.successor, second.successor),
                events=list(_merge_sets(self._base.events(wording), set(ours.events), set(theirs.events))),
                active_at=max(ours.active_at, theirs.active_at),
                score=max(ours.score, theirs.score),
                injected=max(0, ours.injected + theirs.injected - shared_injections),
            )
        only = ours or theirs
        assert only
        # The other side dropped it. As in `reprocess`, it stays if anyone has acted on it, unless it holds a secret.
        if base and (set(base.events).issuperset(only.events) or find_secret(only.text)):
            return replace(only, events=[])
        return replace(only)

    def _pass_on(self, id: str) -> None:
        """The sides have different wordings under `id`. What was done to the older one applies to the newer."""
        formerly = self._base.wording_of.get(id)

        def recency(side: _Side) -> tuple[float, bool, _Wording]:
            wording = side.wording_of[id]
            return _typed_at(side.statements[wording]), wording != formerly, wording

        behind, ahead = sorted((self._ours, self._theirs), key=recency)
        old_wording, new_wording = behind.wording_of[id], ahead.wording_of[id]
        self._holders[id] = new_wording
        if not formerly and id not in ahead.reworded:
            return  # Two unrelated lines that happen to have one id.
        old, new = self._merged[old_wording], self._merged[new_wording]
        unseen = behind.events(old_wording) - ahead.events(old_wording) - self._base.events(old_wording)
        new.details = new.details or old.details
        if old_wording == formerly and old_wording not in ahead.statements and old_wording[1] == new_wording[1]:
            new.events, old.events = [*new.events, *unseen], []  # Its project was renamed.
            return
        # Only what came after the line was last reworded there concerns the line, rather than a former wording.
        since = _typed_at(behind.statements[old_wording])
        acts = {e for e in unseen if e.act not in SAYINGS and e.act not in ("edited", "moved") and e.time > since}
        new.events = [*new.events, *acts]
        old.events = [event for event in old.events if event not in acts or event.act in SHELVINGS]
        typed = [event for event in ahead.statements[new_wording].events if event.act == "typed"]
        if typed and old_wording not in ahead.statements:
            act = "moved" if old_wording[1] == new_wording[1] else "edited"
            old.events.append(Event(typed[-1].time - 0.0005, act, typed[-1].via))
            old.successor = id

    def _assign_ids(self) -> None:
        held: defaultdict[_Wording, list[str]] = defaultdict(list)
        for id, wording in self._holders.items():
            held[wording].append(id)
        taken = set(self._holders)
        for wording, statement in sorted(self._merged.items()):
            if wording not in held:
                statement.id = retired_id(statement)
                while statement.id in taken:
                    statement.id = derive_id(statement.id)
                taken.add(statement.id)
            elif statement.id not in held[wording]:
                statement.id = min(held[wording])
        for statement in self._merged.values():
            if statement.successor in self._holders and (heir := self._merged.get(self._holders[statement.successor])):
                statement.successor = None if heir is statement else heir.id

    def _link(self) -> None:
        found = list(self._links_across())
        for link in LINKS:
            pairs = _merge_sets(*(side.links(link) for side in (self._base, self._ours, self._theirs)))
            pairs.update((one, other) for relation, one, other in found if relation == link)
            others: defaultdict[_Wording, set[str]] = defaultdict(set)
            for one, other in pairs:
                if one in self._merged and other in self._merged:
                    others[one].add(self._merged[other].id)
                    others[other].add(self._merged[one].id)
            for wording, statement in self._merged.items():
                setattr(statement, link, tuple(sorted(others[wording])) if wording in others else ())

    def _links_across(self) -> Iterator[tuple[Link, _Wording, _Wording]]:
        """Apply the update rule to the pairs that neither side has seen together."""
        merged = self._merged.keys()
        fewer, more = sorted((merged - side.statements.keys() for side in (self._ours, self._theirs)), key=len)
        yield from (found for found in self._relate(fewer, more) if found[2] in more)
        # A statement that one side dropped has lost its links there, so it is compared with everything again.
        returning = (fewer | more) & self._base.statements.keys()
        yield from self._relate(returning, merged - returning)

    def _relate(self, arriving: Set[_Wording], present: Set[_Wording]) -> Iterator[tuple[Link, _Wording, _Wording]]:
        scopes = {wording[0] for wording in arriving}
        ledger = Ledger(_unlinked(self._merged[wording]) for wording in sorted(present) if wording[0] in scopes)
        wording_of = {self._merged[wording].id: wording for wording in (*arriving, *present)}
        for wording in sorted(arriving):
            ledger.add(statement := _unlinked(self._merged[wording]))
            for link in LINKS:
                for id in getattr(statement, link):
                    yield link, wording, wording_of[id]


def _merge_sets(base: Set[T], ours: Set[T], theirs: Set[T]) -> set[T]:
    return {*(ours & theirs), *(ours - base), *(theirs - base)}


def _changed(base: T, preferred: T, other: T) -> T:
    return other if preferred == base else preferred


def _typed_at(statement: Statement) -> float:
    return max((event.time for event in statement.events if event.act == "typed"), default=NEVER)


def _unlinked(statement: Statement) -> Statement:
    return replace(statement, same=(), conflict=(), doubt=(), apart=())
