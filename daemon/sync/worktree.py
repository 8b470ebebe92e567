"""The files of the memory folder that are shared, read and replaced while the daemon and editors may be writing."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...memory.errors import LoredError
from ...memory.files import write_atomic
from ...memory.folder import MAX_FILE_BYTES, EditedMeanwhile, encode_meta
from ...memory.merge.copies import ARCHIVE, INDEX, META, TOMBSTONES, Files
from ...memory.store import Store
from .git import Repository

_STORE_FILES = (INDEX, ARCHIVE, META, TOMBSTONES)
_TRANSIENT = re.compile(r".*(?:\.staged|\.tmp|\.sw[a-p]|\.orig|~)|\.meta\.json\.damaged-.*|\.#.*|#.*#|\.DS_Store", re.S)


class Worktree:
    def __init__(self, store: Store, repository: Repository) -> None:
        self._store, self._repository = store, repository
        self._root = store.folder.path.resolve()

    def committed(self, commit: str | None) -> Files:
        return self._repository.read(commit, filter(_is_shared, self._repository.tree(commit)))

    def listing(self, *known: Files) -> set[str]:
        """The store's own files, the `known` ones, and whatever else git does not ignore."""
        if link := next((path for files in known for path in files if not self._own(path)), None):
            raise LoredError(f"{link} is a file in the repository, but here a link or inside one; move the link")
        found = self._repository.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = {*_STORE_FILES, *filter(_is_shared, found)}.union(*known)
        query = b"".join(os.fsencode(path) + b"\0" for path in paths)
        answers = self._repository.paths("check-attr", "-z", "--stdin", "filter", input=query)
        for path, value in zip(answers[::3], answers[2::3], strict=True):
            if value not in ("unspecified", "unset"):
                raise LoredError(f"{path} has the git filter {value}, which sync would bypass; it supports no filters")
        return paths

    def snapshot(self, paths: Iterable[str]) -> Files:
        """The files at one moment, with every edit by hand taken into the metadata."""
        keeper, folder = self._store.keeper, self._store.folder
        with keeper.exclusive():
            index = keeper.change(lambda _: folder.read_text(folder.index))
            files = self.read(paths)
            keeper.change(lambda _: None)
            if not files.get(INDEX, b"") == index.encode() == folder.read_text(folder.index).encode():
                raise EditedMeanwhile
        return files

    def read(self, paths: Iterable[str]) -> Files:
        files: Files = {}
        for path in paths:
            with suppress(FileNotFoundError):
                if (file := self._own(path)) and file.is_file():
                    if file.stat().st_size > MAX_FILE_BYTES:
                        raise LoredError(f"{file} is over {MAX_FILE_BYTES >> 20} MiB; move it, or add it to .gitignore")
                    files[path] = file.read_bytes()
        return files

    def replace(self, before: Files, after: Files) -> None:
        """Raises EditedMeanwhile unless the folder still holds `before`."""
        changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
        checked = changed | {*_STORE_FILES}
        with self._store.keeper.exclusive():
            self._store.folder.recover()
            if self.read(checked) != {path: before[path] for path in checked if path in before}:
                raise EditedMeanwhile
            # Details first: if we die before the store's own commit, no memory points at a missing file.
            for path in sorted(changed - {INDEX, ARCHIVE, META}, key=lambda path: path in after):
                self._put(self._root / path, after.get(path))
            if changed & {INDEX, ARCHIVE, META}:
                archive = after.get(ARCHIVE, b"").decode() if ARCHIVE in changed else None
                index, as_read = after.get(INDEX, b"").decode(), before.get(INDEX, b"").decode()
                self._store.folder.write(after.get(META) or encode_meta(()), archive, index, as_read)

    def _own(self, path: str) -> Path | None:
        """None if a link is in the way. The store follows links to its own files, and so do we."""
        file = self._root / path
        return file if path in _STORE_FILES or os.path.realpath(file) == str(file) else None

    def _put(self, file: Path, data: bytes | None) -> None:
        if data is None:
            file.unlink()
        else:
            write_atomic(file, data, file.stat().st_mode & 0o777 if file.exists() else 0o600)


def _is_shared(path: str) -> bool:
    parts = path.split("/")
    return not _TRANSIENT.fullmatch(parts[-1]) and {"", ".", "..", ".git"}.isdisjoint(map(str.lower, parts))
