"""The shared reader of other programs' SQLite databases: read-only, a page at a time, no connection kept."""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from .base import Batch, SourceError
from .jsonl import BATCH_BYTES, BATCH_MESSAGES
from .records import RecordDecoder
from .text import cleaned, text_digest

_BUSY_SECONDS = 0.5
_COMMIT_SECONDS = 2
_MARK_DISTANCES = (0, *(4**power for power in range(11)))

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)
Marks = list[tuple[int, str]]
"""A place in a table: the rowid and a digest of the last row read, then of ever older ones."""


class Row(msgspec.Struct, array_like=True, gc=False):
    """The columns of a query, in order. Select JSON as `CAST(… AS BLOB)` into a `bytes` field."""


class _Disturbed(Exception):
    """The owner opened the database while we read it without locks."""


def _version(path: str) -> tuple[int, ...]:
    """Empty if there is no such file. The change time is left out: SQLite run as root resets the owner of a log."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _versions(real_path: str) -> tuple[tuple[int, ...], ...]:
    return tuple(_version(real_path + suffix) for suffix in ("", "-wal", "-journal"))


def database_stamp(source: str) -> int:
    """Changes with every commit, which may touch only the write-ahead log, and once more shortly after."""
    versions = _versions(os.path.realpath(source, strict=True))
    # A commit becomes visible only after its last write is synced, so a read straight after that write can miss it.
    fresh = any(0 <= time.time() - version[-1] / 1e9 < _COMMIT_SECONDS for version in versions if version)
    return hash((versions, fresh))


class Database:
    """One consistent view of a database, for the length of a `with` block."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.batch = Batch(messages=[], cursor=b"")
        """What this view has yielded, skipped and held back."""
        self._real_path = os.path.realpath(path)

    def __enter__(self) -> "Database":
        if not stat.S_ISREG(os.stat(self._real_path).st_mode):
            raise SourceError("not a regular file")
        self._opened = _versions(self._real_path)
        # Even `mode=ro` creates side files and leaves them. Where there are none the owner has closed the database,
        # so it is read as a plain file, and `__exit__` checks that it stayed closed.
        self._unlocked = not any(self._opened[1:])
        uri = f"{Path(self._real_path).as_uri()}?mode=ro&immutable={self._unlocked:d}"
        try:
            self._connection = sqlite3.connect(uri, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
        except sqlite3.Error as error:
            raise _explained(error) from error
        self._connection.text_factory = _lenient_text
        self._connection.execute("BEGIN")
        self._queries: set[sqlite3.Cursor] = set()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        for query in self._queries:  # One that is half read would keep its lock past the connection's end.
            query.close()
        self._connection.close()
        if self._unlocked and _versions(self._real_path) != self._opened:
            raise _Disturbed
        if isinstance(error, sqlite3.Error):
            raise _explained(error) from error

    def values(self, sql: str, *parameters: object) -> Iterator[tuple[object, ...]]:
        query = self._connection.execute(sql, parameters)
        self._queries.add(query)
        while row := query.fetchone():
            yield row
        self._queries.remove(query)

    def rows(self, shape: type[T], sql: str, *parameters: object) -> Iterator[T]:
        """The rows that fit `shape`. Others are counted as skipped."""
        for values in self.values(sql, *parameters):
            if (row := self.convert(values, shape)) is not None:
                yield row

    def value(self, shape: type[T], sql: str, *parameters: object) -> T | None:
        """The first column of the first row, if there is one and it is a `shape`."""
        row = self._connection.execute(sql, parameters).fetchone()
        return row[0] if row and isinstance(row[0], shape) else None

    def convert(self, values: tuple[object, ...], shape: type[T]) -> T | None:
        try:
            return msgspec.convert(values, shape)
        except msgspec.ValidationError:
            self.batch.skipped += 1
            return None

    def decode(self, data: bytes | str | None, decoder: RecordDecoder[T]) -> T | None:
        """A JSON value as a record. A broken one is counted as skipped."""
        if data is None:
            return None
        self.batch.consumed += len(data)
        try:
            return decoder.decode(data)
        except ValueError:
            self.batch.skipped += 1
            return None

    def tables(self) -> set[str]:
        return {str(name) for (name,) in self.values("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def columns(self, table: str) -> set[str]:
        return {str(name) for (name,) in self.values("SELECT name FROM pragma_table_info(?)", table)}

    def select_list(self, table: str, *names: str) -> str:
        """`names` for a SELECT, with NULL for each column that this version of `table` lacks."""
        present = self.columns(table)
        return ", ".join('"{}"'.format(name.replace('"', '""')) if name in present else "NULL" for name in names)

    @property
    def page_is_full(self) -> bool:
        return self.batch.consumed >= BATCH_BYTES


def _lenient_text(data: bytes) -> str:
    return data.decode(errors="replace")


def _explained(error: sqlite3.Error) -> SourceError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return SourceError("the database is busy")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return SourceError(f"the database is damaged: {error}")
    if name == "SQLITE_ERROR":
        return SourceError(f"the database has an unknown schema: {error}")
    return SourceError(f"the database cannot be read: {error}")


def look_up(path: str | Path, question: Callable[[Database], T]) -> T | None:
    """Ask a database that we can do without. None if it is missing or cannot be read now."""
    try:
        with Database(path) as database:
            return question(database)
    except _Disturbed:
        return look_up(path, question)
    except (OSError, SourceError):
        return None


class Table(msgspec.Struct, frozen=True):
    """Follows the rows added to a table by rowid, which needs no index.

    Rowids are reused and VACUUM renumbers them, so a place counts only while the same row is still there.
    """

    name: str
    key: str
    """An SQL expression that tells a row from any other that could take its rowid."""

    def marks_at(self, database: Database, rowid: int) -> Marks:
        sql = f"SELECT rowid, {self.key} FROM {self.name} WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1"
        rows = (row for back in _MARK_DISTANCES for row in database.rows(tuple[int, object], sql, rowid - back))
        return list({found: text_digest(str(key)) for found, key in rows}.items())

    def resume(self, database: Database, marks: Marks) -> int:
        """The rowid of the newest mark that still holds, else 0. Every row up to it has been read."""
        for rowid, digest in marks:
            key = database.value(object, f"SELECT {self.key} FROM {self.name} WHERE rowid = ?", rowid)
            if text_digest(str(key)) == digest:
                return rowid
        if marks:
            database.batch.restarted = "rows were replaced or renumbered"
        return 0

    def page(self, database: Database, marks: Marks, shape: type[T], columns: str) -> Iterator[T]:
        """The next rows after `marks`, which move past them once the page is used up."""
        last = self.resume(database, marks)
        sql = f"SELECT rowid, {columns} FROM {self.name} WHERE rowid > ? ORDER BY rowid LIMIT {BATCH_MESSAGES}"
        for values in database.values(sql, last):
            last = msgspec.convert(values[0], int)
            if (row := database.convert(values[1:], shape)) is not None:
                yield row
            if database.page_is_full:
                break
        marks[:] = self.marks_at(database, last)

    def has_more(self, database: Database, marks: Marks) -> bool:
        return bool(database.value(int, f"SELECT 1 FROM {self.name} WHERE rowid > ?", marks[0][0] if marks else 0))


def read_database(
    source: str, cursor: bytes | None, shape: type[S], read_page: Callable[[Database, S], bool]
) -> Iterator[Batch]:
    """Yield a cleaned batch for each call of `read_page`, which gets a view of its own.

    It fills `database.batch`, keeps its place in a `shape`, which becomes the cursor, and says whether there is more.
    """
    more = True
    while more:
        database = Database(source)
        try:
            state = msgspec.json.decode(cursor or b"{}", type=shape)
        except ValueError:
            state, database.batch.restarted = shape(), "unreadable cursor"
        try:
            with database:
                # A database without tables is still being created.
                more = bool(database.tables()) and read_page(database, state)
        except _Disturbed:
            continue
        database.batch.cursor = cursor = msgspec.json.encode(state)
        yield cleaned(database.batch)
