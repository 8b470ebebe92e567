"""`agent/openclaw-agent.sqlite`, which holds a row for each event."""

from collections.abc import Iterator

import msgspec

from ..base import BATCH_MESSAGES, Batch, SourceError
from ..lines import MAX_LINE_BYTES
from ..sqlite import Database, Marks, Row, Table, read_database
from ..text import parse_time
from .events import Conversation, Event, event_decoder, is_automated_key

_EVENTS = Table("transcript_events", "session_id || ' ' || seq || ' ' || created_at")
_KNOWN_VERSION = 23


class _EventRow(Row):
    session: str
    seq: int
    created: float | None
    json: bytes | None
    compressed: bytes | None


class _State(msgspec.Struct):
    marks: Marks = []
    rewritten_at: float | None = None
    """The time of the latest rewrite that we know of."""
    rereads: dict[str, int] = {}
    """Sessions that were rewritten behind the marks, each with the next `seq` to read."""


def read_events(source: str, cursor: bytes | None, user_field: str) -> Iterator[Batch]:
    def read_page(database: Database, state: _State) -> bool:
        tables = database.tables()
        if _EVENTS.name in tables:
            return _Page(database, user_field).read(state)
        if (database.value(int, "PRAGMA user_version") or 0) >= _KNOWN_VERSION:
            raise SourceError(f"the database has an unknown schema: no table {_EVENTS.name}")
        database.batch.ignored = True  # An older release, which keeps other state here.
        return False

    return read_database(source, cursor, _State, read_page)


class _Page:
    def __init__(self, database: Database, user_field: str) -> None:
        self._database = database
        self._decoder = event_decoder(user_field)
        compressed = database.select_list(_EVENTS.name, "event_zstd")
        self._columns = f"session_id, seq, created_at, CAST(event_json AS BLOB), {compressed}"
        self._window_columns = database.select_list("session_windows", "session_key", "channel", "spawned_by")
        self._conversations: dict[str, Conversation | None] = {}
        self._modified = database.path.stat().st_mtime

    def read(self, state: _State) -> bool:
        self._note_rewrites(state)
        if state.rereads:
            self._reread(state.rereads)
            return True
        for row in _EVENTS.page(self._database, state.marks, _EventRow, self._columns):
            self._take(row)
        return _EVENTS.has_more(self._database, state.marks)

    def _note_rewrites(self, state: _State) -> None:
        """A rewrite can change rows in place, and starts a new generation of its session."""
        if not self._database.columns("transcript_rewrite_watermarks"):
            return
        sql = "SELECT session_id, updated_at FROM transcript_rewrite_watermarks WHERE updated_at > ?"
        rewrites = dict(self._database.rows(tuple[str, float], sql, state.rewritten_at or 0))
        state.rewritten_at = max(rewrites.values(), default=state.rewritten_at)
        if state.marks:
            state.rereads |= dict.fromkeys(rewrites, 0)

    def _reread(self, rereads: dict[str, int]) -> None:
        session = next(iter(rereads))
        start = rereads.pop(session)
        for number, row in enumerate(self._rows_of(session, "seq >= ? ORDER BY seq", start)):
            if number == BATCH_MESSAGES or self._database.batch.is_full:
                rereads[session] = row.seq
                return
            self._take(row)

    def _rows_of(self, session: str, condition: str, seq: int) -> Iterator[_EventRow]:
        sql = f"SELECT {self._columns} FROM {_EVENTS.name} WHERE session_id = ? AND {condition}"
        return self._database.rows(_EventRow, sql, session, seq)

    def _take(self, row: _EventRow) -> None:
        if row.session not in self._conversations:
            self._conversations[row.session] = self._conversation_before(row)
        batch = self._database.batch
        if (conversation := self._conversations[row.session]) and (event := self._event(row)):
            batch.drift = event.drift or batch.drift
            for message in conversation.take(event, max(row.seq, 0)):
                message.time = message.time or parse_time(row.created) or self._modified
                batch.messages.append(message)
        batch.ignored |= conversation is None or conversation.muted  # Weeks of heartbeats are no drift.

    def _conversation_before(self, row: _EventRow) -> Conversation | None:
        """Catch up on a session from its header and its last prompt. None if no person takes part in it."""
        sql = f"SELECT {self._window_columns} FROM session_windows WHERE session_id = ?"
        windows = self._database.rows(tuple[str | None, str | None, object], sql, row.session)
        unknown = None, None, None
        key, channel, spawned_by = next(windows, unknown) if self._database.columns("session_windows") else unknown
        if spawned_by or is_automated_key(key or "") or not row.session:
            return None
        conversation, batch = Conversation(row.session, channel), self._database.batch
        counted = batch.consumed, batch.skipped
        for header in filter(None, map(self._event, self._rows_of(row.session, "seq = ?", 0))):
            conversation.take(header, 0)
        for event in filter(None, map(self._event, self._rows_of(row.session, "seq < ? ORDER BY seq DESC", row.seq))):
            if event.message and event.message.role == "user":
                conversation.take(event, 0)
                break
        batch.consumed, batch.skipped = counted
        return conversation

    def _event(self, row: _EventRow) -> Event | None:
        return self._database.decode(row.json or _decompressed(row.compressed or b""), self._decoder)


def _decompressed(frame: bytes) -> bytes:
    """Empty, which is no JSON, if the frame is damaged."""
    import zstandard  # Everyone would pay for the import, and only OpenClaw's long events need it here.

    try:
        with zstandard.ZstdDecompressor().stream_reader(frame) as stream:
            return stream.read(MAX_LINE_BYTES)
    except zstandard.ZstdError:
        return b""
