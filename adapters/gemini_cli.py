"""Gemini CLI: a JSONL journal of edits for each session, or in old versions one JSON document."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from .base import Adapter, Batch, Message, Role
from .document import read_document
from .folders import moved_by, read_settings, read_small
from .jsonl import Parser, read_jsonl
from .records import RecordDecoder
from .text import parse_time, without_spans

_MACHINE_TURNS = (
    "<session_context>",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Please continue.",
)
_NUDGE = "Please continue."
_FILES_HEADING = "--- Content from referenced files ---"
_COPYING_SECONDS = 5


class _Part(msgspec.Struct, gc=False):
    text: str = ""
    thought: object = False


_Content = str | _Part | list[_Part | str] | None


class _Turn(msgspec.Struct, rename="camel", gc=False):
    id: str = ""
    type: str = ""
    timestamp: str | float | None = None
    content: _Content = None
    display_content: _Content = None
    model: str | None = None


class _Update(msgspec.Struct, gc=False):
    messages: list[_Turn] | None = None


class _Patch(msgspec.Struct, rename="camel", gc=False):
    remove_ids: list[msgspec.Raw] | None = None


class _Record(_Turn, rename="camel", gc=False):
    """A turn, an edit, the header, or the whole of an old document."""

    session_id: str = ""
    kind: str = ""
    messages: list[_Turn] | None = None
    update: _Update | None = msgspec.field(name="$set", default=None)
    patch: _Patch | None = msgspec.field(name="$patch", default=None)


class _Projects(msgspec.Struct):
    projects: dict[str, str] = {}
    """Each project's path, and the name of its folder of logs."""


class _State(msgspec.Struct):
    session: str
    messages: int = 0
    last_id: str = ""
    compacted: float | None = None
    """When a compaction began, while it is appending copies of recent turns under new ids."""


class _Parser(Parser[_Record, _State]):
    decoder = RecordDecoder(_Record)

    def __init__(self, source: Path) -> None:
        super().__init__(_State(session=source.stem))
        self._folder = _project_folder(source.parent.parent)

    def parse(self, record: _Record, offset: int) -> Iterable[Message]:
        if record.type:
            return self._turn(record)
        if record.session_id:
            self.state.session, self.ignored = record.session_id, record.kind == "subagent"
        listed = record.messages or (record.update and record.update.messages) or []
        messages = [message for turn in listed if not self.ignored for message in self._turn(turn)]
        # A patch is never applied: it erases real prompts, and mixes reasoning into replies.
        if listed or (record.patch and record.patch.remove_ids):
            self.state.compacted = None
        return messages

    def _turn(self, turn: _Turn) -> list[Message]:
        if self._is_compaction(turn):
            return []
        if turn.type == "user":
            return self._message(turn, "user", _typed(turn))
        if turn.type == "gemini":
            # A reply without a model is canned or copied.
            return self._message(turn, "assistant", _text(turn.content)) if turn.model else []
        if turn.model and turn.content:
            self.drift = "replies are logged under an unknown record type"
        return []

    def _is_compaction(self, turn: _Turn) -> bool:
        state, time = self.state, parse_time(turn.timestamp)
        if turn.type == "user" and not turn.display_content and _is_summary(_text(turn.content)):
            state.compacted = time
        elif state.compacted and time > state.compacted + _COPYING_SECONDS:
            state.compacted = None  # The closing patch never came. Waiting on would lose the rest of the session.
        return state.compacted is not None

    def _message(self, turn: _Turn, role: Role, text: str) -> list[Message]:
        state = self.state
        if not text.strip() or (turn.id and turn.id == state.last_id):  # A reply is restated as its tools run.
            return []
        state.messages += 1
        state.last_id = turn.id or str(state.messages)
        message = Message(
            session=state.session,
            id=state.last_id,
            identity=f"{state.session}:{state.last_id}",
            role=role,
            text=text,
            time=parse_time(turn.timestamp),
            position=state.messages,
            folder=self._folder,
            model=turn.model if role == "assistant" else None,
        )
        return [message]


def _text(content: _Content) -> str:
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, _Part):
        return "" if content.thought else content.text
    return content or ""


def _is_summary(text: str) -> bool:
    return "<state_snapshot>" in text and "</state_snapshot>" in text


def _typed(turn: _Turn) -> str:
    """The part of a user turn that the person wrote."""
    text = _text(turn.display_content) or _text(turn.content).partition(_FILES_HEADING)[0]
    text = without_spans(text, "hook_context").strip()
    if text.startswith("User steering update:") and "<user_input>" in text:
        return text.partition("<user_input>")[2].rpartition("</user_input>")[0]
    return "" if is_machine_turn(text) else text


def is_machine_turn(text: str) -> bool:
    return text.startswith(_MACHINE_TURNS) or text == _NUDGE


def _project_folder(logs: Path) -> str | None:
    """The project whose logs are in `tmp/<name>`. Old versions took the hash of its path for the name."""
    if marked := read_small(logs / ".project_root").decode("utf-8-sig", "replace").strip():
        return marked
    import hashlib  # Loads OpenSSL, which only these old folders need.

    home = logs.parent.parent
    names = read_settings(home / "projects.json", _Projects).projects
    trusted = read_settings(home / "trustedFolders.json", dict[str, object])
    for path in [*names, *trusted]:
        if logs.name in (names.get(path), hashlib.sha256(path.encode()).hexdigest()):
            return path
    return None


class GeminiCli(Adapter):
    name = "gemini_cli"
    label = "Gemini CLI"
    patterns = tuple(
        f"{folder}session-*.{suffix}"
        for suffix in ("jsonl", "json")
        for folder in ("*/chats/", "chats/", "", "tmp/*/chats/")
    )
    variables = ("GEMINI_CLI_HOME",)

    @classmethod
    def default_roots(cls) -> list[Path]:
        home = moved_by("GEMINI_CLI_HOME", Path.home())
        return [home / ".gemini/tmp", home / ".cache/.gemini/tmp"]  # The second is the macOS sandbox's.

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        reader = read_document if source.endswith(".json") else read_jsonl
        return reader(source, cursor, _Parser(Path(source)))
