"""OpenCode's messages, which are the same objects in every layout, and when one is ready to store."""

import time

import msgspec

from ..base import Message, Role
from ..records import RecordDecoder
from ..text import parse_time

ABANDONED_SECONDS = 3600
"""A crash leaves a reply unfinished for good. After this long without a write, it is taken as it stands."""

_ATTACHMENT = '\n\n<file name="'


class Part(msgspec.Struct, gc=False):
    type: str = ""
    text: str = ""
    synthetic: object = False
    ignored: object = False


class Times(msgspec.Struct, frozen=True, gc=False):
    created: float = 0
    completed: float | None = None


class _Model(msgspec.Struct, frozen=True, gc=False):
    id: str | None = None
    provider: str | None = msgspec.field(default=None, name="providerID")


class Turn(msgspec.Struct, gc=False):
    """`text` and `content` are from 2.x. Earlier layouts keep the parts apart from the message."""

    role: str = ""
    time: Times = Times()
    summary: object = None
    """True on a compaction summary. On a prompt it is an object."""
    model: _Model = _Model()
    model_id: str | None = msgspec.field(default=None, name="modelID")
    provider_id: str | None = msgspec.field(default=None, name="providerID")
    text: str = ""
    content: list[Part] = []


class Session(msgspec.Struct, gc=False):
    id: str = ""
    parent_id: str | None = msgspec.field(default=None, name="parentID")
    """Marks a sub-agent's session, not a fork."""
    directory: str | None = None
    time: Times = Times()


TURN = RecordDecoder(Turn)
PART = RecordDecoder(Part)


def spoken_role(turn: Turn, session: Session) -> Role | None:
    """None unless the turn is conversation that began in this session. A fork's copies are older than the fork."""
    if session.parent_id or turn.summary is True or 0 < turn.time.created < session.time.created:
        return None
    return turn.role if turn.role in ("user", "assistant") else None


def is_whole(turn: Turn) -> bool:
    """A reply is written while it streams, and a prompt's text after the prompt itself."""
    return bool(spoken_text(turn)) if turn.role == "user" else turn.time.completed is not None


def is_abandoned(last_write: float, patience: float = ABANDONED_SECONDS) -> bool:
    return abs(time.time() - last_write) > patience


def message_from(message_id: str, role: Role, turn: Turn, session: Session, written: float) -> Message:
    created = parse_time(turn.time.created) or written
    is_reply = role == "assistant"
    return Message(
        session=session.id,
        id=message_id,
        identity=message_id,
        role=role,
        text=spoken_text(turn),
        time=created,
        # Time is the one order that every layout shares, and a migrated session is in two.
        position=round(created * 1000) * 2 + is_reply,
        folder=session.directory or None,
        model=turn.model_id or turn.model.id if is_reply else None,
        provider=turn.provider_id or turn.model.provider if is_reply else None,
    )


def spoken_text(turn: Turn) -> str:
    if turn.text:
        has_files = turn.text.rstrip().endswith("</file>")
        return f"\n\n{turn.text}".partition(_ATTACHMENT)[0] if has_files else turn.text
    spoken = (part for part in turn.content if part.type == "text" and not (part.synthetic or part.ignored))
    return "\n".join(part.text for part in spoken if part.text)
