"""Finds a harness's sources, and notices new ones at a cost that does not grow with the old."""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from math import ceil

from .base import Adapter

Glob = tuple[int, tuple[str, ...]]
"""A pattern's rank, and the segments of it that are still to match."""

WATCHED_FOLDERS = 400
# File times can be this coarse, so a folder that changed this recently may change again unnoticed.
_RACY_SECONDS = 2


class Rota:
    """Paths to check: the most recently active every time, and the rest in turn."""

    def __init__(self, active_size: int) -> None:
        self._active_size = active_size
        self._active: dict[str, None] = {}
        self._waiting: list[str] = []

    def activate(self, path: str) -> None:
        self._active.pop(path, None)
        self._active[path] = None
        if len(self._active) > self._active_size:
            del self._active[next(iter(self._active))]

    def due(self, paths: Collection[str], share: float) -> set[str]:
        """The active paths, and the next `share` of all of them."""
        if share >= 1 or len(paths) <= self._active_size:
            return set(paths)
        self._waiting = self._waiting or list(paths)
        count = ceil(len(paths) * share)
        turn, self._waiting[-count:] = self._waiting[-count:], []
        return {path for path in (*self._active, *turn) if path in paths}


@dataclass(slots=True)
class _Folder:
    globs: frozenset[Glob]
    stamp: tuple[int, int, int] | None = None
    files: set[str] = field(default_factory=set[str])
    folders: set[str] = field(default_factory=set[str])


class Discovery:
    def __init__(self, adapter: Adapter) -> None:
        globs = frozenset((rank, tuple(pattern.split("/"))) for rank, pattern in enumerate(adapter.patterns))
        self._roots = {os.path.realpath(root) for root in adapter.roots}
        self._folders = {root: _Folder(globs) for root in self._roots}
        self._rota = Rota(WATCHED_FOLDERS)
        self.sources: dict[str, int] = {}
        """Each source, with the rank of the pattern that found it."""
        self.errors: dict[str, str] = {}
        """Folders that cannot be listed. What they held is still taken to be there."""

    def scan(self, share: float = 1) -> set[str]:
        """Look at the active folders and `share` of the others. Returns the sources that appeared."""
        appeared: set[str] = set()
        changed: list[tuple[int, str]] = []
        queue = list(self._rota.due(self._folders, share) | self._roots | self.errors.keys())
        while queue:
            path = queue.pop()
            self.errors.pop(path, None)
            if folder := self._folders.get(path):
                try:
                    status = os.stat(path)
                    if (status.st_ino, status.st_mtime_ns, status.st_ctime_ns) != folder.stamp:
                        queue += self._list(path, folder, status, appeared)
                        changed.append((status.st_mtime_ns, path))
                except (FileNotFoundError, NotADirectoryError):
                    self._empty(folder)
                except OSError as error:
                    self.errors[path] = f"cannot list {path}: {error.strerror}"
        for _, path in sorted(changed):
            self._rota.activate(path)
        return appeared

    def _list(self, path: str, folder: _Folder, status: os.stat_result, appeared: set[str]) -> set[str]:
        """Read one folder again. Returns its new subfolders."""
        files, folders = _match(path, folder.globs) if stat.S_ISDIR(status.st_mode) else ({path: 0}, {})
        self._drop(folder.files - files.keys(), folder.folders - folders.keys())
        new_folders = folders.keys() - folder.folders
        for child in new_folders:
            known = self._folders.setdefault(child, _Folder(folders[child]))
            known.globs, known.stamp = known.globs | folders[child], None
        appeared |= files.keys() - folder.files
        self.sources.update(files)
        folder.files, folder.folders = set(files), set(folders)
        settled = abs(time.time() - status.st_ctime) > _RACY_SECONDS
        folder.stamp = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns) if settled else None
        return new_folders

    def _empty(self, folder: _Folder) -> None:
        self._drop(folder.files, folder.folders)
        folder.stamp, folder.files, folder.folders = None, set(), set()

    def _drop(self, files: Iterable[str], folders: Iterable[str]) -> None:
        for file in files:
            self.sources.pop(file, None)
        for path in folders:
            if path not in self._roots:
                self._empty(self._folders.pop(path))


def _match(path: str, globs: frozenset[Glob]) -> tuple[dict[str, int], dict[str, frozenset[Glob]]]:
    """The sources in a folder, and the subfolders that may hold more.

    A link is followed only where the harness's layout names it, so no alias, loop or way out of the root is.
    """
    steps = sorted(step for glob in globs for step in _steps(glob))
    file_steps = [(rank, segment, _matcher(segment)) for rank, segment, rest in steps if not rest]
    folder_steps = [(rank, segment, _matcher(segment), rest) for rank, segment, rest in steps if rest]
    files: dict[str, int] = {}
    folders: dict[str, frozenset[Glob]] = {}
    with os.scandir(path) as entries:
        for entry in entries:
            name, is_link = entry.name, entry.is_symlink()
            if entry.is_file(follow_symlinks=False) or is_link:
                for rank, segment, matches in file_steps:
                    if (name == segment and os.path.isfile(entry.path)) if is_link else matches(name):
                        files[sys.intern(entry.path)] = rank
                        break
            if folder_steps and (is_link or entry.is_dir()):
                below = [
                    (rank, rest)
                    for rank, segment, matches, rest in folder_steps
                    if (name == segment and os.path.isdir(entry.path) if is_link else matches(name))
                ]
                if below:
                    folders[entry.path] = frozenset(below)
    return files, folders


def _steps(glob: Glob) -> list[tuple[int, str, tuple[str, ...]]]:
    """What the next name may be, and what is left to match after it."""
    rank, segments = glob
    if segments[0] == "**":
        return [(rank, "*", segments), *_steps((rank, segments[1:]))]
    return [(rank, segments[0], segments[1:])]


@cache
def _matcher(segment: str) -> Callable[[str], object]:
    return re.compile(translate(segment)).match
