"""The Markdown, the journal and the history index. Opening them in the usual way would repair them."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ...daemon import journal
from ...daemon.home import Home
from ...daemon.indexer import Indexer
from ...daemon.journal import Journal
from ...daemon.projects import project_named
from ...daemon.settings import Settings
from ...daemon.views import Status
from ...daemon.workspace import Workspace
from ...memory.folder import Folder
from ...memory.store import Store
from ..cli.output import count
from .finding import Finding, fault, fault_from, ok, warning

_START_AFRESH = "run `lored backfill`: it keeps the damaged file aside, and reads the logs that still exist again"


def memory_folder(home: Home, settings: Settings) -> Folder:
    return Workspace(home, settings, read_only=True).store.folder


def check_memory(home: Home, settings: Settings) -> Iterator[Finding]:
    folder = memory_folder(home, settings)
    yield from _set_aside("memory", folder.set_aside())
    with TemporaryDirectory() as scratch:
        copy = Store(Path(scratch), Path(scratch, "state"), project_named)
        for file in (folder.index, folder.archive, folder.meta):
            with suppress(FileNotFoundError):
                shutil.copyfile(file, Path(scratch, file.name))
        active = sum(memory.standing == "active" for memory in copy.memories())
        if problem := copy.keeper.problem:
            yield fault_from("memory", problem.replace(scratch, str(folder.path)), "mend the file")
        elif copy.folder.set_aside():
            remedy = "restore it from git or a backup; otherwise the memories stay, but lose their sources and counts"
            yield fault("memory", f"{folder.meta} is damaged", remedy)
        else:
            yield ok("memory", f"{count(active, 'memory', 'memories')} in {folder.path}")


def check_journal(home: Home) -> Iterator[Finding]:
    reader = Journal(home.journal, read_only=True)
    yield from _set_aside("journal", reader.set_aside_copies())
    if not home.journal.exists():
        yield ok("journal", "nothing is stored yet")
        return
    try:
        with closing(reader.connect()) as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            is_sound = version > 0 and db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
    except sqlite3.OperationalError as error:
        yield fault("journal", f"cannot open {home.journal}: {error}", "see the permissions")
        return
    except sqlite3.DatabaseError:
        version, is_sound = 0, False
    if version > journal.VERSION:
        yield fault("journal", f"{home.journal} was written by a newer lored", "upgrade this one")
    elif not is_sound:
        yield fault("journal", f"{home.journal} is damaged", _START_AFRESH)
    else:
        yield ok("journal", f"{home.journal} is sound, {home.journal.stat().st_size / 1e6:.1f} MB")


def check_index(home: Home, live: Status | None) -> Iterator[Finding]:
    with closing(Journal(home.journal, read_only=True)) as reader:
        is_behind = Indexer(home, reader).is_behind()
    if not is_behind:
        yield ok("index", "up to date")
    elif live and live["commits_owed"]:
        yield ok("index", "catching up")
    else:
        yield warning("index", "missing, damaged or behind", "run `lored flush`, or let the next search rebuild it")


def _set_aside(check: str, files: list[Path]) -> Iterator[Finding]:
    for file in files:
        yield warning(check, f"a damaged file was set aside as {file}", "delete it once you no longer need it")
