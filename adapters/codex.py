"""Codex: one JSONL rollout a thread. Only its events are read, since they hold just what the user saw."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from .base import Adapter, Batch, Message, Role, SourceError
from .folders import moved_by
from .jsonl import Parser, read_jsonl
from .records import RecordDecoder
from .text import Block, join_text, parse_time, text_blocks, text_digest, without_spans

_ROLES: dict[str, Role] = {
    "user_message": "user",
    "agent_message": "assistant",
    "UserMessage": "user",
    "AgentMessage": "assistant",
}
_INTERNAL_THREADS = ("subagent", "internal", "guardian_review", "memory_consolidation")
_HEARTBEAT = "<heartbeat>"
_MACHINE_TURNS = (
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<environment_context>",
    "<user_shell_command>",
    "<skill>",
    "<subagent_notification>",
    _HEARTBEAT,
)
_EDITOR_HEADING = "## My request for Codex:"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_REPLIES_THAT_SUGGEST_DRIFT = 5
_POSITIONS_A_SECOND = 1_000_000


class _Item(msgspec.Struct, gc=False):
    type: str = ""
    id: str = ""
    content: str | list[Block] | None = None


class _Payload(msgspec.Struct, gc=False):
    type: str = ""
    id: str | None = None
    role: str = ""
    message: str | None = None
    item: _Item | None = None
    turn_id: str | None = None
    cwd: str | None = None
    model: str | None = None
    model_provider: str | None = None
    source: str | dict[str, msgspec.Raw] | None = None
    thread_source: object = None
    forked_from_id: str | None = None
    history_base: object = None


class _Record(msgspec.Struct, gc=False):
    type: str = ""
    timestamp: str | float | None = None
    payload: _Payload | None = None
    # Before September 2025 there was no envelope: a bare header, then bare items.
    id: str | None = None
    role: str = ""
    content: str | list[Block] | None = None


class _State(msgspec.Struct):
    thread: str = ""
    started: float = 0.0
    folder: str | None = None
    model: str | None = None
    provider: str | None = None
    messages: int = 0
    first_position: int = 0
    copying_from: str | None = None
    """The parent, while we are in the history that a fork copied from it."""
    in_copied_turn: bool = False
    replies_without_event: int = 0


class _Parser(Parser[_Record, _State]):
    """Yields every message of a rollout, copied or not."""

    decoder = RecordDecoder(_Record)

    def __init__(self, source: str) -> None:
        super().__init__(_State())
        name = Path(source).name
        self._rollout: str = [name.partition(".jsonl")[0], *re.findall(_UUID, name)][-1]

    def parse(self, record: _Record, offset: int) -> Iterable[Message]:
        state, payload = self.state, record.payload
        if payload is None:
            return self._bare(record)
        if record.type == "event_msg":
            return self._event(record, payload)
        if record.type == "turn_context":
            state.model, state.folder = payload.model or state.model, payload.cwd or state.folder
        elif record.type == "session_meta" and not state.thread:
            self._begin(record, payload)
        elif record.type == "response_item" and payload.role == "assistant":
            state.replies_without_event += 1
            if state.replies_without_event >= _REPLIES_THAT_SUGGEST_DRIFT:
                self.drift = "replies are logged without a message event of a known kind"
        return ()

    def _begin(self, record: _Record, meta: _Payload) -> None:
        state = self.state
        state.thread, state.started = meta.id or self._rollout, parse_time(record.timestamp)
        state.folder, state.provider = meta.cwd, meta.model_provider
        if meta.history_base:
            # After an edit the thread goes on in a new file, whose messages must sort after the old file's.
            state.first_position = int(state.started) * _POSITIONS_A_SECOND
        else:
            state.copying_from = meta.forked_from_id
        origins = [meta.thread_source, *(meta.source if isinstance(meta.source, dict) else [meta.source])]
        self.ignored = any(origin in _INTERNAL_THREADS for origin in origins)

    def _event(self, record: _Record, event: _Payload) -> list[Message]:
        if event.type == "item_completed" and event.item and (role := _ROLES.get(event.item.type)):
            content, native_id = event.item.content, event.item.id
        elif role := _ROLES.get(event.type):
            content, native_id = event.message, ""
        else:
            return []
        if content is None:
            self.drift = "a message event has no text"
            raise ValueError(self.drift)
        self.state.replies_without_event = 0
        return self._message(record, role, join_text(content), native_id)

    def _bare(self, record: _Record) -> list[Message]:
        state = self.state
        if record.id and not record.type and not state.thread:
            state.thread, state.started = record.id, parse_time(record.timestamp)
        if record.type != "message":
            return []
        if record.role == "assistant":
            return self._message(record, "assistant", join_text(record.content), record.id)
        blocks = [text.strip() for text in text_blocks(record.content)] if record.role == "user" else []
        for text in blocks:
            if found := re.match(r"(?s)<environment_context>.*?(?:<cwd>|working directory: )([^<\n]+)", text):
                state.folder = found[1]
        typed = "\n".join(text for text in blocks if not is_machine_turn(text))
        return self._message(record, "user", typed, record.id)

    def _message(self, record: _Record, role: Role, logged: str, native_id: str | None) -> list[Message]:
        state = self.state
        if not (text := (_typed(logged) if role == "user" else _without_markup(logged)).strip()):
            return []
        state.messages += 1
        message = Message(
            session=state.thread or self._rollout,
            id=native_id or str(state.first_position + state.messages),
            # Neither the path, the offset nor the native id survives archiving, compression and migration.
            identity=f"{self._rollout}:{state.messages}:{text_digest(text)}",
            role=role,
            text=text,
            time=parse_time(record.timestamp) or state.started,
            position=state.first_position + state.messages,
            folder=state.folder,
            model=state.model if role == "assistant" else None,
            provider=state.provider if role == "assistant" else None,
        )
        return [message]


class _ForkAwareParser(_Parser):
    """Leaves out the history that an old-style fork copied, with fresh times and no ids, from its parent."""

    def __init__(self, source: str, roots: list[Path]) -> None:
        super().__init__(source)
        self._roots = roots

    def parse(self, record: _Record, offset: int) -> Iterable[Message]:
        messages = super().parse(record, offset)
        state, payload = self.state, record.payload
        if not state.copying_from:
            return messages
        if payload and payload.type == "task_started" and (turn := payload.turn_id) and _is_time_ordered(turn):
            state.in_copied_turn = turn < state.thread
            if not state.in_copied_turn:
                state.copying_from = None
        if state.in_copied_turn or all(_place(message) in self._parent_history for message in messages):
            return ()
        state.copying_from = None
        return messages

    @cached_property
    def _parent_history(self) -> set[str]:
        """For forks without turn ids: the parent's messages up to the fork, as far as they can still be read."""
        paths = (path for root in self._roots for pattern in Codex.patterns for path in root.glob(pattern))
        parent = next((str(path) for path in paths if f"{self.state.copying_from}.jsonl" in path.name), None)
        history: set[str] = set()
        with contextlib.suppress(SourceError):
            for batch in read_jsonl(parent, None, _Parser(parent)) if parent else ():
                history.update(_place(message) for message in batch.messages if message.time <= self.state.started)
        return history


def _place(message: Message) -> str:
    """An identity without its rollout: the same in a fork as in its parent."""
    return message.identity.partition(":")[2]


def _is_time_ordered(uuid: str) -> bool:
    return re.fullmatch(_UUID, uuid) is not None and uuid[14] == "7"


def is_machine_turn(text: str) -> bool:
    return text.startswith(_MACHINE_TURNS)


def _typed(text: str) -> str:
    if text.lstrip().startswith(_HEARTBEAT):
        return ""
    # An editor puts its context above this heading.
    return f"\n{text}".rpartition(f"\n{_EDITOR_HEADING}")[2]


def _without_markup(reply: str) -> str:
    reply = without_spans(without_spans(reply, "oai-mem-citation"), "heartbeat")
    return reply.replace("<proposed_plan>", "").replace("</proposed_plan>", "")


class Codex(Adapter):
    name = "codex"
    label = "Codex"
    patterns = ("**/rollout-*.jsonl", "**/rollout-*.jsonl.zst")
    variables = ("CODEX_HOME",)

    @classmethod
    def default_roots(cls) -> list[Path]:
        home = moved_by("CODEX_HOME", Path.home() / ".codex")
        return [home / "sessions", home / "archived_sessions"]

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        return read_jsonl(source, cursor, _ForkAwareParser(source, self.roots))

    def in_reading_order(self, sources: list[str]) -> list[str]:
        return sorted(sources, key=lambda source: source.rpartition("/")[2])  # Names begin with the time.
