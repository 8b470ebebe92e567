"""Which of the journal's messages one target is to get, and what became of each."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from typing import Literal, NamedTuple

from ..committer import HoldBack
from ..journal import Journal
from ..workspace import Workspace

State = Literal["waiting", "unsure", "sent", "set aside"]

_MESSAGES = "messages m CROSS JOIN sessions s ON s.id = m.session"
_SELECTED = """s.harness IN (SELECT value FROM json_each(:harnesses)) AND s.last_time >= :active_since
    AND m.place NOT IN (SELECT value FROM json_each(:excluded)) AND (NOT :owner_only OR m.role = 'user' AND m.owner)"""
_UNSENT = f"""outbox o INDEXED BY outbox_unsent CROSS JOIN {_MESSAGES}
    WHERE o.target = :target AND o.state != 'sent' AND m.seq = o.seq AND {_SELECTED}"""
_NO_ENTRY = "NOT EXISTS (SELECT 1 FROM outbox WHERE seq = m.seq AND target = :target)"
_IN_STATE = f"""SELECT m.key, m.id, m.role, m.time, m.text, m.peer_id, m.model, p.project
    FROM {_MESSAGES} CROSS JOIN places p ON p.id = m.place
        LEFT JOIN outbox o ON o.seq = m.seq AND o.target = :target
    WHERE m.session = :session AND o.state IS :state AND (o.state = 'unsure' OR {_SELECTED})
    ORDER BY m.position, m.seq"""
# By key, not by row: rows mean other messages once a damaged journal has been replaced.
_MOVE = """UPDATE outbox SET state = ? WHERE target = ?
    AND seq IN (SELECT seq FROM messages WHERE key IN (SELECT value FROM json_each(?)))"""
_TURN_ON = """INSERT INTO targets (id, since) VALUES (?1, ?2)
    ON CONFLICT (id) DO UPDATE SET since = coalesce(since, ?2) RETURNING since, position"""
_LAST_ROWS = f"""SELECT m.seq FROM sessions s CROSS JOIN messages m ON m.session = s.id
    WHERE s.harness = :harness AND s.name = :name AND m.seq > :position AND {_NO_ENTRY}
    ORDER BY m.seq DESC LIMIT coalesce(:count, -1)"""


class Selection(NamedTuple):
    harnesses: Sequence[str]
    active_since: float = 0


class Session(NamedTuple):
    id: int
    harness: str
    name: str


class Outgoing(NamedTuple):
    key: str
    id: str
    role: str
    time: float
    text: str
    peer_id: str = ""
    model: str | None = None
    project: str = ""


class Outbox:
    """It sees only the selection, less what `exclude` names now."""

    def __init__(self, workspace: Workspace, address: str, selection: Selection, *, owner_only: bool = False) -> None:
        self.id = blake2b(address.encode(errors="replace"), digest_size=5).hexdigest()
        self.selection = selection
        self.owner_only = owner_only
        self._workspace = workspace
        self._journal = workspace.journal
        self._opened = time.time()

    def admit(self, hold_back: HoldBack, whole: Collection[str] = ()) -> None:
        """Take in what was said since the target was turned on, and anything new of the `whole` harnesses."""
        is_current = """SELECT 1 FROM targets
            WHERE id = ? AND since NOT NULL AND position >= (SELECT coalesce(max(seq), 0) FROM messages)"""
        with self._journal.reading() as db:
            if db.execute(is_current, (self.id,)).fetchone():
                return
        due = """m.seq > :position AND m.seq NOT IN (SELECT value FROM json_each(:held))
            AND (m.time >= :since OR s.harness IN (SELECT value FROM json_each(:whole)))"""
        arguments = self._arguments(whole=json.dumps(list(whole)))
        with self._journal.writing() as db:
            [(since, position)] = db.execute(_TURN_ON, (self.id, self._opened)).fetchall()
            arguments |= {"since": since, "position": position}
            held = [
                seq
                for (harness, name), count in hold_back.items()
                for (seq,) in db.execute(_LAST_ROWS, arguments | {"harness": harness, "name": name, "count": count})
            ]
            _insert(db, due, arguments | {"held": json.dumps(held)})
            db.execute(
                "UPDATE targets SET position = coalesce(? - 1, (SELECT max(seq) FROM messages), 0) WHERE id = ?",
                (min(held, default=None), self.id),
            )

    def admit_history(self, harnesses: Collection[str]) -> None:
        arguments = self._arguments(harnesses=json.dumps(list(harnesses)))
        with self._journal.writing() as db:
            db.execute(_TURN_ON, (self.id, self._opened)).fetchall()
            _insert(db, "true", arguments)

    def sessions(self) -> list[Session]:
        """Those with messages still to go, oldest first."""
        return self._sessions(f"{_UNSENT} AND o.state != 'set aside'")

    def selected_sessions(self) -> list[Session]:
        return self._sessions(f"{_MESSAGES} WHERE {_SELECTED}")

    def messages(self, session: Session, state: State | None) -> list[Outgoing]:
        """In the source's order. None asks for those that were never admitted."""
        arguments = self._arguments(session=session.id, state=state)
        with self._journal.reading() as db:
            return list(map(Outgoing._make, db.execute(_IN_STATE, arguments)))

    def mark(self, messages: Iterable[Outgoing], state: State) -> None:
        with self._journal.writing() as db:
            self.move(db, messages, state)

    def move(self, db: sqlite3.Connection, messages: Iterable[Outgoing], state: State) -> int:
        """Within the caller's transaction. Returns how many are still in the journal."""
        return db.execute(_MOVE, (state, self.id, json.dumps([message.key for message in messages]))).rowcount

    def still_holds(self, messages: Sequence[Outgoing]) -> bool:
        """False if some were purged since they were read."""
        count = "SELECT count(*) FROM messages WHERE key IN (SELECT value FROM json_each(?))"
        with self._journal.reading() as db:
            return db.execute(count, (json.dumps([each.key for each in messages]),)).fetchone()[0] == len(messages)

    def retry_set_aside(self) -> None:
        rows = f"SELECT o.seq FROM {_UNSENT} AND o.state = 'set aside'"
        arguments = self._arguments()
        with self._journal.writing() as db:
            db.execute(f"UPDATE outbox SET state = 'waiting' WHERE target = :target AND seq IN ({rows})", arguments)

    def unsent(self) -> Counter[State]:
        """A message that awaits its session's commit counts as waiting."""
        uncommitted = f"""SELECT count(*) FROM targets t CROSS JOIN {_MESSAGES}
            WHERE t.id = :target AND m.seq > t.position AND m.time >= t.since AND {_SELECTED} AND {_NO_ENTRY}"""
        arguments = self._arguments()
        with self._journal.reading() as db:
            counts = Counter[State](dict(db.execute(f"SELECT o.state, count(*) FROM {_UNSENT} GROUP BY 1", arguments)))
            counts["waiting"] += db.execute(uncommitted, arguments).fetchone()[0]
        return counts

    def sent(self) -> int:
        with self._journal.reading() as db:
            return db.execute("SELECT count(*) FROM outbox WHERE target = ? AND state = 'sent'", (self.id,)).fetchone()[
                0
            ]

    def last_failure(self) -> tuple[str | None, float]:
        """Why the last attempt failed, if it did, and the time before which the target wants no other."""
        with self._journal.reading() as db:
            return db.execute("SELECT error, not_before FROM targets WHERE id = ?", (self.id,)).fetchone() or (None, 0)

    def note_failure(self, error: str | None, not_before: float = 0) -> None:
        if self.last_failure() != (error, not_before):
            with self._journal.writing() as db:
                db.execute("UPDATE targets SET error = ?, not_before = ? WHERE id = ?", (error, not_before, self.id))

    def _sessions(self, source: str) -> list[Session]:
        query = f"SELECT s.id, s.harness, s.name FROM {source} GROUP BY s.id ORDER BY s.last_time"
        arguments = self._arguments()
        with self._journal.reading() as db:
            return list(map(Session._make, db.execute(query, arguments)))

    def _arguments(self, **more: object) -> dict[str, object]:
        return {
            "target": self.id,
            "harnesses": json.dumps(list(self.selection.harnesses)),
            "active_since": self.selection.active_since,
            "excluded": json.dumps(list(self._workspace.excluded_places())),
            "owner_only": self.owner_only,
        } | more


def turn_off_all_but(journal: Journal, outboxes: Iterable[Outbox]) -> None:
    """So that what is said while a target is off is history to it when it is turned on again."""
    kept = {outbox.id for outbox in outboxes}
    with journal.reading() as db:
        others = [row for row in db.execute("SELECT id FROM targets WHERE since NOT NULL") if row[0] not in kept]
    if others:
        with journal.writing() as db:
            db.executemany("UPDATE targets SET since = NULL WHERE id = ?", others)


def _insert(db: sqlite3.Connection, condition: str, arguments: dict[str, object]) -> None:
    rows = f"SELECT m.seq, :target FROM {_MESSAGES} WHERE {condition} AND {_SELECTED}"
    db.execute(f"INSERT OR IGNORE INTO outbox (seq, target) {rows}", arguments)
