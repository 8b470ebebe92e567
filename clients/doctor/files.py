"""Who can get at lored's files, and whether there is room for more."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from ...daemon.home import Home
from ...daemon.settings import Settings
from .finding import Finding, fault, ok, warning
from .stores import memory_folder

LOW_SPACE_BYTES = 200_000_000
_OTHERS_READ = stat.S_IRGRP | stat.S_IROTH
_OTHERS_ENTER = stat.S_IXGRP | stat.S_IXOTH


def check_permissions(home: Home, settings: Settings | None) -> list[Finding]:
    folders, files = [home.root], [home.journal]
    if settings:
        memory = memory_folder(home, settings)
        files += memory.index, memory.archive, memory.meta
        files += [home.config] if settings.ingest.api_key else []
        folders += [] if memory.path.is_relative_to(home.root) else [memory.path]
    folders = [folder for folder in folders if folder.exists()]
    findings = [finding for folder in folders for finding in _check_folder(folder, files)]
    if settings and settings.ingest.api_key and not home.config.is_relative_to(home.root) and _is_shared(home.config):
        message = f"{home.config} may hold the API key, and other users can read it"
        findings.append(warning("permissions", message, f"run `chmod 600 {shlex.quote(str(home.config))}`"))
    return findings or [ok("permissions", "yours alone" if folders else f"{home.root} is not made yet")]


def check_space(home: Home) -> Iterator[Finding]:
    free = shutil.disk_usage(next(filter(Path.exists, (home.state, *home.state.parents)))).free
    if free < LOW_SPACE_BYTES:
        yield warning("disk", f"only {free / 1e6:.0f} MB are free", "make room; on a full disk, reading has to wait")


def _check_folder(folder: Path, private_files: list[Path]) -> Iterator[Finding]:
    quoted = shlex.quote(str(folder))
    if not folder.is_dir():
        yield fault("permissions", f"{folder} is not a folder", "move it out of the way")
        return
    if foreign := next(filter(_is_out_of_reach, _contents(folder)), None):
        remedy = f'run `sudo chown -R "$USER" {quoted}; chmod -R u+rwX {quoted}`, and never run lored with sudo'
        yield fault("permissions", f"{foreign} is not yours to read and write", remedy)
    elif exposed := next((file for file in private_files if _is_exposed(file, folder)), None):
        yield fault("permissions", f"other users can read {exposed}", f"run `chmod 700 {quoted}`")
    elif _is_shared(folder):
        yield warning("permissions", f"other users can list {folder}", f"run `chmod 700 {quoted}`")


def _contents(folder: Path) -> Iterator[Path]:
    yield folder
    for parent, folders, files in os.walk(folder):
        # git keeps its objects read-only.
        folders[:] = (name for name in folders if name != ".git")
        yield from (Path(parent, name) for name in (*folders, *files))


def _is_out_of_reach(path: Path) -> bool:
    # Settings are only read. A file that is gone was the daemon's, a moment ago.
    needed = os.R_OK if path.name == "config.toml" else os.R_OK | os.W_OK
    return not os.access(path, needed) and os.path.exists(path)


def _is_shared(path: Path) -> bool:
    return path.exists() and bool(path.stat().st_mode & _OTHERS_READ)


def _is_exposed(file: Path, top: Path) -> bool:
    way_in = [folder for folder in file.parents if folder.is_relative_to(top)]
    return bool(way_in) and _is_shared(file) and all(folder.stat().st_mode & _OTHERS_ENTER for folder in way_in)
