"""Which statements are memories now: a pure function of their events and links, so import order cannot matter."""

from collections.abc import Iterable, Mapping
from math import inf

from .model import CAPTURES, SAYINGS, SHELVINGS, Event, Memory, Standing, Statement

NEVER = -inf
_OWNERS_ACTS = CAPTURES | {"told", "typed", "chosen"}
_AGENTS_ACTS = frozenset({"written", "disputed"})
_CONFIRMING_ACTS = frozenset({"stated", "told", "typed", "chosen", "adopted"})
# Whose wording a memory shows. Among equals the earliest stays, so that saying it again changes no line.
_WORDING_RANK = {"typed": 0, "told": 1, "stated": 1, "written": 2, "disputed": 2, "likely": 3, "hinted": 3}


class Voice:
    """When the owner and an agent last said something, and whether the owner's word is confirmed."""

    __slots__ = ("agent", "confirmed", "disputed", "owner")

    def __init__(self, events: Iterable[Event]) -> None:
        self.owner = self.agent = NEVER
        self.disputed = confirmed = repeatable = False
        sessions: set[str] = set()
        for event in events:
            if event.act in _OWNERS_ACTS:
                self.owner = event.time
            elif event.act in _AGENTS_ACTS:
                self.agent, self.disputed = event.time, event.act == "disputed"
            confirmed |= event.act in _CONFIRMING_ACTS
            repeatable |= event.act == "likely"
            if event.source:
                sessions.add(event.source.session)
        self.confirmed = self.owner > NEVER and (confirmed or (repeatable and len(sessions) > 1))

    @property
    def latest(self) -> float:
        return max(self.owner, self.agent)

    @property
    def established(self) -> bool:
        return self.confirmed or self.agent > NEVER


class Group:
    """Statements that mean the same."""

    __slots__ = ("current", "events", "members", "shelving", "voice")

    def __init__(self, members: list[Statement]) -> None:
        self.members = members
        self.events = members[0].events
        if len(members) > 1:
            self.events = sorted({event for each in members for event in each.events}, key=lambda event: event.order)
        self.voice = Voice(self.events)
        self.shelving: Event | None = None
        for event in self.events:
            if event.act in SHELVINGS or event.act == "restored":
                self.shelving = None if event.act == "restored" else event
        # What was said before a shelving stays shelved, however late it is imported.
        since = self.shelving.time if self.shelving else NEVER
        self.current = Voice(event for event in self.events if event.time > since) if self.shelving else self.voice

    @property
    def shelved(self) -> bool:
        return self.current.latest == NEVER

    def wording(self) -> tuple[Statement, Event]:
        """The statement to show, and the event that put it there."""
        since = self.shelving.time if self.shelving else NEVER
        said = {each.id: each.events[-1].time for each in self.members}

        def rank(choice: tuple[Statement, Event]) -> tuple[bool, bool, int, float, str]:
            statement, event = choice
            # Sameness is not transitive, so a group can hold a wording that a later member contradicts.
            outdated = any(said.get(other, NEVER) > said[statement.id] for other in statement.conflict)
            return event.time <= since, outdated, _WORDING_RANK[event.act], event.time, statement.id

        sayings = [(each, event) for each in self.members for event in each.events if event.act in SAYINGS]
        return min(sayings, key=rank) if len(sayings) > 1 else sayings[0]

    def confirmations(self) -> int:
        """Adoptions, and the times that the owner said it again."""
        adoptions = sum(event.act == "adopted" for event in self.events)
        occasions = {e.source.key if e.source else e.time for e in self.events if e.source or e.act == "told"}
        first_hand = next(event.act for event in self.events if event.act in SAYINGS) not in {*_AGENTS_ACTS, "typed"}
        return adoptions + len(occasions) - first_hand


class Judge:
    """Derives memories from one unchanging set of statements."""

    def __init__(self, statements: Mapping[str, Statement]) -> None:
        self._statements = statements
        self._groups: dict[str, Group] = {}

    def group(self, id: str) -> Group:
        if id not in self._groups:
            members, seen = [self._statements[id]], {id}
            for member in members:
                members += (self._statements[other] for other in member.same if other not in seen)
                seen.update(member.same)
            self._groups.update(dict.fromkeys(seen, Group(sorted(members, key=lambda member: member.id))))
        return self._groups[id]

    def rivals(self, group: Group) -> set[Group]:
        ids = (other for member in group.members for other in member.conflict if other not in member.apart)
        return {self.group(id) for id in ids} - {group}

    def memory(self, group: Group) -> Memory:
        statement, event = group.wording()
        reason, rival = None, None
        if group.shelving and group.shelved:
            standing, reason, rival = "archived", group.shelving.act, statement.successor
        else:
            standing, opponent = self._standing(group)
            reason = "replaced" if standing == "archived" else None
            rival = opponent.members[0].id if opponent else None
        return Memory(
            id=statement.id,
            text=statement.text,
            kind=statement.kind,
            project=statement.project,
            via=event.via,
            standing=standing,
            reason=reason,
            rival=rival,
            established=group.voice.established,
            by_agent=group.current.agent > NEVER and (not group.current.confirmed or self._overruling(group)),
            created=next(event.time for event in group.events if event.act in SAYINGS),
            said=group.voice.latest,
            adopted=group.confirmations(),
            details=statement.details or next((each.details for each in group.members if each.details), None),
            statements=tuple(group.members),
        )

    def _standing(self, group: Group) -> tuple[Standing, Group | None]:
        voice = group.current
        rivals = self.rivals(group)
        if voice.confirmed and not self._overruling(group):
            return "active", None
        if later := [rival for rival in rivals if _outweighs(rival.voice, voice)]:
            return "archived", min(later, key=lambda rival: (rival.voice.latest, rival.members[0].id))
        if voice.agent == NEVER:
            return "candidate", None
        rules = [rival for rival in rivals if rival.current.confirmed and not self._overruling(rival)]
        rule = min(rules, key=lambda rule: rule.members[0].id, default=None)
        return "held" if rule or voice.disputed else "active", rule

    def _overruling(self, group: Group) -> bool:
        """Has the owner said the opposite since?"""
        return any(rival.voice.confirmed and rival.voice.owner > group.voice.owner for rival in self.rivals(group))


def _outweighs(rival: Voice, voice: Voice) -> bool:
    """The last word wins, but a mere candidate replaces only another candidate."""
    if not voice.established:
        return rival.latest > voice.latest
    return max(rival.agent, rival.owner if rival.confirmed else NEVER) > voice.latest
