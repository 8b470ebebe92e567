"""The files of a store. MEMORY.md, Archive.md and .meta.json change together or not at all.

A write stages all three and then renames MEMORY.md: that is the commit. The staged MEMORY.md is made first, so
after a crash its presence says "roll back" and its absence "roll forward". Callers hold the store's lock.
"""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from .errors import StoreBlocked
from .files import make_folder, sync_folder, write_atomic, write_synced
from .markdown import has_conflict_markers
from .model import SAYINGS, Statement

META_VERSION = 1
MAX_FILE_BYTES = 64 * 2**20


class EditedMeanwhile(Exception):
    """An editor saved MEMORY.md after we read it. Nothing was written."""


class _Version(msgspec.Struct):
    version: int


class _Meta(_Version):
    statements: list[Statement]


def encode_meta(statements: Iterable[Statement]) -> bytes:
    return join_meta({statement.id: msgspec.json.encode(statement) for statement in statements})


def join_meta(lines: Mapping[str, bytes]) -> bytes:
    """One statement a line, in order of id, which keeps git's diffs small."""
    return b'{"version":%d,"statements":[\n%b\n]}\n' % (
        META_VERSION,
        b",\n".join(map(lines.__getitem__, sorted(lines))),
    )


def decode_meta(data: bytes) -> list[Statement]:
    """Raises ValueError if the data is damaged."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    if (version := msgspec.json.decode(data, type=_Version).version) > META_VERSION:
        raise StoreBlocked(f".meta.json has version {version}, from a newer lored; upgrade this one")
    statements = msgspec.json.decode(data, type=_Meta).statements
    ids = {statement.id for statement in statements}
    for each in statements:
        links = each.same + each.conflict + each.doubt + each.apart
        if not ids.issuperset(links) or not any(event.act in SAYINGS for event in each.events):
            raise ValueError(f"statement {each.id} is incomplete")
    return statements


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.index = path / "MEMORY.md"
        self.archive = path / "Archive.md"
        self.meta = path / ".meta.json"

    def read_text(self, file: Path) -> str:
        """The file as it is, line endings included; empty if there is none."""
        try:
            if file.stat().st_size > MAX_FILE_BYTES:
                raise StoreBlocked(f"{file} is over {MAX_FILE_BYTES >> 20} MiB; move the excess out of it")
            return file.read_bytes().decode()
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise StoreBlocked(f"{file} is not UTF-8; save it again as UTF-8") from None

    def read_statements(self) -> list[Statement]:
        return decode_meta(self.meta.read_bytes()) if self.meta.exists() else []

    def salvage_statements(self) -> list[Statement]:
        """Like `read_statements`, but damaged metadata is set aside: the Markdown is enough to go on."""
        try:
            return self.read_statements()
        except (ValueError, RecursionError):
            if has_conflict_markers(self.meta.read_text(errors="replace")):
                raise StoreBlocked(
                    f"{self.meta} has git conflict markers; abort the merge and run `lored sync`"
                ) from None
            self.meta.rename(self.path / f".meta.json.damaged-{time.time_ns()}")
            return []

    def set_aside(self) -> list[Path]:
        return sorted(self.path.glob(".meta.json.damaged-*"))

    def recover(self) -> None:
        """Finish or undo a write that was interrupted."""
        if _staged(self.index).exists():
            self._roll_back()
        else:
            self._roll_forward()

    def write(self, meta: bytes, archive: str | None, index: str, index_as_read: str) -> None:
        make_folder(self.path)
        changed = index != index_as_read
        try:
            write_synced(_staged(self.index), index.encode() if changed else b"")
            write_synced(_staged(self.meta), meta)
            if archive is not None:
                write_synced(_staged(self.archive), archive.encode())
            if changed:
                self._swap_index(index_as_read.encode())
            else:
                _staged(self.index).unlink()
        finally:
            self.recover()

    def _swap_index(self, as_read: bytes) -> None:
        """Editors ignore our lock, so look for their writes on both sides of the rename."""
        target = self.index.resolve()
        if not target.exists():
            if as_read:
                raise EditedMeanwhile
            os.replace(_staged(self.index), target)
            return
        with target.open("rb", buffering=0) as old:
            if old.read() != as_read or not os.path.samestat(os.fstat(old.fileno()), target.stat()):
                raise EditedMeanwhile
            os.replace(_staged(self.index), target)
            sync_folder(target.parent)
            old.seek(0)
            late = old.read()
        if not late.startswith(as_read):
            write_atomic(target, late)
            self._roll_back()
            raise EditedMeanwhile
        if appended := late[len(as_read) :]:
            with target.open("ab") as new:
                new.write(appended)

    def _roll_back(self) -> None:
        for file in (self.meta, self.archive, self.index):
            _staged(file).unlink(missing_ok=True)

    def _roll_forward(self) -> None:
        staged = [file for file in (self.archive, self.meta) if _staged(file).exists()]
        for file in staged:
            os.replace(_staged(file), file.resolve())
        if staged:
            sync_folder(self.path)


def _staged(file: Path) -> Path:
    target = file.resolve()
    return target.with_name(f".{target.name.lstrip('.')}.staged")
