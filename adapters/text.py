"""Text and time as logs hold them, and the cleaning that every adapter's messages get."""

import re
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec

from .base import Batch

MAX_MESSAGE_CHARACTERS = 2_000_000
_YEAR_5000 = 1e11  # In seconds. As milliseconds it is 1973, so it also tells the two units apart.
# The lines that we inject. An assistant that repeats them often leaves the tags out.
_INJECTED_LINES = (
    r"\[[^]\n]{1,99}+\] .* \(id [a-z2-7]{8}\)",
    r"Unconfirmed: .*`lored adopt \w{1,32}+`\.",
    r"(?:Notes from the user's|About the user, from) earlier sessions\. What they say now takes precedence\.",
)
_INJECTED_LINE = re.compile(rf"(?m)^[-*>• \t]{{0,8}}+(?:{'|'.join(_INJECTED_LINES)})[ \r]{{0,8}}+$\n?")


class Block(msgspec.Struct, gc=False):
    """One part of a message. Whatever else it holds, such as tool output, is skipped unparsed."""

    type: str = ""
    text: str = ""


def text_blocks(content: str | Iterable[Block] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block.text for block in content or () if block.text and block.type.lower().endswith("text")]


def join_text(content: str | Iterable[Block] | None) -> str:
    return "\n".join(text_blocks(content))


def parse_time(value: str | float | None) -> float:
    """Seconds since the epoch, from ISO 8601 (local if it has no zone), seconds or milliseconds. 0 if it is no time."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value).astimezone(UTC).timestamp()
        except (ValueError, OverflowError):
            return 0.0
    elif value and value > _YEAR_5000:
        value /= 1000
    return value if value and 0 < value < _YEAR_5000 else 0.0


def text_digest(text: str) -> str:
    """A short hash, for telling apart the messages that one place in a log has held."""
    return f"{zlib.crc32(text.strip().encode()):08x}"


def without_spans(text: str, tag: str, left: str = "<", right: str = ">") -> str:
    """Remove each `<tag …>…</tag>`. A tag that is never closed stays: someone is talking about it."""
    closing = f"{left}/{tag}{right}"
    if closing not in text:
        return text
    opening = re.compile(rf"{left}{tag}(?:{right}|\s)")
    kept: list[str] = []
    start = 0
    while (found := opening.search(text, start)) and (end := text.find(closing, found.end())) >= 0:
        kept.append(text[start : found.start()])
        start = end + len(closing)
    return "".join(kept) + text[start:]


def without_injections(text: str) -> str:
    """Remove the memories that we handed to the agent, or they would be captured again."""
    if "lored-memory" in text:
        # Plain tags first: an escaped closing tag inside them is content.
        text = without_spans(without_spans(text, "lored-memory"), "lored-memory", "&lt;", "&gt;")
    if " (id " in text or "`lored adopt " in text or "now takes precedence" in text:
        return _INJECTED_LINE.sub("", text)
    return text


def cleaned(batch: Batch) -> Batch:
    """Make a batch fit to store: no injections, outer whitespace, empty messages or oversized ones."""
    fitting = [message for message in batch.messages if len(message.text) <= MAX_MESSAGE_CHARACTERS]
    batch.skipped += len(batch.messages) - len(fitting)
    for message in fitting:
        message.text = without_injections(message.text).strip()
        if message.folder and "\0" in message.folder:  # No path has one, and system calls raise on it.
            message.folder = None
    batch.messages = [message for message in fitting if message.text]
    return batch
