"""Cursor: the editor's database, the CLI's stores and the agent's transcripts."""

import sys
from collections.abc import Iterator
from pathlib import Path

from ..base import Adapter, Batch
from ..folders import moved_by
from ..stamps import database_stamp
from .layout import PATTERNS


class Cursor(Adapter):
    name = "cursor"
    label = "Cursor"
    patterns = PATTERNS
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
        from .preference import read_if_best

        return read_if_best(self.roots, source, cursor)

    def stamp(self, source: str) -> int:
        return database_stamp(source) if source.endswith((".vscdb", ".db")) else super().stamp(source)
