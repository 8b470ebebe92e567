"""Changes to several files that happen together or not at all."""

import contextlib
import errno
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from ...memory.errors import LoredError
from ...memory.files import write_atomic


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None
    after: bytes | None
    details: list[str] = field(default_factory=list[str])

    def __str__(self) -> str:
        verb = "create" if self.before is None else "delete" if self.after is None else "edit"
        return "\n    ".join([f"{verb} {self.path}", *self.details])


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def apply(changes: list[Change]) -> None:
    with contextlib.ExitStack() as undo:
        for change in changes:
            try:
                mode = _mode_to_keep(change)
                _write(change.path, change.after, mode)
            except OSError as error:
                raise LoredError(f"cannot write {change.path}: {error.strerror}; nothing was changed") from error
            undo.callback(_write, change.path, change.before, mode)
        undo.pop_all()


def _mode_to_keep(change: Change) -> int:
    if read(change.path) != change.before:
        raise LoredError(f"{change.path} has just been changed by another program; run the command again")
    if change.before is None:
        return 0o600
    mode = stat.S_IMODE(change.path.stat().st_mode)
    # Replacing the file would succeed, but whoever made it read-only meant it.
    if not mode & stat.S_IWUSR:
        raise PermissionError(errno.EACCES, "it is read-only")
    return mode


def _write(path: Path, content: bytes | None, mode: int) -> None:
    if content is not None:
        write_atomic(path, content, mode)
        os.chmod(path, mode)
        return
    path.resolve().unlink()
    # OpenClaw would take an empty folder for a broken plugin.
    if path.parent.name == "lored":
        with contextlib.suppress(OSError):
            path.parent.rmdir()
