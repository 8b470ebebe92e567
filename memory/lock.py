"""A lock between processes and threads that frees itself when its holder dies."""

import os
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from .errors import LoredError
from .files import make_folder


class LockBusy(LoredError):
    """Someone else still holds the lock."""


@contextmanager
def locked(path: Path, timeout: float) -> Generator[None]:
    """Hold the lock at `path`; a thread may nest this. A negative timeout waits for ever."""
    make_folder(path.parent)
    try:
        held = _lock_at(path, os.getpid()).acquire(timeout, poll_interval=0.005)
    except Timeout:
        raise LockBusy(f"another lored command still holds {path}; try again when it is done") from None
    with held:
        yield


@cache
def _lock_at(path: Path, process: int) -> BaseFileLock:
    """A forked process must not use its parent's."""
    return FileLock(path, mode=0o600)
