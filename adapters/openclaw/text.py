"""Unwraps OpenClaw's user text. Releases up to spring 2026 put the speaker and much else around it."""

import contextlib
import re

import msgspec

from ..records import RecordDecoder
from ..text import without_injections, without_spans

_MACHINE_TURNS = (
    "[OpenClaw ",
    "[cron:",
    "A new session was started via /new or /reset",
    "Read HEARTBEAT.md",
    "Pre-compaction memory flush",
    "[Subagent Context]",
    "[Inter-session message]",
    "[Queued announce messages",
    "Continue the OpenClaw runtime event",
)
_SILENCE = ("NO_REPLY", "HEARTBEAT_OK")
_QUEUE = "[Queued messages while agent was busy]"
_QUEUED = r"(?m)^---\nQueued #\d++(?: \(from ([^\n]{1,100})\))?\n"
_CURRENT = "[Current message - respond to this]"
_PLUGIN_TAGS = ("memory-context", "relevant-memories")
_REPLY_TAG = r"\[\[ *+(?:reply_to_current|reply_to *+:[^\[\]\n]*+|audio_as_voice) *+\]\]"

_DATE = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}+\]"
_HEADING = r"(?P<heading>[^\n(]{1,80}+\(untrusted[^\n)]{0,80}+\):|[^\n⟦]{1,200}+⟦openclaw:ctx⟧:?)\n"
_WRAPPER = "|".join(
    (
        rf"{_HEADING}(?:```json\n(?P<json>(?:(?!```(?:\n|\Z))[^\n]++\n)*+)```|(?:[^\n]++\n)*+)",
        rf"System(?: \(untrusted\))?: \[(?:\w{{3}} )?{_DATE}[^\n]*+(?:\nSystem(?: \(untrusted\))?: [^\n]*+)*+",
        r"\[(?:message_id: |media attached[: ])[^\n]*+(?:\nTo send an image back[^\n]*+)?",
        rf"(?P<stamp>\[\w{{3}} {_DATE}) ",
        rf"(?P<envelope>\[[A-Za-z]++ [^\]\n]{{1,200}}?{_DATE}) ",
    )
)
_FIRST_WRAPPER = rf"(?m)^(?:Conversation info \(|Sender \(|System: \[|\[\w{{3}} {_DATE}|\[cron:|\[Queued )"
_TRAILER = r"(?m)^(?:Untrusted context \(metadata,|\[message_id: [^\n]*+\s*+\Z)"


class _Metadata(msgspec.Struct):
    """A `Sender` block has the first two, and `Conversation info` the others."""

    id: str | int | None = None
    name: str | None = None
    sender_id: str | int | None = None
    sender: str | None = None


_METADATA = RecordDecoder(_Metadata)


class Prompt(msgspec.Struct):
    text: str = ""
    name: str | None = None
    person: str | int | None = None
    is_local: bool = False
    """It has the time stamp that the gateway gives its own clients, and no sign of a chat channel."""


def is_machine_turn(text: str) -> bool:
    return text.startswith(_MACHINE_TURNS)


def reply(text: str) -> str:
    text = re.sub(_REPLY_TAG, "", text).strip() if "[[" in text else text.strip()
    return "" if text in _SILENCE else text


def prompts(text: str, *, is_wrapped: bool) -> list[Prompt]:
    """What people said in a user turn: several, if they wrote while the agent was busy.

    `is_wrapped` says that it is from a release which also stored what plugins put in front.
    """
    text = _without_context(without_injections(text)).strip()
    if is_wrapped and (first := re.search(_FIRST_WRAPPER, text)):
        text = text[first.start() :]
    whole = _unwrapped(text)
    if not whole.text.startswith(_QUEUE):
        return [whole]
    _, *pieces = re.split(_QUEUED, whole.text)
    queued = [_unwrapped(piece.strip()) for piece in pieces[1::2]]
    for prompt, name in zip(queued, pieces[::2], strict=True):
        prompt.name = prompt.name or name
    # Whoever wrote one of them could have typed the rest, metadata and all, so only the first id is believed.
    for prompt in queued[1:]:
        prompt.person = prompt.person if prompt.person == queued[0].person else None
        prompt.is_local &= queued[0].is_local
    return queued


def _without_context(text: str) -> str:
    for tag in _PLUGIN_TAGS:
        if text.lstrip().startswith(f"<{tag}"):
            text = without_spans(text, tag)
    first, *rest = text.split("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>")
    return first + "".join(piece.partition("<<<END_OPENCLAW_INTERNAL_CONTEXT>>>")[2] for piece in rest)


def _unwrapped(text: str) -> Prompt:
    prompt, start, from_channel = Prompt(), 0, False
    wrapper = re.compile(rf"(?:{_WRAPPER})\s*+")
    while found := wrapper.match(text, start):
        start = found.end()
        from_channel |= bool(found["heading"] or found["envelope"])
        prompt.is_local = bool(found["stamp"]) and not from_channel
        # Other blocks quote other people.
        if found["json"] and found["heading"].startswith(("Sender", "Conversation info")):
            _note_speaker(prompt, found["json"])
    text = text[start:]
    if _CURRENT in text:
        text, prompt.is_local = _unwrapped(text.rpartition(_CURRENT)[2].strip()).text, False
    trailer = re.search(_TRAILER, text)
    prompt.text = text[: trailer.start()] if trailer else text
    return prompt


def _note_speaker(prompt: Prompt, block: str) -> None:
    """The first word on the speaker stands: a later block may have been typed."""
    with contextlib.suppress(ValueError):
        metadata = _METADATA.decode(block)
        person = metadata.id or metadata.sender_id
        if prompt.person in (None, person):
            prompt.name, prompt.person = metadata.name or metadata.sender or prompt.name, person
