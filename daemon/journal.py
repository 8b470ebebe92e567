"""The journal's file: opening it, its version, and setting it aside when it is damaged."""

import os
import sqlite3
import time
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..memory.errors import LoredError
from ..memory.files import write_atomic
from ..memory.lock import locked

VERSION = 1
BUSY_SECONDS = 60
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class JournalDamaged(LoredError):
    """The journal was set aside, and the next request starts a new one."""


class Journal:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self._read_only = read_only
        self._idle: list[tuple[int, sqlite3.Connection]] = []

    @contextmanager
    def reading(self) -> Generator[sqlite3.Connection]:
        """A connection for this thread alone. With no journal yet, it shows an empty one and creates nothing."""
        with self.guarded():
            inode = self._inode()
            connection = self._reuse(inode) or (self._connect_to_read() if inode else _empty_journal())
            try:
                yield connection
            except BaseException:
                connection.close()
                raise
            self._idle.append((inode, connection))

    @contextmanager
    def writing(self) -> Generator[sqlite3.Connection]:
        """One transaction."""
        with self.guarded(), closing(self.connect()) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def guarded(self) -> Generator[None]:
        """Turn SQLite's errors into ones that name the journal."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _is_damage(error) and not self._read_only:
                kept = self._set_aside()
                raise JournalDamaged(f"the journal was damaged and is kept as {kept}; run `lored backfill`") from error
            raise LoredError(f"cannot use the journal {self.path}: {error}") from error

    def connect(self) -> sqlite3.Connection:
        if self._read_only:
            # Even a read-only connection makes side files, unless it may assume that nobody writes.
            mode = "mode=ro" if os.path.exists(f"{self.path}-wal") else "immutable=1"
            return self._open(mode)
        try:
            return self._connect()
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            self._set_aside()
            return self._connect()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    def set_aside_copies(self) -> list[Path]:
        return sorted(self.path.parent.glob(f"{self.path.name}.damaged-*[0-9]"))

    def scrub(self) -> None:
        """Leave no byte of deleted or rewritten rows in the file or its log."""
        with self.guarded(), closing(self.connect()) as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LoredError("the journal is still being read by another command; run this again to finish")

    def _connect_to_read(self) -> sqlite3.Connection:
        connection = self.connect()
        # It is kept for months, and the system caches the file anyway.
        connection.execute("PRAGMA cache_size=-256")
        return connection

    def _connect(self) -> sqlite3.Connection:
        if not self._inode():
            self._create()
        connection = self._open("mode=rw")
        try:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise LoredError(f"{self.path} has version {version}, from a newer lored; upgrade this one")
            if version == 0:
                raise _damage("it is empty or not a journal")
            # FULL, because the index and the Markdown must never be ahead of the journal after a power cut.
            connection.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA journal_size_limit=4194304")
        except BaseException:
            connection.close()
            raise
        return connection

    def _create(self) -> None:
        with locked(self.path.with_suffix(".lock"), BUSY_SECONDS):
            if not self._inode():
                for suffix in ("-wal", "-shm"):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                with closing(_empty_journal()) as empty:
                    image = bytearray(empty.serialize())
                # These two header bytes mean WAL mode. Writing the file whole leaves no half-made journal.
                image[18:20] = b"\2\2"
                write_atomic(self.path, bytes(image))

    def _set_aside(self) -> Path:
        kept = Path(f"{self.path}.damaged-{time.time_ns()}")
        with locked(self.path.with_suffix(".lock"), BUSY_SECONDS):
            if self._inode() and not self._is_sound():
                for suffix in ("-wal", ""):
                    if os.path.exists(f"{self.path}{suffix}"):
                        os.rename(f"{self.path}{suffix}", f"{kept}{suffix}")
        return next(reversed(self.set_aside_copies()), kept)

    def _is_sound(self) -> bool:
        """Another process may have replaced the damaged journal already."""
        try:
            with closing(self._open("mode=ro")) as connection:
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                return version > 0 and connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        except sqlite3.DatabaseError as error:
            return not _is_damage(error)

    def _open(self, mode: str) -> sqlite3.Connection:
        return _open(f"{self.path.as_uri()}?{mode}")

    def _inode(self) -> int:
        try:
            return os.stat(self.path).st_ino
        except FileNotFoundError:
            return 0

    def _reuse(self, inode: int) -> sqlite3.Connection | None:
        try:
            while True:
                opened_on, connection = self._idle.pop()
                if opened_on == inode:
                    return connection
                connection.close()
        except IndexError:
            return None


def mark(connection: sqlite3.Connection, name: str) -> Any:
    row = connection.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return row and row[0]


def start_new_epoch(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE marks SET value = lower(hex(randomblob(6))) WHERE name = 'epoch'")


def _open(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _empty_journal() -> sqlite3.Connection:
    connection = _open(":memory:")
    connection.executescript(f"{Path(__file__).with_name('schema.sql').read_text()}PRAGMA user_version={VERSION};")
    return connection


def _damage(reason: str) -> sqlite3.DatabaseError:
    error = sqlite3.DatabaseError(reason)
    error.sqlite_errorcode = sqlite3.SQLITE_NOTADB
    return error


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE
