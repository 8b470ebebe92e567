"""How commands print. Stored text goes through `printable`, so that it cannot drive the terminal."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ...daemon.views import MemoryView, MessageView

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]

NOTHING_ENABLED = "No harness is enabled, so nothing is read. Run `lored init` to choose some."

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def say(text: str = "", colour: str | None = None, *, dim: bool = False) -> None:
    typer.secho(printable(text), fg=colour, dim=dim or None)


def say_json(value: object) -> None:
    typer.echo(json.dumps(value, ensure_ascii=False))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are set right, the rest left."""
    table = [header, *rows]
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for cell in table[-1]]
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    lines = [layout.format(*row).rstrip() for row in cells]
    say(lines[0], dim=True)
    if len(lines) > 1:
        say("\n".join(lines[1:]))


def ask(question: str, *, default: bool) -> bool | None:
    """None if nobody is there to answer."""
    try:
        return typer.confirm(question, default=default, err=True)
    except typer.Abort:
        typer.echo(err=True)
        return None


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def ago(time: str | None) -> str:
    if time is None:
        return "never"
    seconds = (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds()
    for unit, size in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return "just now"


def local_time(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M")


def highlighted(text: str, ranges: Iterable[Sequence[int]]) -> str:
    """`text` on one line, with the ranges in bold."""
    text, pieces, done = printable(text).replace("\n", " "), list[str](), 0
    for start, end in ranges:
        pieces += text[done:start], typer.style(text[start:end], fg="yellow", bold=True)
        done = end
    return "".join([*pieces, text[done:]])


def scope_of(project: str | None) -> str:
    return project or "global"


def memory_line(memory: "MemoryView", text: str | None = None) -> str:
    """`text` is the memory's text, already made printable."""
    notes = [] if memory["state"] == "active" else [memory["state"]]
    notes += filter(None, (memory["reason"], "by an agent" if memory["by_agent"] else None))
    remark = f"  ({', '.join(notes)})" if notes else ""
    return f"{memory['id']}  [{printable(memory['kind'])}] {text or printable(memory['text'])}{remark}"


def speaker_line(message: "MessageView") -> str:
    return f"{local_time(message['time'])}  {message['sender'] or message['role']}"
