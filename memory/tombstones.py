"""Hashes of what was purged, so that no backfill, reset or other machine brings it back."""

import re
from hashlib import blake2b
from math import inf
from pathlib import Path
from typing import Literal

from .files import Stamp, stamp, write_atomic
from .model import Event

Subject = Literal["message", "session", "project", "via"]

_LINE = re.compile(r"^([0-9a-f]{16}) (\d+(?:\.\d+)?|inf)\s*$", re.MULTILINE)


class Tombstones:
    """Each line of the file is a hash, and the time up to which that subject's words are purged."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp: Stamp | None = None
        self._until: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self._until)

    def refresh(self) -> None:
        if (current := stamp(self.path)) != self._stamp:
            self._until, self._stamp = {}, current
            if current:
                self._take(self.path.read_text(encoding="utf-8-sig", errors="replace"))

    def add(self, subjects: dict[tuple[Subject, str], float]) -> None:
        self.merge("".join(f"{_hash(*subject)} {until}\n" for subject, until in subjects.items()))

    def merge(self, text: str) -> None:
        """Take in the lines of another tombstone file. The caller holds the store's lock."""
        self.refresh()
        self._take(text)
        write_atomic(self.path, "".join(f"{key} {until}\n" for key, until in sorted(self._until.items())).encode())

    def cover(self, time: float, **subjects: str | None) -> bool:
        """Was anything said at `time` by one of these subjects purged?"""
        return any(name and self._until.get(_hash(kind, name), -inf) >= time for kind, name in subjects.items())

    def cover_event(self, project: str | None, event: Event) -> bool:
        source = event.source
        # Erasing what the owner wrote must not revive what they threw out. An agent's forgetting is undone.
        if event.act in ("forgotten", "deleted", "pruned") and not event.via.startswith("mcp"):
            return False
        return bool(self) and (
            self.cover(event.time, project=project, via=event.via)
            or self.cover(event.time, via=event.via.partition(":")[0])
            or bool(source and self.cover(event.time, message=source.key, session=source.session, via=source.harness))
        )

    def _take(self, text: str) -> None:
        for key, until in _LINE.findall(text):
            self._until[key] = max(float(until), self._until.get(key, -inf))


def _hash(kind: str, name: str) -> str:
    return blake2b(f"{kind}\0{name}".encode(errors="replace"), digest_size=8).hexdigest()
