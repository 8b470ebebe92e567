"""What the last sync left behind, so that `status` needs neither git nor the network."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec

from ...memory.files import write_atomic
from ..home import Home
from ..views import TargetStatus
from ..workspace import Workspace


class Record(msgspec.Struct):
    detail: str = "never synced"
    error: str | None = None
    checksums: dict[str, int] = {}
    """Of the files as the last successful sync left them."""


def sync_status(workspace: Workspace) -> TargetStatus | None:
    """None unless the memory folder is a git repository. The backlog counts its files changed since the last sync."""
    folder, tombstones = workspace.store.folder, workspace.store.tombstones
    if not (folder.path / ".git").exists():
        return None
    record = _load(workspace.home)
    backlog = 0
    for file in (folder.index, folder.archive, folder.meta, tombstones.path, *folder.path.glob("Lore/*.md")):
        with suppress(OSError):
            backlog += crc32(file.read_bytes()) != record.checksums.get(file.relative_to(folder.path).as_posix())
    return TargetStatus(backlog=backlog, last_error=record.error, detail=record.detail)


def record_success(home: Home, remote: str | None, files: Mapping[str, bytes]) -> None:
    done = f"synced with {remote}" if remote else "committed, with no remote,"
    checksums = {path: crc32(data) for path, data in files.items() if path.isprintable()}
    _save(home, Record(f"{done} at {time.strftime('%Y-%m-%d %H:%M')}", None, checksums))


def record_failure(home: Home, error: str) -> None:
    _save(home, msgspec.structs.replace(_load(home), error=error.encode(errors="replace").decode()))


def _load(home: Home) -> Record:
    try:
        return msgspec.json.decode(_path(home).read_bytes(), type=Record)
    except (OSError, ValueError):
        return Record()


def _save(home: Home, record: Record) -> None:
    write_atomic(_path(home), msgspec.json.encode(record))


def _path(home: Home) -> Path:
    return home.state / "sync.json"
