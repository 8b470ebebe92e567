"""What each agent session has been shown, so that nothing is injected into it twice."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..memory.files import append_private
from ..memory.model import derive_id

KEPT_SECONDS = 30 * 86_400


class Shown:
    """A small file for each session, so that the record holds with or without a daemon."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def to(self, session: str) -> set[str]:
        try:
            return set(self._file(session).read_text(errors="replace").split())
        except FileNotFoundError:
            return set()

    def add(self, session: str, ids: Iterable[str]) -> None:
        append_private(self._file(session), "".join(f"{id}\n" for id in ids))

    def clear(self, session: str) -> None:
        self._file(session).unlink(missing_ok=True)

    def sweep(self) -> None:
        with suppress(FileNotFoundError), os.scandir(self._folder) as files:
            for file in files:
                if time.time() - file.stat().st_mtime > KEPT_SECONDS:
                    os.unlink(file)

    def _file(self, session: str) -> Path:
        return self._folder / derive_id(session)
