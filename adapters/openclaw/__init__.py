"""OpenClaw: a database for each agent, and the JSONL files of releases before it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..base import Adapter, Batch
from ..folders import moved_by
from ..pi import started
from ..stamps import database_stamp

_UNDER_AN_AGENT = ("agent/openclaw-agent.sqlite", "sessions/*.jsonl.reset.*", "sessions/*.jsonl")
_NOT_A_TRANSCRIPT = r"\.trajectory\.jsonl|\.checkpoint\.[^/]+\.jsonl|\.jsonl\.deleted\."


class OpenClaw(Adapter):
    name = "openclaw"
    label = "OpenClaw"
    # A root may be the state directory, `agents`, one agent, or either of an agent's folders.
    patterns = tuple(
        pattern
        for below in _UNDER_AN_AGENT
        for pattern in (f"agents/*/{below}", f"*/{below}", below, below.partition("/")[2])
    )
    variables = ("OPENCLAW_STATE_DIR", "OPENCLAW_HOME")
    chat = True

    @classmethod
    def default_roots(cls) -> list[Path]:
        home = moved_by("OPENCLAW_HOME", Path.home())
        usual = home / ".openclaw"
        state = moved_by("OPENCLAW_STATE_DIR", usual)
        others = [*sorted(home.glob(".openclaw-*")), home / ".clawdbot"] if state == usual else []
        return [folder / "agents" for folder in (state, *others)]

    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        from .database import read_events
        from .transcript import read_transcript

        read = read_events if source.endswith(".sqlite") else read_transcript
        return iter(()) if _is_copy_or_trace(source) else read(source, cursor, self.user_field)

    def stamp(self, source: str) -> int:
        if source.endswith(".sqlite"):
            return database_stamp(source)
        return 0 if _is_copy_or_trace(source) else super().stamp(source)

    def in_reading_order(self, sources: list[str]) -> list[str]:
        return sorted(sources, key=lambda source: 0.0 if source.endswith(".sqlite") else started(source))


def _is_copy_or_trace(source: str) -> bool:
    return bool(re.search(_NOT_A_TRANSCRIPT, os.path.basename(source)))
