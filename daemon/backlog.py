"""Which of a harness's sources have changed since they were read."""

import os
import sys
import time
from collections.abc import Iterable
from heapq import nlargest

from ..adapters.base import Adapter
from ..adapters.discovery import Discovery, Rota
from .delivery import Lane, Progress
from .journal import Journal

WATCHED_SOURCES = 100
RETRY_SECONDS = 30


class Backlog:
    def __init__(self, adapter: Adapter, journal: Journal, lane: Lane) -> None:
        self.adapter = adapter
        self.lane: Lane = lane
        self.discovery = Discovery(adapter)
        self.changed: dict[str, int | None] = {}
        """The sources to read, each with its present stamp."""
        self.has_scanned = False
        self.from_start = False
        """Ignore the saved cursors."""
        self._journal = journal
        self._rota = Rota(WATCHED_SOURCES)
        self._read_at: dict[str, int | None] | None = None
        self._knows_latest = False
        self._retry_at: dict[str, tuple[float, float, int | None]] = {}

    def forget_progress(self) -> None:
        """Ask the journal again at the next scan: another process has moved the cursors, or a write failed."""
        self._read_at = None

    def scan(self, share: float = 1) -> None:
        """Check the active sources and `share` of the others."""
        sources = self.discovery.sources
        if self._read_at is None:
            self._read_at, self._knows_latest, share = {} if self.from_start else self._saved_stamps(), False, 1
        elif not self._knows_latest:
            self._knows_latest = True
            for source in reversed(nlargest(WATCHED_SOURCES, sources, key=lambda source: _status(source)[0])):
                self._rota.activate(source)
        appeared = self.discovery.scan(share)
        changed: dict[str, int | None] = {}
        for source in self._rota.due(sources, share) | appeared | (self.changed.keys() & sources.keys()):
            try:
                stamp = self.adapter.stamp(source)
            except FileNotFoundError:
                continue
            except OSError:
                stamp = None  # Reading it will name the fault.
            if stamp is None or stamp != self._read_at.get(source):
                changed[source] = stamp
        self.changed, self.has_scanned = changed, True

    def to_read(self) -> list[str]:
        """Preferred stores before others, and originals before their copies. A failing source waits its turn."""
        ready = [source for source in sorted(self.changed) if not self._is_backing_off(source)]
        return self.adapter.in_reading_order(sorted(ready, key=self.discovery.sources.__getitem__))

    def note(self, source: str, progress: Progress) -> None:
        """Record a finished reading."""
        if self._read_at is not None:
            self._read_at[source] = progress.stamp
        self._rota.activate(source)
        _, delay, _ = self._retry_at.pop(source, (0, 0.5, None))
        if progress.error:
            delay = min(delay * 2, RETRY_SECONDS)
            self._retry_at[source] = time.monotonic() + delay, delay, self.changed.get(source)
        elif progress.stamp is not None:
            self.changed.pop(source, None)

    def saved(self, source: str) -> Progress:
        # A source that a backfill has read needs no second reading in the watch lane.
        query = f"""SELECT {", ".join(Progress._fields)} FROM cursors
            WHERE harness = ? AND lane IN ('all', ?) AND source = ? ORDER BY lane DESC LIMIT 1"""
        with self._journal.reading() as db:
            row = db.execute(query, (self.adapter.name, self.lane, os.fsencode(source))).fetchone()
        return Progress._make(row) if row and not self.from_start else Progress()

    def unread_bytes(self, sources: Iterable[str]) -> int:
        """An estimate: a source that shrank counts whole."""
        sizes = ((size_of(source), self.saved(source).size) for source in sources)
        return sum(now - read if now >= read else now for now, read in sizes)

    def _is_backing_off(self, source: str) -> bool:
        until, _, stamp = self._retry_at.get(source, (0, 0, None))
        return time.monotonic() < until and stamp == self.changed[source]

    def _saved_stamps(self) -> dict[str, int | None]:
        query = "SELECT source, stamp FROM cursors WHERE harness = ? AND lane IN ('all', ?) ORDER BY lane"
        with self._journal.reading() as db:
            return {
                sys.intern(os.fsdecode(source)): stamp
                for source, stamp in db.execute(query, (self.adapter.name, self.lane))
            }


def size_of(source: str) -> int:
    return _status(source)[1]


def _status(source: str) -> tuple[float, int]:
    try:
        status = os.stat(source)
    except OSError:
        return 0, 0
    return status.st_mtime, status.st_size
