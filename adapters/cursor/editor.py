"""`globalStorage/state.vscdb`: finds the conversations that changed, without scanning what may be 20 GB."""

import functools
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ..base import Batch
from ..sqlite import Database, Marks, Table, read_database
from ..text import parse_time
from .composers import (
    COMPOSER,
    Composer,
    Progress,
    advance,
    header_of,
    lists_nothing_it_has,
    still_holds,
    stored_composer,
)
from .turns import Thread
from .workspaces import folder_of, listed_folders

_VALUES = Table("cursorDiskKV", "key")
_FIRST_KEY = "composerData:"
_SWEEP_SECONDS = 24 * 3600
_SWEPT_AT_ONCE = 100
_FOLLOWED = 4


class _Sweep(msgspec.Struct):
    """A walk through all conversations. After the first, it takes only those that say they changed `since`."""

    since: float
    after_key: str = _FIRST_KEY


class _State(msgspec.Struct):
    marks: Marks = []
    sweep: _Sweep | None = None
    swept: float = 0.0
    queue: dict[str, bool] = {}
    """Conversations to read, each with whether we saw it being written."""
    followed: dict[str, Progress] = {}
    """The latest conversations, oldest first. Any other is read from its start when it changes."""


def read_editor(source: str, cursor: bytes | None) -> Iterator[Batch]:
    return read_database(source, cursor, _State, _Reading(Path(source)).read_page)


class _Reading:
    def __init__(self, source: Path) -> None:
        self._storage = source.parent.parent / "workspaceStorage"
        self._is_first_page = True

    @functools.cached_property
    def _listed_folders(self) -> dict[str, str | None]:
        return listed_folders(self._storage)

    def read_page(self, database: Database, state: _State) -> bool:
        if self._is_first_page:
            # Replacing a value gives it a new rowid, but an update in place would not.
            state.queue = dict.fromkeys(state.followed, False) | state.queue
            self._is_first_page = False
        _plan_sweep(database, state)
        if state.sweep and not state.queue:
            _sweep_on(database, state, state.sweep)
        elif not state.sweep and len(state.queue) < _SWEPT_AT_ONCE:
            for (key,) in _VALUES.page(database, state.marks, tuple[str | None], "key"):
                match (key or "").split(":"):
                    case ["composerData" | "bubbleId", session, *_] if session:
                        state.queue[session] = True
                    case _:
                        pass
        for session, is_live in list(state.queue.items()):
            if not self._read_conversation(database, state, session, is_live):
                break
            del state.queue[session]
        database.batch.unfinished = any(progress.held is not None for progress in state.followed.values())
        return bool(state.queue or state.sweep) or _VALUES.has_more(database, state.marks)

    def _read_conversation(self, database: Database, state: _State, session: str, is_live: bool) -> bool:
        """False if the page filled up first."""
        consumed = database.batch.consumed
        progress = state.followed.pop(session, None)
        composer = stored_composer(database, session)
        database.batch.consumed = consumed  # It is read again at every look, and must not fill the page alone.
        if composer is None or not composer.entries:
            if composer and lists_nothing_it_has(database, session, composer):
                database.batch.drift = "a conversation has bubbles but no list of them"
            return True
        if progress is None or not still_holds(database, composer, progress):
            if (thread := self._thread(database, session, composer)) is None:
                return True
            progress = Progress(thread)
        is_done = advance(database, composer, progress, is_live=is_live)
        state.followed[session] = progress
        for idle in [name for name, one in state.followed.items() if one.held is None][:-_FOLLOWED]:
            del state.followed[idle]
        return is_done

    def _thread(self, database: Database, session: str, composer: Composer) -> Thread | None:
        """None for a sub-agent's conversation."""
        is_subagent, workspace, value = header_of(database, session)
        if is_subagent:
            return None
        folder = (
            composer.workspace_identifier.uri.fs_path
            or (database.decode(value, COMPOSER) or Composer()).workspace_identifier.uri.fs_path
            or (folder_of(self._storage / workspace) if workspace and workspace.isalnum() else None)
            or self._listed_folders.get(session)
        )
        return Thread(session, folder, time=parse_time(composer.created_at) or database.path.stat().st_mtime)


def _plan_sweep(database: Database, state: _State) -> None:
    """Sweep everything if our place is lost. Otherwise sweep rarely, since rowids are only a hint."""
    if not _VALUES.resume(database, state.marks):
        state.marks = _VALUES.marks_at(database, database.value(int, f"SELECT max(rowid) FROM {_VALUES.name}") or 0)
        state.sweep, state.swept = _Sweep(since=0.0) if state.marks else None, time.time()
    elif not state.sweep and abs(time.time() - state.swept) > _SWEEP_SECONDS:
        state.sweep, state.swept = _Sweep(since=min(state.swept, time.time()) - _SWEEP_SECONDS), time.time()


def _sweep_on(database: Database, state: _State, sweep: _Sweep) -> None:
    sql = f"SELECT key FROM {_VALUES.name} WHERE key > ? AND key < 'composerData;' ORDER BY key LIMIT {_SWEPT_AT_ONCE}"
    keys = [key for (key,) in database.rows(tuple[str], sql, sweep.after_key)]
    for session in (key.removeprefix(_FIRST_KEY) for key in keys):
        if not sweep.since or (stored_composer(database, session) or Composer()).updated >= sweep.since:
            state.queue[session] = False
    database.batch.consumed = 0
    state.sweep = _Sweep(sweep.since, keys[-1]) if keys else None
