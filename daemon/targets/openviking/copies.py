"""The journal's record of each session's copy on one server: what is in doubt, and what is owed."""

import json
import time
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from ...journal import Journal, mark
from ..outbox import Outbox, Outgoing, Session

_ADD = """INSERT OR IGNORE INTO copies (session, target, name, commit_owed)
    SELECT id, ?, ?, ? FROM sessions WHERE harness = ? AND name = ?"""
_THIS_COPY = "target = :target AND name = :name"
_SEND_AGAIN = "UPDATE outbox SET state = 'waiting' WHERE target = :target"


class Copy(NamedTuple):
    name: str
    horizon: float | None
    archives: int
    sent_at: float
    commit_owed: bool
    reset_owed: bool


class Copies:
    def __init__(self, journal: Journal, outbox: Outbox) -> None:
        self._journal = journal
        self._outbox = outbox

    def get(self, session: Session) -> Copy | None:
        """None if it has no record yet, or was purged."""
        query = f"SELECT {', '.join(Copy._fields)} FROM copies WHERE session = ? AND target = ?"
        with self._journal.reading() as db:
            row = db.execute(query, (session.id, self._outbox.id)).fetchone()
        return row and Copy._make(row)

    def add(self, entries: Sequence[tuple[Session, str, bool]]) -> None:
        """Give the sessions that lack one a record, with their name on the server and whether a commit is owed."""
        with self._journal.writing() as db:
            for session, name, commit_owed in entries:
                # Ids that differ only outside the server's alphabet would share a session there.
                for choice in name, f"{name}-{blake2b(session.name.encode(), digest_size=4).hexdigest()}":
                    db.execute(_ADD, (self._outbox.id, choice, commit_owed, session.harness, session.name))

    def owing(self) -> list[Session]:
        """The selected sessions that are owed a commit or a reset."""
        query = """SELECT s.id, s.harness, s.name FROM copies c CROSS JOIN sessions s ON s.id = c.session
            WHERE c.target = ? AND (c.commit_owed OR c.reset_owed) AND s.last_time >= ?
                AND s.harness IN (SELECT value FROM json_each(?))"""
        harnesses, active_since = self._outbox.selection
        with self._journal.reading() as db:
            return list(map(Session._make, db.execute(query, (self._outbox.id, active_since, json.dumps(harnesses)))))

    def owe_reset(self, sessions: Sequence[Session]) -> None:
        rows = [(session.id, self._outbox.id) for session in sessions]
        with self._journal.writing() as db:
            db.executemany("UPDATE copies SET reset_owed = true WHERE session = ? AND target = ?", rows)

    def note(self, copy: Copy, sent: Sequence[Outgoing] = (), /, **columns: float) -> None:
        """Mark messages as sent and change the record, both or neither."""
        changes = ", ".join(f"{column} = :{column}" for column in columns)
        with self._journal.writing() as db:
            self._outbox.move(db, sent, "sent")
            db.execute(f"UPDATE copies SET {changes} WHERE {_THIS_COPY}", self._naming(copy) | columns)

    def claim(self, copy: Copy, batch: Sequence[Outgoing], archives: int) -> bool:
        """Record a batch as unsure before it is sent. False, and nothing recorded, if some of it was purged."""
        with self._journal.writing() as db:
            if self._outbox.move(db, batch, "unsure") < len(batch):
                db.rollback()
                return False
            db.execute(
                f"UPDATE copies SET archives = :archives, sent_at = :now, commit_owed = true WHERE {_THIS_COPY}",
                self._naming(copy) | {"archives": archives, "now": time.time()},
            )
        return True

    def start_over(self, copy: Copy) -> None:
        """The server's copy is gone."""
        rows = f"SELECT seq FROM messages WHERE session = (SELECT session FROM copies WHERE {_THIS_COPY})"
        with self._journal.writing() as db:
            db.execute(f"{_SEND_AGAIN} AND seq IN ({rows})", self._naming(copy))
            db.execute(f"UPDATE copies SET horizon = 0, reset_owed = false WHERE {_THIS_COPY}", self._naming(copy))

    def note_identity(self, identity: str | None) -> bool:
        """True if it is another user now, to whom all that the former one got is history."""
        target = {"target": self._outbox.id, "identity": identity}
        with self._journal.reading() as db:
            (former,) = db.execute("SELECT max(identity) FROM targets WHERE id = :target", target).fetchone()
        if is_news := identity not in (None, former):
            with self._journal.writing() as db:
                db.execute("UPDATE targets SET identity = :identity WHERE id = :target", target)
                if former:
                    db.execute("DELETE FROM outbox WHERE target = :target AND state IN ('sent', 'set aside')", target)
                    db.execute("UPDATE copies SET horizon = NULL WHERE target = :target", target)
        return is_news and former is not None

    def heir(self) -> str | None:
        """The importer's state names no server, so it holds only for the first one that lored reaches."""
        with self._journal.reading() as db:
            return mark(db, "importer_heir")

    def become_heir(self) -> None:
        if not self.heir():
            with self._journal.writing() as db:
                db.execute("INSERT OR IGNORE INTO marks VALUES ('importer_heir', ?)", (self._outbox.id,))

    def _naming(self, copy: Copy) -> dict[str, object]:
        return {"target": self._outbox.id, "name": copy.name}
