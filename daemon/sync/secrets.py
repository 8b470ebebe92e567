"""Only redacted text leaves the machine. A secret that a person typed stays in their file, so sync stops at it."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from ...memory.errors import LoredError
from ...memory.merge.copies import META, TOMBSTONES, Files
from ...memory.model import Statement
from ...memory.privacy import find_secret, redact

MOST_NAMED = 5

_ID_COMMENT = re.compile(r" <!-- [a-z2-7]{8} -->(?=\r?$)", re.MULTILINE)


def refuse_secrets(files: Files, passed: list[Files], remedy: str) -> None:
    """Raise if `files` hold a secret on a line that none of the `passed` versions has."""
    found = [
        finding
        for path, data in sorted(files.items())
        if path != TOMBSTONES and all(each.get(path) != data for each in passed)
        for finding in (_in_metadata if path == META else _in_text)(
            path, data, [each.get(path, b"") for each in passed]
        )
    ]
    if found:
        more = f" and {len(found) - MOST_NAMED:,} more" if len(found) > MOST_NAMED else ""
        raise LoredError(f"not synced: {', '.join(found[:MOST_NAMED])}{more}; {remedy}")


def _in_metadata(path: str, data: bytes, passed: list[bytes]) -> Iterator[str]:
    """Its texts were redacted, but by the rules of their day, and the name of a project is as a person typed it."""
    known = {line.rstrip(b",") for each in passed for line in each.splitlines()}
    for line in (line.rstrip(b",") for line in data.splitlines()):
        if line not in known:
            with suppress(ValueError):
                statement = msgspec.json.decode(line, type=Statement)
                if kind := find_secret(statement.text):
                    yield f"memory {statement.id} holds {kind} (`lored reprocess` erases it)"
                elif kind := find_secret(statement.project or ""):
                    yield f"the project of memory {statement.id} holds {kind} (`lored forget --project` erases it)"


def _in_text(path: str, data: bytes, passed: list[bytes]) -> Iterator[str]:
    # The whole text is redacted, since a key or a private span may take several lines.
    text = _text(data)
    if (clean := redact(text)) == text:
        return
    harmless = set(clean.split("\n"))
    known = {line for each in passed for line in _text(each).split("\n")}
    lines = text.split("\n")
    previous = -1
    for number, line in enumerate(lines):
        if line not in harmless and line not in known and line.strip():
            if number > previous + 1 or previous < 0 or find_secret(line):
                kind = find_secret("\n".join(lines[number : number + 100])) or "a secret"
                yield f"{redact(path)} line {number + 1} holds {kind}"
            previous = number


def _text(data: bytes) -> str:
    """Dropping NULs makes ASCII legible in UTF-16 too."""
    return _ID_COMMENT.sub("", data.replace(b"\0", b"").decode(errors="replace"))
