"""Cursor. A conversation can be in three stores, and is read from the best: editor, CLI, then transcript."""

import glob
import sys
from collections.abc import Iterator
from pathlib import Path

from ..base import Adapter, Batch
from ..folders import moved_by
from ..sqlite import database_stamp, look_up
from . import composers, store
from .editor import read_editor
from .transcripts import read_transcript
from .workspaces import folder_with_slug, read_old_chats

# A root may be Cursor's own folder or a natural one below it.
_EDITOR = ("globalStorage/state.vscdb", "User/globalStorage/state.vscdb", "state.vscdb")
_WORKSPACES = ("workspaceStorage/*/state.vscdb", "User/workspaceStorage/*/state.vscdb", "*/state.vscdb")
_STORES = ("chats/*/{}/store.db", "acp-sessions/{}/store.db", "*/{}/store.db", "{}/store.db")
_TRANSCRIPTS = tuple(
    f"{above}agent-transcripts/{name}"
    for above in ("projects/*/", "*/", "")
    for name in ("*/*.jsonl", "*.jsonl", "*.txt")
)


class Cursor(Adapter):
    name = "cursor"
    label = "Cursor"
    patterns = (*_EDITOR, *_WORKSPACES, *(pattern.format("*") for pattern in _STORES), *_TRANSCRIPTS)
    variables = ("XDG_CONFIG_HOME", "CURSOR_CONFIG_DIR")
    experimental = True

    @classmethod
    def default_roots(cls) -> list[Path]:
        home = Path.home()
        is_mac = sys.platform == "darwin"
        base = home / "Library/Application Support" if is_mac else moved_by("XDG_CONFIG_HOME", home / ".config")
        agent = moved_by("CURSOR_CONFIG_DIR", home / ".cursor")
        return [base / "Cursor/User", *(agent / name for name in ("chats", "acp-sessions", "projects"))]

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        path = Path(source)
        if path.suffix == ".vscdb":
            is_workspace = path.parent.parent.name == "workspaceStorage"
            yield from read_old_chats(source, cursor) if is_workspace else read_editor(source, cursor)
        elif path.suffix == ".db":
            if not self._is_in_editor(path.parent.name):
                yield from store.read_store(source, cursor)
        elif "subagents" not in path.parts[-3:] and not (self._is_in_editor(path.stem) or self._is_in_store(path.stem)):
            yield from read_transcript(source, cursor, self._folder_of_transcript(path))

    def stamp(self, source: str) -> int:
        return database_stamp(source) if source.endswith((".vscdb", ".db")) else super().stamp(source)

    def _editors(self) -> list[Path]:
        below = (root / pattern for root in self.roots for pattern in _EDITOR)
        return [path for path in (*self.roots, *below) if path.suffix == ".vscdb" and path.is_file()]

    def _is_in_editor(self, session: str) -> bool:
        return any(look_up(path, lambda database: composers.covers(database, session)) for path in self._editors())

    def _is_in_store(self, session: str) -> bool:
        patterns = [pattern.format(glob.escape(session)) for pattern in _STORES]
        return any(look_up(path, store.covers) for root in self.roots for one in patterns for path in root.glob(one))

    def _folder_of_transcript(self, path: Path) -> str | None:
        slug = next((folder.parent.name for folder in path.parents if folder.name == "agent-transcripts"), "")
        return folder_with_slug((editor.parent.parent / "workspaceStorage" for editor in self._editors()), slug)
