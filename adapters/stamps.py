"""Tells from file times alone whether a database has changed."""

import os
import time

_COMMIT_SECONDS = 2


def _version(path: str) -> tuple[int, ...]:
    """Empty if there is no such file. The change time is left out: SQLite run as root resets the owner of a log."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def file_versions(real_path: str) -> tuple[tuple[int, ...], ...]:
    """Of a database, its write-ahead log and its rollback journal."""
    return tuple(_version(real_path + suffix) for suffix in ("", "-wal", "-journal"))


def database_stamp(source: str) -> int:
    """Changes with every commit, which may touch only the write-ahead log, and once more shortly after."""
    versions = file_versions(os.path.realpath(source, strict=True))
    # A commit becomes visible only after its last write is synced, so a read straight after that write can miss it.
    fresh = any(0 <= time.time() - version[-1] / 1e9 < _COMMIT_SECONDS for version in versions if version)
    return hash((versions, fresh))
