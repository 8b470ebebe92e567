"""Where values stand in a text, and edits to the bracketed containers that JSON and YAML share."""

import json
import re
from dataclasses import dataclass, field

from . import Keys, Value

_UP_TO_COMMA = re.compile(r"(?:\s|//[^\n]*+|#[^\n]*+|/\*.*?\*/)*+,", re.DOTALL)
_INDENT = re.compile(r"^[ \t]++(?=[\w\"'])", re.MULTILINE)


@dataclass
class Span:
    start: int
    end: int
    entry_start: int
    """Where its key starts, or `start` if it has none."""
    key: str | int = 0
    bracketed: bool = False
    children: list["Span"] = field(default_factory=list["Span"])

    def find(self, keys: Keys) -> "Span":
        if not keys:
            return self
        # Of two equal keys, the last counts.
        for child in reversed(self.children):
            if child.key == keys[0]:
                return child.find(keys[1:])
        raise ValueError(f"{keys[0]} is defined elsewhere in the file")


def literal(value: Value, indent: str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def splice(text: str, start: int, end: int, new: str = "") -> str:
    return text[:start] + new + text[end:]


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def add_entry(text: str, container: Span, key: str | int, value: Value, *, unfold: bool) -> str:
    """Add a last entry, laid out like its neighbours. With `unfold`, an empty container opens onto new lines."""
    label = f"{literal(key)}: " if isinstance(key, str) else ""
    closer = container.end - 1
    content_end = len(text[:closer].rstrip())
    last = container.children[-1] if container.children else None
    closer_has_own_line = "\n" in text[content_end:closer]
    if not closer_has_own_line and last:
        return splice(text, last.end, last.end, f", {label}{literal(value)}")
    if not closer_has_own_line and not unfold:
        return splice(text, content_end, content_end, label + literal(value))

    step = found[0] if (found := _INDENT.search(text)) else "  "
    outer = indent_at(text, container.start)
    inner = indent_at(text, last.entry_start) if last else outer + step
    lines = f"\n{label}{literal(value, step)}".replace("\n", f"\n{inner}")
    if not last:
        return splice(text, content_end, content_end, lines if closer_has_own_line else f"{lines}\n{outer}")
    if _comma_after(text, last):
        return splice(text, content_end, content_end, f"{lines},")
    return splice(splice(text, content_end, content_end, lines), last.end, last.end, ",")


def remove_entry(text: str, container: Span, entry: Span) -> str:
    comma = _comma_after(text, entry)
    start, end = entry.entry_start, comma or entry.end
    space_start = len(text[:start].rstrip())
    # The line break in front has to stay if it ends a comment and something else shares our line.
    if text.startswith(("\n", "\r"), end) or "\n" not in text[space_start:start]:
        start = space_start
    if start == container.start + 1 and text[end : container.end - 1].isspace() and "\n" in text[start:end]:
        end = container.end - 1
    text = splice(text, start, end)
    index = container.children.index(entry)
    if not comma and index and (before := _comma_after(text, container.children[index - 1])):
        text = splice(text, before - 1, before)
    return text


def _comma_after(text: str, entry: Span) -> int | None:
    found = _UP_TO_COMMA.match(text, entry.end)
    return found.end() if found else None


def indent_at(text: str, position: int) -> str:
    line = text[line_start(text, position) : position]
    return line[: len(line) - len(line.lstrip())]
