"""The nouns of the store.

A `Statement` is one wording in one scope, with every `Event` that concerns it; statements are what is saved.
A `Memory` is derived: the statements that mean the same, and how they stand against the others.
"""

from base64 import b32encode
from hashlib import blake2b
from typing import Literal, NamedTuple

import msgspec

KINDS = {"identity": "身份", "preference": "偏好", "decision": "决策", "fact": "事实", "lesson": "教训"}
_KIND_OF_TAG = {tag: kind for kind, chinese in KINDS.items() for tag in (kind, chinese)} | {
    "决定": "decision",
    "经验": "lesson",
}

# Captured from a log, weakest first. A "likely" statement is promoted when another session repeats it.
Strength = Literal["hinted", "likely", "stated"]
# Captured, written by an agent ("disputed" if against a global rule), given to `remember`, or typed into MEMORY.md.
Saying = Strength | Literal["written", "disputed", "told", "typed"]
Shelving = Literal["forgotten", "deleted", "pruned", "edited", "moved"]
# "restored" lifts a shelving; "chosen" is the owner preferring a statement to its rivals.
Act = Saying | Shelving | Literal["adopted", "restored", "chosen"]

CAPTURES = frozenset({"hinted", "likely", "stated"})
SAYINGS = CAPTURES | {"written", "disputed", "told", "typed"}
SHELVINGS = frozenset({"forgotten", "deleted", "pruned", "edited", "moved"})

Standing = Literal["active", "candidate", "held", "archived"]


class Source(msgspec.Struct, frozen=True, gc=False):
    """The message that a statement was captured from."""

    harness: str
    session: str
    message: str
    key: str
    """Equal for every copy of the message."""


class Event(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    time: float
    act: Act
    via: str
    source: Source | None = None
    details: tuple[str, ...] = ()
    """Hashes of the lines that it added under Lore/."""

    @property
    def order(self) -> tuple[float, str, str, str]:
        return self.time, self.source.key if self.source else "", self.act, self.via


class Statement(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    text: str
    kind: str
    project: str | None
    events: list[Event]
    """Oldest first."""
    active_at: float
    """The last write, injection, read or adoption. For an imported statement the clock starts at import."""
    injected: int = 0
    score: float = 0.0
    details: str | None = None
    """A file under Lore/."""
    successor: str | None = None
    """The statement that a person edited this one into."""
    # Links to other statements of the scope, each recorded on both sides.
    same: tuple[str, ...] = ()
    conflict: tuple[str, ...] = ()
    doubt: tuple[str, ...] = ()
    apart: tuple[str, ...] = ()
    """A person said that both hold."""


class Memory(msgspec.Struct, frozen=True, gc=False):
    id: str
    text: str
    kind: str
    project: str | None
    via: str
    standing: Standing
    reason: Act | Literal["replaced"] | None
    """Why it is archived: a shelving, or "replaced"."""
    rival: str | None
    """The statement that replaced it, or that holds it back."""
    established: bool
    """It is, or once was, more than a candidate."""
    by_agent: bool
    """Only an agent vouches for it."""
    created: float
    said: float
    adopted: int
    details: str | None
    statements: tuple[Statement, ...]

    @property
    def sources(self) -> list[Source]:
        events = sorted((event for each in self.statements for event in each.events), key=lambda event: event.order)
        return list({event.source.key: event.source for event in events if event.source}.values())

    @property
    def score(self) -> float:
        return max(statement.score for statement in self.statements)


class Capture(NamedTuple):
    """A statement that an extractor found in a message."""

    text: str
    kind: str
    project: str | None
    event: Event
    score: float = 0.0
    from_assistant: bool = False


class Outcome(NamedTuple):
    action: Literal["added", "duplicate", "replaced", "held"]
    memory: Memory
    replaced: list[Memory]


def kind_of(tag: str) -> str:
    """The English name of a known kind; any other tag is kept."""
    return _KIND_OF_TAG.get(tag.strip().lower(), tag.strip())


def derive_id(*parts: str | None) -> str:
    """The same parts give the same id on every machine."""
    digest = blake2b("\0".join(part or "" for part in parts).encode(), digest_size=5).digest()
    return b32encode(digest).decode().lower()
