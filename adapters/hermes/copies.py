"""Tells new turns from the old ones that compaction, /branch and /retry insert again under new ids.

Neither ids nor times last, and the database and the JSONL file of a session disagree on both. So a turn is known by
its words and by how often the session has had them. Rows that replace deleted ones then get the identities of those,
and only a copy whose original is still there has to be recognised.
"""

import sys
from typing import TypeVar

import msgspec

from ..repeats import Counts, count
from ..sqlite import Database
from .rows import Turn, turns_between
from .sessions import Session, stored_session

_COPY_GAP_SECONDS = 1.0
"""A branch is copied faster than this from row to row. A person's first turn in it comes later."""
_MAX_ANCESTORS = 10
"""A parent holds its own copies, so older ancestors matter only where its rows were deleted."""
_REMEMBERED_TURNS = 256

T = TypeVar("T")


class Opening(msgspec.Struct):
    """The run of its ancestors' turns with which a child session starts."""

    inherited: Counts = {}
    last_time: float = 0.0

    def continues_with(self, digest: int, time: float) -> bool:
        """True if the turn is one of the copies. The first that is not ends the run."""
        is_late = self.last_time and time - self.last_time > _COPY_GAP_SECONDS
        if is_late or not self.inherited.get(digest):
            self.inherited = {}
            return False
        self.inherited[digest] -= 1
        self.last_time = max(self.last_time, time)
        return True


def ancestry(database: Database, select: str, session: Session) -> tuple[Counts, set[tuple[int, float]]]:
    """How often the ancestors of a session said each thing, and when."""
    counts: Counts = {}
    times: set[tuple[int, float]] = set()
    visited = {session.id}
    while session.parent and session.parent not in visited and len(visited) <= _MAX_ANCESTORS:
        visited.add(session.parent)
        for turn in turns_between(database, select, session.parent, 0, sys.maxsize):
            count(counts, turn.digest)
            times.add((turn.digest, turn.row.timestamp))
        session = stored_session(database, session.parent)
    return counts, times


class Ledger:
    """What the rows of one session have said, up to `last_id`. It can always be built again from them."""

    def __init__(self, database: Database, select: str, session: Session) -> None:
        self.session = session
        self.last_id = 0
        self.outline: object = None
        """What the rows up to `last_id` looked like, to notice a deletion or a changed flag."""
        inherited, self._inherited_times = ancestry(database, select, session)
        self._opening = Opening(inherited)
        self._counts: Counts = {}
        self._parent_counts: Counts = {}
        self._branch_time = session.started if session.is_branch else 0.0
        self._archived: set[int] = set()
        self._keys: set[object] = set()

    def enter(self, turn: Turn) -> tuple[str, int] | None:
        """The session that first held the turn, and how often it had those words before. None for a copy."""
        row, digest = turn.row, turn.digest
        self.last_id = row.id
        is_branched = self._came_with_branch(row.timestamp)
        is_copy = self._is_copy(turn)
        self._keys.update(((digest, row.timestamp), row.uid))
        if row.compacted:
            self._archived.add(digest)
        if is_copy:
            return None
        if is_branched and self.session.parent:  # Its original has been deleted, perhaps after we stored it.
            return self.session.parent, count(self._parent_counts, digest)
        return self.session.id, count(self._counts, digest)

    def holds(self, digest: int, time: float) -> bool:
        return (digest, time) in self._keys

    def _came_with_branch(self, time: float) -> bool:
        in_run = self._branch_time and 0 <= time - self._branch_time <= _COPY_GAP_SECONDS
        self._branch_time = time if in_run else 0.0
        return bool(in_run)

    def _is_copy(self, turn: Turn) -> bool:
        row, key = turn.row, (turn.digest, turn.row.timestamp)
        if key in self._inherited_times:
            self._opening.continues_with(turn.digest, self.session.started)
            return True
        if self._opening.continues_with(*key) or (row.uid and row.uid in self._keys):
            return True
        # Compaction archives the old rows. It inserts those it keeps with their own times, or with none.
        return turn.digest in self._archived and (key in self._keys or bool(row.in_bulk))


class Recent(msgspec.Struct):
    """The last turns delivered. /retry deletes archived rows, after which the table cannot show that words repeat."""

    turns: dict[str, tuple[int, float]] = {}
    """For a session and digest: how many came before its latest occurrence, and when that was."""
    prompts: dict[str, float] = {}
    """For a session: the time of its last prompt."""

    def numbered(self, session: str, turn: Turn, earlier: int, ledger: Ledger) -> int:
        """`earlier`, or more if the turn repeats words whose rows have been deleted."""
        key, time = f"{session}:{turn.digest:x}", turn.row.timestamp
        known, known_time = self.turns.get(key, (-1, 0.0))
        if earlier <= known:
            if time <= known_time or turn.row.in_bulk:  # The same row, inserted again.
                return earlier
            is_retried = known_time >= self.prompts.get(session, 0.0) and not ledger.holds(turn.digest, known_time)
            if is_retried:  # The next /retry inserts it again with this time.
                _remember(self.turns, key, (known, time))
                return earlier
            earlier = known + 1
        _remember(self.turns, key, (earlier, time))
        if turn.role == "user":
            _remember(self.prompts, session, time)
        return earlier


def _remember(latest: dict[str, T], key: str, value: T) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > _REMEMBERED_TURNS:
        del latest[next(iter(latest))]
