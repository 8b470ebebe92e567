"""The shared reader of other programs' SQLite databases: read-only, a page at a time, no connection kept."""

import contextlib
import os
import sqlite3
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from .base import BATCH_MESSAGES, Batch, SourceError
from .records import RecordDecoder
from .stamps import file_versions
from .text import cleaned, text_digest

_BUSY_SECONDS = 0.5
_ATTEMPTS = 3
_MARK_DISTANCES = (0, *(4**power for power in range(11)))

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)
Marks = list[tuple[int, str]]
"""A place in a table: the rowid and a digest of the last row read, then of ever older ones."""


class Row(msgspec.Struct, array_like=True, gc=False):
    """The columns of a query, in order. Select JSON as `CAST(… AS BLOB)` into a `bytes` field."""


class _Disturbed(SourceError):
    """The owner opened the database while we read it without locks."""


class Database:
    """One consistent view of a database, for the length of a `with` block."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.batch = Batch(messages=[], cursor=b"")
        """What this view has yielded, skipped and held back."""
        self._real_path = os.path.realpath(path)
        self._columns: dict[str, set[str]] = {}

    def __enter__(self) -> "Database":
        if not stat.S_ISREG(os.stat(self._real_path).st_mode):
            raise SourceError("not a regular file")
        self._opened = file_versions(self._real_path)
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
        if self._unlocked and file_versions(self._real_path) != self._opened:
            raise _Disturbed("the database is busy")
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
        """Empty if there is no such table."""
        if table not in self._columns:
            names = self.values("SELECT name FROM pragma_table_info(?)", table)
            self._columns[table] = {str(name) for (name,) in names}
        return self._columns[table]

    def select_list(self, table: str, *names: str) -> str:
        """`names` for a SELECT, with NULL for each column that this version of `table` lacks."""
        present = self.columns(table)
        return ", ".join('"{}"'.format(name.replace('"', '""')) if name in present else "NULL" for name in names)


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


def _ask(path: str | Path, question: Callable[[Database], T]) -> T:
    for _ in range(_ATTEMPTS - 1):
        with contextlib.suppress(_Disturbed), Database(path) as database:
            return question(database)
    with Database(path) as database:
        return question(database)


def look_up(path: str | Path, question: Callable[[Database], T]) -> T | None:
    """Ask a database that we can do without. None if it is missing or cannot be read now."""
    try:
        return _ask(path, question)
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
            if database.batch.is_full:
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

    def next_batch(database: Database) -> tuple[Batch, bool]:
        try:
            state = msgspec.json.decode(cursor or b"{}", type=shape)
        except ValueError:
            state, database.batch.restarted = shape(), "unreadable cursor"
        # A database without tables is still being created.
        has_more = bool(database.tables()) and read_page(database, state)
        database.batch.cursor = msgspec.json.encode(state)
        return database.batch, has_more

    more = True
    while more:
        batch, more = _ask(source, next_batch)
        cursor = batch.cursor
        yield cleaned(batch)
