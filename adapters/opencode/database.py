"""`opencode.db`, with the tables of 1.x, of 2.x, or both."""

from collections.abc import Iterator

import msgspec

from ..base import Batch, SourceError
from ..sqlite import Database, Marks, Row, Table, read_database
from ..text import parse_time
from .turns import (
    PART,
    TURN,
    Part,
    Session,
    Times,
    Turn,
    is_abandoned,
    is_whole,
    message_from,
    spoken_role,
    spoken_text,
)

_MAX_HELD = 200
_WORDLESS_SECONDS = 24 * 3600
"""How long a row without text may yet get some, as a reply does after waiting out a rate limit."""


class _Layout(msgspec.Struct, frozen=True):
    messages: Table
    sessions: str
    columns: str


_V1 = _Layout(Table("message", "id"), "session", "id, session_id, NULL, time_updated, CAST(data AS BLOB)")
_V2 = _Layout(
    Table("session_message", "id"),
    "session_v2",
    "id, session_id, type, time_updated, iif(type IN ('user', 'assistant'), CAST(data AS BLOB), NULL)",
)


class _MessageRow(Row):
    id: str
    session: str
    role: str | None
    updated: float
    data: bytes | None


class _Place(msgspec.Struct):
    marks: Marks = []
    held: list[str] = []
    """The ids of rows behind the marks that were still being written."""


class _State(msgspec.Struct):
    v1: _Place = msgspec.field(default_factory=_Place)
    v2: _Place = msgspec.field(default_factory=_Place)


def read_tables(source: str, cursor: bytes | None) -> Iterator[Batch]:
    return read_database(source, cursor, _State, _read_page)


def _read_page(database: Database, state: _State) -> bool:
    tables = database.tables()
    layouts = [(layout, place) for layout, place in ((_V1, state.v1), (_V2, state.v2)) if layout.sessions in tables]
    if not layouts:
        raise SourceError("the database has an unknown schema: no table session or session_v2")
    if "session_part" in tables and database.value(int, "SELECT 1 FROM session_part"):
        database.batch.drift = "the table session_part is in use, so replies may be missing"
    # 1.x is finished first, as its rows are the originals of what 2.x copied.
    return any(_Page(database, layout, place).read() for layout, place in layouts)


class _Page:
    def __init__(self, database: Database, layout: _Layout, place: _Place) -> None:
        self._database = database
        self._layout = layout
        self._place = place
        self._sessions: dict[str, Session] = {}
        self._modified = database.path.stat().st_mtime

    def read(self) -> bool:
        """Look again at what was held, then at the next rows. True if there are more."""
        database, place, table = self._database, self._place, self._layout.messages
        held, place.held = place.held, []
        for message_id in held:
            sql = f"SELECT {self._layout.columns} FROM {table.name} WHERE id = ?"
            for row in database.rows(_MessageRow, sql, message_id):
                self._take(row)
        for row in table.page(database, place.marks, _MessageRow, self._layout.columns):
            if row.id not in held:
                self._take(row)
        return table.has_more(database, place.marks)

    def _take(self, row: _MessageRow) -> None:
        if (turn := self._database.decode(row.data, TURN)) is None:
            return
        turn.role = row.role or turn.role
        if not turn.role:
            self._database.batch.drift = "a message has no `role`"
        session = self._session(row.session)
        if (role := spoken_role(turn, session)) is None:
            return
        if self._layout is _V1:
            turn.content = self._parts(row.id)
        if not is_whole(turn) and self._is_worth_waiting_for(row, turn):
            self._place.held.append(row.id)
        elif row.id and row.session:
            written = parse_time(row.updated) or self._modified
            self._database.batch.messages.append(message_from(row.id, role, turn, session, written))

    def _is_worth_waiting_for(self, row: _MessageRow, turn: Turn) -> bool:
        if len(self._place.held) >= _MAX_HELD:
            return False
        if not spoken_text(turn):  # Only a write can give it text, so it needs no timer.
            return not is_abandoned(self._last_write(row), _WORDLESS_SECONDS)
        is_streaming = not is_abandoned(self._last_write(row))
        self._database.batch.unfinished |= is_streaming
        return is_streaming

    def _session(self, session_id: str) -> Session:
        if session_id not in self._sessions:
            sql = f"SELECT parent_id, directory, time_created FROM {self._layout.sessions} WHERE id = ?"
            rows = self._database.rows(tuple[str | None, str | None, float], sql, session_id)
            parent_id, directory, created = next(rows, (None, None, 0))
            self._sessions[session_id] = Session(session_id, parent_id, directory, Times(created))
        return self._sessions[session_id]

    def _parts(self, message_id: str) -> list[Part]:
        sql = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
        rows = self._database.rows(tuple[bytes | None], sql, message_id)
        return [part for (data,) in rows if (part := self._database.decode(data, PART))]

    def _last_write(self, row: _MessageRow) -> float:
        sql = "SELECT max(time_updated) FROM part WHERE message_id = ?"
        newest_part = self._database.value(int, sql, row.id) if self._layout is _V1 else None
        return max(parse_time(row.updated), parse_time(newest_part))
