"""The folders that the `exclude` setting keeps out: never stored, served or sent."""

import os
import re
from collections.abc import Sequence
from fnmatch import translate
from functools import lru_cache

from ..adapters import ADAPTERS
from .checkouts import locate


class Exclusions:
    def __init__(self, patterns: Sequence[str]) -> None:
        folders = {pattern.removesuffix("/**").rstrip("/") for pattern in patterns}
        folders |= {os.path.realpath(folder) for folder in folders if folder.startswith("/")}
        # Brackets are far likelier to be part of a folder's name than a character class.
        globs = [translate(f"{folder.replace('[', '[[]')}/*") for folder in folders]
        self._pattern = re.compile("|".join(globs), re.IGNORECASE) if globs else None
        self.covers_folder = lru_cache(4096)(self._covers_folder)

    def __bool__(self) -> bool:
        return self._pattern is not None

    def cover(self, harness: str, folder: str | None) -> bool:
        """A coding session of unknown folder might be in an excluded one, so it is left out too."""
        return bool(self) and (self.covers_folder(folder) if folder else not ADAPTERS[harness].chat)

    def _covers_folder(self, folder: str) -> bool:
        if not self._pattern:
            return False
        names = folder, os.path.realpath(folder), locate(folder).root
        return any(self._pattern.match(f"{name}/") for name in names)
