"""Keeps the history index up with the journal. The index is disposable: any doubt about it means a rebuild."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..memory.lock import LockBusy, locked
from ..memory.search.history import Entry, Filter, HistoryIndex, IndexDamaged
from .home import Home
from .journal import Journal

_NEW_MESSAGES = """
    SELECT m.seq, m.session, m.place, s.harness, m.role, m.sender, m.time, m.text
    FROM messages m CROSS JOIN sessions s ON s.id = m.session WHERE m.seq > ? ORDER BY m.seq"""
_PROGRESS = "SELECT value, (SELECT coalesce(max(seq), 0) FROM messages) FROM marks WHERE name = 'epoch'"


class Indexer:
    def __init__(self, home: Home, journal: Journal) -> None:
        self._home = home
        self._journal = journal
        self._current: tuple[str, HistoryIndex] | None = None

    def is_behind(self) -> bool:
        index, last_seq = self._progress()
        return index.position() != last_seq

    def catch_up(self) -> None:
        """The caller holds the pipeline lock."""
        index, last_seq = self._progress()
        if self._current:
            for folder in self._home.history_index.glob("*"):
                if folder.name != self._current[0]:
                    shutil.rmtree(folder)
        if index.position() > last_seq:
            index.clear()
        if (position := index.position()) < last_seq:
            try:
                self._add(index, position)
            except IndexDamaged:
                index.clear()
                self._add(index, 0)
            # Read it now: opening the index touches its files, which an idle daemon should not do a minute later.
            index.position()

    def follow(self, rounds: Iterable[None]) -> None:
        """At each round index what has arrived, and commit at the end. The caller holds the pipeline lock."""
        self.catch_up()
        index, _ = self._progress()
        self._add(index, index.position(), rounds)

    def search(self, query: str, limit: int, filter: Filter) -> list[tuple[int, float]]:
        """Journal rows, best first. While another process is indexing, it searches what is there so far."""
        index, last_seq = self._progress()
        if index.position() != last_seq:
            self._repair(index, damaged=False)
        try:
            return index.search(query, limit, filter) if last_seq else []
        except IndexDamaged:
            self._repair(index, damaged=True)
            return index.search(query, limit, filter)

    def _repair(self, index: HistoryIndex, *, damaged: bool) -> None:
        with suppress(LockBusy), locked(self._home.pipeline_lock, 0):
            if damaged:
                index.clear()
            self.catch_up()

    def _progress(self) -> tuple[HistoryIndex, int]:
        with self._journal.reading() as db:
            epoch, last_seq = db.execute(_PROGRESS).fetchone()
        if not self._current or self._current[0] != epoch:
            self._current = epoch, HistoryIndex(self._home.history_index / epoch)
        return self._current[1], last_seq

    def _add(self, index: HistoryIndex, position: int, rounds: Iterable[None] = (None,)) -> None:
        with self._journal.reading() as db:
            index.add(_entries(db, position, rounds))


def _entries(db: sqlite3.Connection, position: int, rounds: Iterable[None]) -> Iterator[Entry]:
    earlier = "SELECT count(*) FROM messages WHERE session = ? AND seq <= ?"
    turns: dict[int, int] = {}
    done = position
    for _ in rounds:
        for seq, session, *rest in db.execute(_NEW_MESSAGES, (done,)):
            if session not in turns:
                turns[session] = db.execute(earlier, (session, position)).fetchone()[0] if position else 0
            yield Entry(seq, session, turns[session], *rest)
            turns[session] += 1
            done = seq
