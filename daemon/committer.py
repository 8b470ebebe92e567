"""A commit: index what is new, extract memories from a session's pending messages, then record how far that got."""

import sqlite3
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..memory.extraction import Turn, extract
from ..memory.lock import locked
from ..memory.model import Capture, Event, Source, Standing
from .workspace import Workspace

CONTEXT_TURNS = 4
# Each write to the store costs a rewrite of its files, so a backfill gathers this many first.
CAPTURES_PER_WRITE = 5_000

_TURNS = """
    SELECT m.position, m.role, m.text, m.owner, m.key, m.id, m.time, m.place, p.project
    FROM messages m CROSS JOIN places p ON p.id = m.place
    WHERE m.session = ? AND m.seq > ? AND m.seq <= ? ORDER BY m.position, m.seq"""
_TURNS_BEFORE = """
    SELECT role, text FROM messages WHERE session = ? AND position <= ? AND seq <= ? AND (owner OR role != 'user')
    ORDER BY position DESC, seq DESC LIMIT ?"""

HoldBack = Mapping[tuple[str, str], int | None]
"""For a harness and session, how many of its last messages a commit leaves pending. None leaves them all."""
NOTHING: HoldBack = {}


class Span(NamedTuple):
    """The messages of one session after one journal row, up to and including another."""

    session: int
    harness: str
    name: str
    after: int
    through: int


def commit(workspace: Workspace, hold_back: HoldBack = NOTHING, wait: float = -1) -> Counter[Standing]:
    """Commit all that is owed, but for what is held back. Returns how many memories reached each standing."""
    if not owed(workspace, hold_back) and not workspace.indexer.is_behind():
        return Counter()
    with locked(workspace.home.pipeline_lock, wait):
        try:
            return extract_owed(workspace, hold_back)
        finally:
            # History stays searchable while the Markdown waits for a person.
            workspace.indexer.catch_up()


def owed(workspace: Workspace, hold_back: HoldBack = NOTHING) -> list[Span]:
    if "local" not in workspace.settings.ingest.targets:
        return []
    pending = "SELECT id, harness, name, committed_seq, last_seq FROM sessions WHERE last_seq > committed_seq"
    nth_last = "SELECT seq FROM messages WHERE session = ? AND seq > ? ORDER BY seq DESC LIMIT 1 OFFSET ?"
    spans: list[Span] = []
    with workspace.journal.reading() as db:
        for span in map(Span._make, db.execute(pending).fetchall()):
            if (count := hold_back.get((span.harness, span.name), 0)) == 0:
                spans.append(span)
            elif count and (end := db.execute(nth_last, (span.session, span.after, count)).fetchone()):
                spans.append(span._replace(through=end[0]))
    return spans


def owed_messages(workspace: Workspace) -> int:
    count = "SELECT count(*) FROM messages WHERE session = ? AND seq > ?"
    spans = owed(workspace)
    with workspace.journal.reading() as db:
        return sum(db.execute(count, (span.session, span.after)).fetchone()[0] for span in spans)


def captures_in(db: sqlite3.Connection, span: Span, excluded: set[int]) -> Iterator[Capture]:
    """Earlier turns come from the journal, so where the commits fell never changes the result."""
    before: deque[Turn] | None = None
    for position, role, text, owner, key, id, said, place, project in db.execute(
        _TURNS, (span.session, span.after, span.through)
    ):
        if before is None:
            earlier = db.execute(_TURNS_BEFORE, (span.session, position, span.after, CONTEXT_TURNS)).fetchall()
            before = deque(map(Turn._make, reversed(earlier)), CONTEXT_TURNS)
        if role == "user" and not owner:
            continue
        if role == "user" and place not in excluded:
            for found in extract(text, tuple(before)):
                # A time in the future would beat everything said until then.
                event = Event(
                    min(said, time.time()), found.strength, span.harness, Source(span.harness, span.name, id, key)
                )
                scope = None if found.is_global else project
                yield Capture(found.text, found.kind, scope, event, found.score, found.from_assistant)
        before.append(Turn(role, text))


def extract_owed(workspace: Workspace, hold_back: HoldBack = NOTHING) -> Counter[Standing]:
    """The caller holds the pipeline lock."""
    spans, excluded, gained = owed(workspace, hold_back), workspace.excluded_places(), Counter[Standing]()
    captures: list[Capture] = []
    done: list[tuple[int, int]] = []
    for span in spans:
        with workspace.journal.reading() as db:
            captures += captures_in(db, span, excluded)
        done.append((span.through, span.session))
        if len(captures) >= CAPTURES_PER_WRITE or span is spans[-1]:
            # Store first, position second. Dying between them repeats captures, which change nothing.
            gained.update(memory.standing for memory in workspace.store.capture(captures))
            with workspace.journal.writing() as db:
                db.executemany("UPDATE sessions SET committed_seq = ? WHERE id = ?", done)
            captures, done = [], []
    return gained
