"""OpenCode, in its three layouts. A migration keeps message ids, so the id is the identity."""

from collections.abc import Iterator
from pathlib import Path

from ..base import Adapter, Batch
from ..folders import moved_by
from ..stamps import database_stamp


class OpenCode(Adapter):
    name = "opencode"
    label = "OpenCode"
    patterns = ("opencode.db", "opencode-*.db", "storage/session/*/*.json", "session/*/*.json")
    variables = ("XDG_DATA_HOME", "OPENCODE_DB")

    @classmethod
    def default_roots(cls) -> list[Path]:
        data = moved_by("XDG_DATA_HOME", Path.home() / ".local/share") / "opencode"
        # A relative `OPENCODE_DB` is inside the data folder.
        return list(dict.fromkeys((data / moved_by("OPENCODE_DB", data.absolute()), data)))

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        from .database import read_tables
        from .tree import read_tree

        return read_tree(source, cursor) if source.endswith(".json") else read_tables(source, cursor)

    def stamp(self, source: str) -> int:
        if source.endswith(".json"):
            from .tree import tree_stamp

            return hash((super().stamp(source), tree_stamp(source)))
        return database_stamp(source)
