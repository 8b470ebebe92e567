"""Keeps a ledger in step with its folder: one lock for all writers, and readers that never wait for it."""

import os
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from .edits import ProjectNamer, absorb, absorb_archive
from .errors import StoreBlocked
from .files import Stamp, stamp
from .folder import EditedMeanwhile, Folder, join_meta
from .ledger import Ledger
from .lock import LockBusy, locked
from .markdown import Document, has_conflict_markers
from .model import Memory, derive_id

T = TypeVar("T")
Stamps = tuple[bool, Stamp | None, Stamp | None, Stamp | None]

LOCK_SECONDS = 15
EDITOR_RETRIES = 20
INDEX_TITLE = "# MEMORY.md: one line a memory, under a heading that gives its scope\n\n"
ARCHIVE_TITLE = "# Archive.md: replaced, forgotten and pruned memories. `lored restore ID` brings one back\n\n"


class Keeper:
    def __init__(self, folder: Folder, lock: Path, project_named: ProjectNamer) -> None:
        self.folder = folder
        self.problem: str | None = None
        """Why writes are waiting, and how to go on."""
        self.generation = 0
        """Rises whenever the memories may have changed."""
        self._lock = lock
        self._project_named = project_named
        self._mutex = threading.RLock()
        self._ledger = Ledger()
        self._index, self._archive = Document(INDEX_TITLE), Document(ARCHIVE_TITLE)
        self._index_text = self._archive_text = ""
        self._meta_stamp: Stamp | None = None
        self._meta_lines: dict[str, bytes] = {}
        self._used_before = lock.with_name(f"used-{derive_id(str(folder.path))}")
        self._in_step_with: Stamps | None = None if self._is_missing() else (False, None, None, None)

    @contextmanager
    def reading(self) -> Generator[Ledger]:
        with self._mutex:
            if self._stamps() != self._in_step_with:
                try:
                    with locked(self._lock, 0):
                        self._catch_up()
                except (LockBusy, StoreBlocked, EditedMeanwhile, OSError):
                    self._load_last_saved()
            yield self._ledger

    def change(self, edit: Callable[[Ledger], T]) -> T:
        """Apply `edit` and save, whole or not at all. It runs again if an editor saves at the same moment."""
        with self.exclusive():
            for _ in range(EDITOR_RETRIES):
                try:
                    if self.problem or self._stamps() != self._in_step_with:
                        self._catch_up()
                    return self._apply(edit)
                except EditedMeanwhile:
                    continue
        raise StoreBlocked(f"{self.folder.index} keeps changing; try again when the other program is done")

    def rewrite_index(self) -> None:
        """Write a MEMORY.md that vanished or emptied again, from the metadata."""
        with self.exclusive():
            self._load_ledger()
            self._index_text = self.folder.read_text(self.folder.index)
            if self._index_text.strip("\ufeff \t\r\n"):
                raise StoreBlocked(f"{self.folder.index} is not empty; move it away first")
            self._index = Document(INDEX_TITLE)
            self._load_archive()
            self._apply(lambda ledger: ledger.changed.update(ledger.memories))
            self.problem = None

    @contextmanager
    def exclusive(self) -> Generator[None]:
        """Keep every other writer out. It may be nested."""
        with locked(self._lock, LOCK_SECONDS), self._mutex:
            yield

    def _stamps(self) -> Stamps:
        folder = self.folder
        return os.path.isdir(folder.path), stamp(folder.index), stamp(folder.archive), stamp(folder.meta)

    def _is_missing(self) -> bool:
        """Moved, or on a drive that is not mounted. A new folder would lack its memories and its tombstones."""
        return not self.folder.path.exists() and self._used_before.exists()

    def _catch_up(self) -> None:
        self.folder.recover()
        self._in_step_with = self._stamps()
        try:
            if self._is_missing():
                raise StoreBlocked(
                    f"{self.folder.path} is missing; writes wait until you put it back, or make it anew to start afresh"
                )
            self._load_ledger()
            self._load_archive()
            self._load_index()
        except (StoreBlocked, OSError) as error:
            self.problem = str(error)
            raise
        self.problem = None
        self._apply(self._absorb_edits)

    def _load_ledger(self) -> None:
        if (current := stamp(self.folder.meta)) != self._meta_stamp:
            self._replace_ledger(Ledger(self.folder.salvage_statements()), current)

    def _load_last_saved(self) -> None:
        """Without the lock only the metadata can be trusted: it lacks no more than the newest edits by hand."""
        if (current := stamp(self.folder.meta)) != self._meta_stamp and not self._is_missing():
            try:
                self._replace_ledger(Ledger(self.folder.read_statements()), current)
            except (ValueError, RecursionError, StoreBlocked):
                return

    def _replace_ledger(self, ledger: Ledger, meta_stamp: Stamp | None) -> None:
        self._ledger, self._meta_stamp, self._meta_lines = ledger, meta_stamp, {}
        self.generation += 1

    def _load_archive(self) -> None:
        self._archive_text = self.folder.read_text(self.folder.archive)
        self._archive = Document(self._archive_text or ARCHIVE_TITLE)

    def _load_index(self) -> None:
        path = self.folder.index
        self._index_text = self.folder.read_text(path)
        if has_conflict_markers(self._index_text):
            raise StoreBlocked(f"{path} has git conflict markers; writes wait until you remove them")
        is_blank = not self._index_text.strip("\ufeff \t\r\n")
        if is_blank and any(memory.standing == "active" for memory in self._ledger.memories.values()):
            raise StoreBlocked(
                f"{path} is missing or empty; writes wait until you put it back or run `lored restore --file` "
                "(to archive every memory, leave just a heading in it)"
            )
        self._index = Document(INDEX_TITLE if is_blank else self._index_text)

    def _absorb_edits(self, ledger: Ledger) -> None:
        absorb(ledger, self._index, self._project_named)
        absorb_archive(ledger, self._archive)

    def _apply(self, edit: Callable[[Ledger], T]) -> T:
        try:
            result = edit(self._ledger)
            self._save()
        except BaseException:
            self._ledger.settle()
            if self._ledger.changed:
                # What is in memory no longer matches the disk.
                self._replace_ledger(Ledger(), None)
                self._in_step_with = None
            raise
        return result

    def _save(self) -> None:
        ledger = self._ledger
        memories = ledger.memories
        if not ledger.changed:
            return
        changed = {id: memories.get(id) for id in ledger.changed}
        self._index.show({id: each if each and each.standing == "active" else None for id, each in changed.items()})
        self._archive.show({id: each if each and belongs_in_archive(each) else None for id, each in changed.items()})
        index, archive = str(self._index), str(self._archive)
        archive_changed = archive != (self._archive_text or ARCHIVE_TITLE)
        self.folder.write(self._encode_meta(), archive if archive_changed else None, index, self._index_text)
        ledger.changed.clear()
        with suppress(OSError):
            self._used_before.touch(0o600)
        self.generation += 1
        self._index_text, self._archive_text = index, archive
        self._in_step_with = self._stamps()
        self._meta_stamp = self._in_step_with[-1]
        # A save by an editor just before the stamps were taken would hide behind them.
        if self.folder.read_text(self.folder.index) != index:
            self._in_step_with = None

    def _encode_meta(self) -> bytes:
        """Only the statements that have changed since the last save are encoded again."""
        statements, lines = self._ledger.statements, self._meta_lines
        for id in self._ledger.changed if lines else sorted(statements):
            if id in statements:
                lines[id] = msgspec.json.encode(statements[id])
            else:
                lines.pop(id, None)
        return join_meta(lines)


def belongs_in_archive(memory: Memory) -> bool:
    return memory.standing == "archived" and memory.established and memory.reason != "moved"
