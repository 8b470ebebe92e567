"""Hermes Agent: a database for each profile, and the JSONL files of old gateways."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..base import Adapter, Batch
from ..folders import moved_by
from ..stamps import database_stamp

if TYPE_CHECKING:
    from .database import DatabaseReader

AUTOMATED_SOURCES = ("cron", "subagent", "tool", "curator")


class Hermes(Adapter):
    name = "hermes"
    label = "Hermes Agent"
    patterns = ("state.db", "profiles/*/state.db", "sessions/*.jsonl", "profiles/*/sessions/*.jsonl", "*.jsonl")
    variables = ("HERMES_HOME",)
    chat = True

    def __init__(self, paths: Sequence[Path] = (), user_field: str = "") -> None:
        super().__init__(paths, user_field)
        self._databases: dict[str, DatabaseReader] = {}

    @classmethod
    def default_roots(cls) -> list[Path]:
        return [moved_by("HERMES_HOME", Path.home() / ".hermes")]

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        from .database import DatabaseReader
        from .transcript import read_transcript

        if source.endswith(".jsonl"):
            return read_transcript(source, cursor, self.user_field)
        return self._databases.setdefault(source, DatabaseReader(self.user_field)).read(source, cursor)

    def stamp(self, source: str) -> int:
        return super().stamp(source) if source.endswith(".jsonl") else database_stamp(source)
