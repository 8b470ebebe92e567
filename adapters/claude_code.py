"""Claude Code: one JSONL file a session, with a record for each block of a turn."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from .base import Adapter, Batch, Message, Role
from .folders import moved_by
from .jsonl import Parser, first_records, read_jsonl
from .records import RecordDecoder
from .text import Block, join_text, parse_time, text_blocks, without_spans

_MACHINE_TURNS = (
    "<command-name>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted by user",
    "<session-start-hook>",
    "<user-prompt-submit-hook>",
    "<task-notification>",
    "<teammate-message",
    "<cross-session-message",
)
_ADDED_CONTEXT = ("ide_opened_file", "ide_selection", "system-reminder")
_CONTEXT_OPENINGS = tuple(f"<{tag}>" for tag in _ADDED_CONTEXT)
_LINES_TO_FIRST_TURN = 1000
_GLANCE_BYTES = 1024
# Most of a log's bytes. No match can reach into a nested value, where a tool's data could imitate these.
_BULK = re.compile(
    rb'\{[^{]*(?:"message":\{"role":"user","content":\[\{(?:"tool_use_id"|"type":"tool_result")'
    rb'|"type":"(?:progress|api-request-blob)")'
)


class _Block(Block, gc=False):
    name: str = ""


class _Origin(msgspec.Struct, gc=False):
    kind: object = "human"


class _Body(msgspec.Struct, gc=False):
    role: str = ""
    content: str | list[_Block] | None = None
    model: str | None = None


class _Attachment(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    command_mode: str = ""
    prompt: str | list[Block] | None = None
    origin: _Origin | None = None
    is_meta: object = False


class _ToolResult(msgspec.Struct, gc=False):
    answers: dict[str, str | list[str]] | None = None


class _Fork(msgspec.Struct, rename="camel", gc=False):
    session_id: str = ""


class _Record(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str = ""
    session_id: str = ""
    timestamp: str | float | None = None
    cwd: str | None = None
    message: _Body | None = None
    attachment: _Attachment | None = None
    tool_use_result: _ToolResult | str | list[msgspec.Raw] | None = None
    forked_from: _Fork | None = None
    origin: _Origin | None = None
    prompt_source: object = None
    is_sidechain: object = False
    is_meta: object = False
    is_compact_summary: object = False
    is_visible_in_transcript_only: object = False
    is_api_error_message: object = False


class _State(msgspec.Struct):
    folder: str | None = None
    model: str | None = None
    asking: bool = False
    """A multiple-choice question is open, and its answer will come as a tool result."""


class _Parser(Parser[_Record, _State]):
    decoder = RecordDecoder(_Record)

    def __init__(self, source: str) -> None:
        super().__init__(_State())
        self._name = Path(source).stem
        self.ignored = self._name.startswith("agent-") or self._name == "history"

    def is_noise(self, line: bytes) -> bool:
        return not self.state.asking and _BULK.match(line, 0, _GLANCE_BYTES) is not None

    def parse(self, record: _Record, offset: int) -> Iterable[Message]:
        if record.is_sidechain:
            return ()
        if record.type == "assistant":
            return self._reply(record, offset)
        if record.type == "user":
            return self._prompt(record, offset)
        if record.attachment and _is_queued_prompt(record.attachment):
            return self._message(record, offset, "user", _typed(record.attachment.prompt))
        if record.uuid and record.message and record.message.role and not record.type.startswith("api-request"):
            self.drift = "turns are logged under an unknown record type"
        return ()

    def _body(self, record: _Record) -> _Body:
        if record.message is None or record.message.content is None:
            self.drift = "a turn has no `message.content`"
            raise ValueError(self.drift)
        return record.message

    def _reply(self, record: _Record, offset: int) -> list[Message]:
        body = self._body(record)
        if body.model == "<synthetic>" or record.is_api_error_message:
            return []
        self.state.model = body.model or self.state.model
        if isinstance(body.content, list) and "AskUserQuestion" in [block.name for block in body.content]:
            self.state.asking = True
        return self._message(record, offset, "assistant", join_text(body.content))

    def _prompt(self, record: _Record, offset: int) -> list[Message]:
        content = self._body(record).content
        if isinstance(result := record.tool_use_result, _ToolResult) and result.answers:
            return list(self._answers(record, offset, result.answers))
        if isinstance(content, list) and "tool_result" in [block.type for block in content]:
            return []
        flagged = record.is_meta or record.is_compact_summary or record.is_visible_in_transcript_only
        if flagged or record.prompt_source == "system" or not _is_human(record.origin):
            return []
        self.state.asking = False
        return self._message(record, offset, "user", _typed(content))

    def _answers(self, record: _Record, offset: int, answers: dict[str, str | list[str]]) -> Iterator[Message]:
        """Multiple-choice questions as the turns they stand for: the agent asked, and the person chose."""
        for n, (question, answer) in enumerate(answers.items()):
            choice = answer if isinstance(answer, str) else ", ".join(answer)
            yield from self._message(record, offset + 2 * n, "assistant", question, f":question{n}")
            yield from self._message(record, offset + 2 * n + 1, "user", choice, f":answer{n}")

    def _message(self, record: _Record, position: int, role: Role, text: str, part: str = "") -> list[Message]:
        if not text:
            return []
        self.state.folder = record.cwd or self.state.folder
        session = (record.forked_from and record.forked_from.session_id) or record.session_id or self._name
        # A fork keeps each uuid under a new session id, so the uuid alone is the identity.
        uuid = record.uuid + part if record.uuid else f"{session}:{position}"
        message = Message(
            session=session,
            id=uuid,
            identity=uuid,
            role=role,
            text=text,
            time=parse_time(record.timestamp),
            position=position,
            folder=self.state.folder,
            model=self.state.model if role == "assistant" else None,
        )
        return [message]


def _is_human(origin: _Origin | None) -> bool:
    return origin is None or origin.kind in ("human", None)


def _is_queued_prompt(attachment: _Attachment) -> bool:
    """A prompt typed while a tool runs is logged only as an attachment."""
    queued = attachment.type == "queued_command" and attachment.command_mode == "prompt"
    return queued and _is_human(attachment.origin) and not attachment.is_meta


def _typed(content: str | Iterable[Block] | None) -> str:
    """The part of a user turn that the person wrote."""
    return "\n".join(filter(None, map(_typed_in_block, text_blocks(content))))


def _typed_in_block(text: str) -> str:
    if text.lstrip().startswith(_CONTEXT_OPENINGS):
        for tag in _ADDED_CONTEXT:
            text = without_spans(text, tag)
    opening = text.lstrip()
    if opening.startswith("<command-message>"):
        return _custom_command(text)
    return "" if is_machine_turn(opening) else text


def is_machine_turn(text: str) -> bool:
    return text.startswith(_MACHINE_TURNS)


def _custom_command(text: str) -> str:
    """A command that prompts the model, as typed. Built-in ones, such as /model, put their name first instead."""
    name = re.search(r"<command-name>/?([^<]*)", text)
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    return f"/{name[1]} {arguments}" if name and arguments else ""


def _lineage(source: str) -> tuple[float, ...]:
    """Sorts a file before its forks. They share its first turn, and each kind of fork differs above that turn."""
    queued, snapshots = 0.0, 0
    for record in first_records(source, _Parser.decoder, _LINES_TO_FIRST_TURN):
        if record.type == "queue-operation":  # A headless fork queues its own, later prompt.
            queued = queued or parse_time(record.timestamp)
        elif record.type == "file-history-snapshot":  # An interactive fork gathers those of all its turns.
            snapshots += 1
        elif record.type == "user":
            started = parse_time(record.timestamp)
            branched = record.forked_from is not None
            return started, branched, queued if queued > started else 0.0, snapshots, _created(source)
    return ()


def _created(source: str) -> float:
    try:
        status = os.stat(source)
    except OSError:
        return 0.0
    return getattr(status, "st_birthtime", status.st_mtime)


class ClaudeCode(Adapter):
    name = "claude_code"
    label = "Claude Code"
    patterns = ("*/*.jsonl", "*.jsonl", "projects/*/*.jsonl")  # Never `**`: sub-agents are further down.
    variables = ("CLAUDE_CONFIG_DIR",)

    @classmethod
    def default_roots(cls) -> list[Path]:
        return [moved_by("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        return read_jsonl(source, cursor, _Parser(source))

    def in_reading_order(self, sources: list[str]) -> list[str]:
        return sorted(sources, key=_lineage)
