"""`state.db`, which holds every kind of Hermes session."""

import sys
from collections.abc import Iterator

import msgspec

from ..base import Batch, Message
from ..repeats import repeat_id
from ..sqlite import Database, Marks, Table, read_database
from ..text import parse_time
from .copies import Ledger, Recent
from .rows import MessageRow, Turn, columns, turn_from, turns_between
from .sessions import Session, looks_shared, stored_session

_MESSAGES = Table("messages", "session_id || ' ' || timestamp")
_LEDGERS_WHILE_READING = 256
_LEDGERS_BETWEEN_READS = 8


class _State(msgspec.Struct):
    marks: Marks = []
    recent: Recent = msgspec.field(default_factory=Recent)


class DatabaseReader:
    """Reads one database. It keeps the ledgers of the latest sessions, so that a poll need not go through them."""

    def __init__(self, user_field: str) -> None:
        self._user_field = user_field
        self._ledgers: dict[str, Ledger] = {}

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        return read_database(source, cursor, _State, self._read_page)

    def _read_page(self, database: Database, state: _State) -> bool:
        select = columns(database, self._user_field)
        sessions: dict[str, list[Turn]] = {}
        for row in _MESSAGES.page(database, state.marks, MessageRow, select):
            if row.session and (turn := turn_from(database, row)):
                sessions.setdefault(row.session, []).append(turn)
        consumed, skipped = database.batch.consumed, database.batch.skipped
        for turns in sessions.values():
            database.batch.messages += self._messages(database, select, turns, state.recent)
        database.batch.consumed, database.batch.skipped = consumed, skipped  # Looking back is not reading.
        database.batch.messages.sort(key=lambda message: message.position)
        more = _MESSAGES.has_more(database, state.marks)
        for session in list(self._ledgers)[: -(_LEDGERS_WHILE_READING if more else _LEDGERS_BETWEEN_READS)]:
            del self._ledgers[session]
        return more

    def _messages(self, database: Database, select: str, turns: list[Turn], recent: Recent) -> Iterator[Message]:
        """The messages among the new turns of one session."""
        session = stored_session(database, turns[0].row.session)
        if session.is_automated:
            database.batch.ignored = True
            return
        if session.shared is None:
            whole = turns_between(database, select, session.id, 0, sys.maxsize)
            session.shared = looks_shared(turn.text for turn in whole if turn.role == "user")
        ledger = self._ledger_before(database, select, session, turns[0].row.id)
        for turn in turns:
            if entry := ledger.enter(turn):
                origin, earlier = entry
                identity = f"{origin}:{repeat_id(turn.digest, recent.numbered(origin, turn, earlier, ledger))}"
                yield _message(database, session, turn, identity)
        ledger.outline = _outline(database, session.id, ledger.last_id)
        self._ledgers[session.id] = ledger

    def _ledger_before(self, database: Database, select: str, session: Session, row_id: int) -> Ledger:
        ledger = self._ledgers.pop(session.id, None)
        if not ledger or ledger.last_id >= row_id or ledger.outline != _outline(database, session.id, ledger.last_id):
            ledger = Ledger(database, select, session)
        for turn in turns_between(database, select, session.id, ledger.last_id, row_id):
            ledger.enter(turn)
        return ledger


def _outline(database: Database, session: str, last_id: int) -> object:
    """Changes when a row up to `last_id` is deleted, archived or undone. An index holds all that it needs."""
    active = database.select_list("messages", "active")
    sql = f"SELECT count(*), total({active}), max(timestamp) FROM messages WHERE session_id = ? AND +id <= ?"
    return list(database.values(sql, session, last_id))


def _message(database: Database, session: Session, turn: Turn, identity: str) -> Message:
    row = turn.row
    time = parse_time(row.timestamp) or parse_time(session.started) or database.path.stat().st_mtime
    message = Message(
        session=session.id,
        id=str(row.id),
        identity=identity,
        role=turn.role,
        text=turn.text,
        time=time,
        position=row.id,
    )
    return session.attributed(message, turn.speaker, from_tool=row.role != turn.role)
