"""pi: one JSONL file a session. Its entries form a tree, and abandoned branches are read too."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from .base import Adapter, Batch, Message, Role
from .folders import moved_by, read_settings
from .jsonl import Parser, first_records, read_jsonl
from .records import RecordDecoder
from .text import Block, join_text, parse_time, text_digest

_NEWEST_FORMAT = 3
_ATTACHMENT = r'\s*+<(file|skill) name="[^"\n]*+"[^>\n]*+>'


class Turn(msgspec.Struct, gc=False):
    role: str = ""
    content: str | list[Block] | None = None
    model: str | None = None
    provider: str | None = None


class Entry(msgspec.Struct, gc=False):
    """What any line may have. `cwd` and `version` belong to the header, whose `id` is the session's."""

    type: str = ""
    id: str = ""
    timestamp: str | float | None = None
    cwd: str | None = None
    version: int = 1


class _Line(Entry, gc=False):
    message: Turn | None = None


_ENTRY = RecordDecoder(Entry)


class _Settings(msgspec.Struct, rename="camel"):
    session_dir: str = ""


class _State(msgspec.Struct):
    session: str
    folder: str | None = None
    turns: int = 0
    time: float = 0.0
    ties: int = 0
    """How many earlier turns bear the same time."""


class _Parser(Parser[_Line, _State]):
    decoder = RecordDecoder(_Line)

    def parse(self, record: _Line, offset: int) -> Iterable[Message]:
        if record.type == "session":
            self.state.session, self.state.folder = record.id or self.state.session, record.cwd
            if record.version > _NEWEST_FORMAT:
                self.drift = f"session format {record.version} is newer than {_NEWEST_FORMAT}"
        elif record.type == "message":
            match record.message:
                case Turn(role="user" | "assistant" as role, content=str() | list()) as turn:
                    return [self._message(record, turn, role)]
                case None | Turn(role="user" | "assistant" | ""):
                    self.drift = "a turn has no `message.role` or `message.content`"
                    raise ValueError(self.drift)
                case _:
                    pass
        return ()

    def _message(self, entry: Entry, turn: Turn, role: Role) -> Message:
        state, text, time = self.state, join_text(turn.content), parse_time(entry.timestamp)
        state.ties = state.ties + 1 if time == state.time else 0
        state.time = time
        state.turns += 1
        return Message(
            session=state.session,
            id=entry.id or str(state.turns),
            # A fork keeps times and ids, but format 1 has no ids and gets random ones when pi upgrades the file.
            identity=f"{time or state.session}:{state.ties}:{text_digest(text)}",
            role=role,
            text=_typed(text) if role == "user" else text,
            time=time,
            position=state.turns,
            folder=state.folder,
            model=turn.model,
            provider=turn.provider,
        )


def _typed(text: str) -> str:
    """What follows the files and the skill that pi expands in front of a prompt."""
    attachment, start = re.compile(_ATTACHMENT), 0
    while found := attachment.match(text, start):
        closing = f"</{found[1]}>"
        # A file's text ends with a line break, and may itself hold the tag. An image's note is on one line.
        ending = f"\n{closing}" if text.startswith("\n", found.end()) else closing
        if (end := text.find(ending, found.end())) < 0:
            break
        start = end + len(ending)
    return text[start:]


def started(source: str) -> float:
    """The time in a session's header."""
    return max((parse_time(header.timestamp) for header in first_records(source, _ENTRY, 1)), default=0.0)


class Pi(Adapter):
    name = "pi"
    label = "pi"
    patterns = ("**/*.jsonl",)
    variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")

    @classmethod
    def default_roots(cls) -> list[Path]:
        agent = moved_by("PI_CODING_AGENT_DIR", Path.home() / ".pi/agent")
        usual = agent / "sessions"
        chosen = Path(os.path.expanduser(read_settings(agent / "settings.json", _Settings).session_dir))
        # A relative `sessionDir` is inside each project, where we cannot find it.
        moved = moved_by("PI_CODING_AGENT_SESSION_DIR", chosen if chosen.is_absolute() else usual)
        return list(dict.fromkeys((moved, usual)))

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        return read_jsonl(source, cursor, _Parser(_State(session=Path(source).stem.rpartition("_")[2])))

    def in_reading_order(self, sources: list[str]) -> list[str]:
        return sorted(sources, key=started)
