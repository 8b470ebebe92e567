"""Injections and reads, gathered outside the memory folder so that a prompt neither takes the lock nor dirties git."""

import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from .files import append_private


class Tally(NamedTuple):
    injected: Counter[str]
    last: dict[str, float]
    since: float | None
    """When the oldest activity in it happened."""


class ActivityLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def note(self, what: Literal["injected", "read"], ids: Iterable[str]) -> None:
        append_private(self._path, "".join(f"{time.time():.0f} {what} {id}\n" for id in ids))

    def tally(self) -> Tally:
        injected, last = Counter[str](), dict[str, float]()
        since = None
        for line in self._path.read_text(errors="replace").split("\n") if self._path.exists() else ():
            match line.split():
                case [when, what, id] if when.isdecimal():
                    injected[id] += what == "injected"
                    last[id] = float(when)
                    since = since or last[id]
                case _:
                    pass
        return Tally(injected, last, since)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
