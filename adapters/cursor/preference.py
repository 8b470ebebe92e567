"""A conversation can be in three stores, and is read from the best: editor, CLI, then transcript."""

import os
from collections.abc import Iterator
from glob import escape, iglob
from pathlib import Path

from ..base import Batch
from ..sqlite import look_up
from . import composers, store
from .editor import read_editor
from .layout import EDITOR, STORES
from .transcripts import read_transcript
from .workspaces import folder_with_slug, read_old_chats


def read_if_best(roots: list[Path], source: str, cursor: bytes | None) -> Iterator[Batch]:
    path = Path(source)
    if path.suffix == ".vscdb":
        is_workspace = path.parent.parent.name == "workspaceStorage"
        yield from read_old_chats(source, cursor) if is_workspace else read_editor(source, cursor)
        return
    editors = _editors(roots)
    if path.suffix == ".db":
        if not _is_in_editor(editors, path.parent.name):
            yield from store.read_store(source, cursor)
    elif not ("subagents" in path.parts[-3:] or _is_in_editor(editors, path.stem) or _is_in_store(roots, path.stem)):
        slug = next((folder.parent.name for folder in path.parents if folder.name == "agent-transcripts"), "")
        folder = folder_with_slug((editor.parent.parent / "workspaceStorage" for editor in editors), slug)
        yield from read_transcript(source, cursor, folder)


def _editors(roots: list[Path]) -> list[Path]:
    paths = (*map(str, roots), *(f"{root}/{pattern}" for root in roots for pattern in EDITOR))
    return [Path(path) for path in paths if path.endswith(".vscdb") and os.path.isfile(path)]


def _is_in_editor(editors: list[Path], session: str) -> bool:
    return any(look_up(path, lambda database: composers.covers(database, session)) for path in editors)


def _is_in_store(roots: list[Path], session: str) -> bool:
    patterns = (f"{escape(str(root))}/{pattern.format(escape(session))}" for root in roots for pattern in STORES)
    return any(look_up(path, store.covers) for pattern in patterns for path in iglob(pattern))
