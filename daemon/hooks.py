"""Each harness's hook protocol: what it sends on stdin, and how it wants context back."""

from typing import Literal

import msgspec

from ..adapters import claude_code, codex, gemini_cli
from ..adapters.hermes import AUTOMATED_SOURCES
from ..adapters.hermes import text as hermes_text
from ..adapters.openclaw import text as openclaw_text
from ..adapters.openclaw.events import is_workspace


class HookEvent(msgspec.Struct, frozen=True, kw_only=True):
    kind: Literal["prompt", "start", "reset"]
    """A reset only reports a fresh context, and gets no answer."""
    session: str
    folder: str | None
    prompt: str = ""
    fresh_context: bool = False
    """The model no longer sees what this session was shown, the brief included, so it may be shown again."""
    wants_brief: bool = False
    """No start event will come, so the brief goes with this prompt unless the session has had it."""


class _Payload(msgspec.Struct):
    """Claude Code's shape, which Codex, Gemini CLI and our own plugins share."""

    hook_event_name: str
    session_id: str
    cwd: str | None = None
    prompt: str = ""
    source: str | None = None
    agent_id: str | None = None
    cursor_version: str | None = None
    fresh_context: bool = False
    """Only our plugins send this."""


class _CursorPayload(msgspec.Struct):
    hook_event_name: str
    conversation_id: str
    workspace_roots: list[str] = []
    prompt: str = ""


class _HermesTurn(msgspec.Struct):
    user_message: str
    is_first_turn: bool = False
    platform: str | None = None


class _HermesPayload(msgspec.Struct):
    hook_event_name: str
    session_id: str
    extra: _HermesTurn
    cwd: str | None = None


_WITH_START_EVENT = ("claude_code", "codex")
_IS_MACHINE_TURN = {
    "claude_code": claude_code.is_machine_turn,
    "codex": codex.is_machine_turn,
    "gemini_cli": gemini_cli.is_machine_turn,
    "hermes": hermes_text.is_machine_turn,
    "openclaw": openclaw_text.is_machine_turn,
}


def parse_event(harness: str, payload: bytes) -> HookEvent | None:
    """The event that `payload` describes, or None if nothing should be injected."""
    parse = _PARSERS.get(harness)
    if parse is None:
        return None
    try:
        event = parse(harness, payload)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    if event and harness in _IS_MACHINE_TURN and _IS_MACHINE_TURN[harness](event.prompt.strip()):
        return None
    return event


def format_reply(harness: str, event: HookEvent, context: str) -> bytes:
    """What the hook prints so that `context` reaches the model."""
    if not context:
        return b""
    if harness == "hermes":
        return msgspec.json.encode({"context": context})
    if harness == "cursor":
        return msgspec.json.encode({"continue": True, "additional_context": context})
    # No other key: Codex drops the whole reply if it meets one that it does not know.
    name = "SessionStart" if event.kind == "start" else _prompt_event_name(harness)
    return msgspec.json.encode({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})


def _prompt_event_name(harness: str) -> str:
    return "BeforeAgent" if harness == "gemini_cli" else "UserPromptSubmit"


def _parse_common(harness: str, payload: bytes) -> HookEvent | None:
    sent = msgspec.json.decode(payload, type=_Payload)
    # Cursor runs Claude Code's hooks as well as its own; answering both would inject twice.
    if sent.agent_id or sent.cursor_version:
        return None
    folder = None if not sent.cwd or (harness == "openclaw" and is_workspace(sent.cwd)) else sent.cwd
    if sent.hook_event_name == _prompt_event_name(harness):
        return HookEvent(
            kind="prompt",
            session=sent.session_id,
            folder=folder,
            prompt=_without_hook_context(sent.prompt),
            fresh_context=sent.fresh_context,
            wants_brief=harness not in _WITH_START_EVENT,
        )
    if (harness, sent.hook_event_name) == ("gemini_cli", "SessionStart"):
        # It resumes a conversation without what hooks added to it. Headless, context given now would cost it a prompt.
        return HookEvent(kind="reset", session=sent.session_id, folder=folder, fresh_context=True)
    # A resumed or forked conversation still holds its brief.
    if (
        sent.hook_event_name == "SessionStart"
        and harness in _WITH_START_EVENT
        and sent.source not in ("resume", "fork")
    ):
        fresh = sent.source in ("clear", "compact")
        return HookEvent(kind="start", session=sent.session_id, folder=folder, fresh_context=fresh)
    return None


def _without_hook_context(prompt: str) -> str:
    """Headless Gemini CLI glues what session-start hooks said in front of the prompt."""
    if prompt.startswith("<hook_context>"):
        return prompt.rpartition("</hook_context>")[2].lstrip()
    return prompt


def _parse_cursor(_harness: str, payload: bytes) -> HookEvent | None:
    sent = msgspec.json.decode(payload, type=_CursorPayload)
    folder = next(iter(sent.workspace_roots), None)
    if sent.hook_event_name == "sessionStart":
        return HookEvent(kind="start", session=sent.conversation_id, folder=folder)
    if sent.hook_event_name == "beforeSubmitPrompt":
        return HookEvent(kind="prompt", session=sent.conversation_id, folder=folder, prompt=sent.prompt)
    return None


def _parse_hermes(_harness: str, payload: bytes) -> HookEvent | None:
    sent = msgspec.json.decode(payload, type=_HermesPayload)
    if sent.hook_event_name != "pre_llm_call" or sent.extra.platform in AUTOMATED_SOURCES:
        return None
    return HookEvent(
        kind="prompt",
        session=sent.session_id,
        # A gateway's folder is wherever it was started, not what the chat is about.
        folder=sent.cwd if sent.extra.platform == "cli" else None,
        prompt=sent.extra.user_message,
        wants_brief=sent.extra.is_first_turn,
    )


_PARSERS = {
    **dict.fromkeys(("claude_code", "codex", "gemini_cli", "opencode", "openclaw", "pi"), _parse_common),
    "cursor": _parse_cursor,
    "hermes": _parse_hermes,
}
