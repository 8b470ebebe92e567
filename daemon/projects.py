"""The one resolver from folders to projects. It remembers folders that are gone, and follows a change of remote."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..adapters import ADAPTERS
from ..memory.errors import BadInput, StoreBlocked
from ..memory.privacy import redact
from ..memory.store import Store
from .checkouts import Checkout, locate, remote_name
from .journal import Journal

_ADDRESS = re.compile(r"(?:[\w+]++://|[\w.-]++@[\w.-]++:)\S++")


class Place(NamedTuple):
    """A folder that an agent worked in, and the project it then belonged to."""

    id: int
    folder: str
    root: str
    project: str
    birthmark: str


def folderless_project(harness: str) -> str:
    """Where words said in no known folder are filed. Making them global would carry them into every project."""
    return f"({harness})"


CHAT_PROJECTS = frozenset(folderless_project(name) for name, adapter in ADAPTERS.items() if adapter.chat)


def could_be_project(name: str) -> bool:
    """Paths and remotes have a slash, which a heading such as "Notes" lacks."""
    return "/" in name or name in map(folderless_project, ADAPTERS)


def project_named(heading: str) -> str:
    """The project that a person means by a heading in MEMORY.md."""
    path = os.path.expanduser(heading)
    if not os.path.isabs(path):
        if _ADDRESS.fullmatch(heading):
            return remote_name(heading, "/")
        heading = redact(heading)
        return heading.lower() if "/" in heading else heading
    return locate(path).project if os.path.isdir(path) else path


class Projects:
    def __init__(self, journal: Journal, store: Store) -> None:
        self._journal = journal
        self._store = store

    def places(self) -> list[Place]:
        with self._journal.reading() as db:
            return list(map(Place._make, db.execute("SELECT * FROM places")))

    def resolve(self, folder: str) -> Checkout:
        if not os.path.isdir(folder):
            return self._as_last_seen(folder) or locate(folder)
        checkout = locate(folder)
        if checkout.birthmark:
            self._follow_rename(checkout)
        return checkout

    def name(self, project: str) -> str:
        """The project that a caller means by an absolute folder, or by a name such as `list` shows."""
        if os.path.isabs(project):
            return self.resolve(project).project
        name = project_named(project)
        known = {place.project for place in self.places()}
        if name in known or any(memory.project == name for memory in self._store.memories()):
            return name
        raise BadInput(f"{project!r} is neither a folder nor a known project")

    def register(self, harness: str, folders: Iterable[str | None]) -> dict[str | None, Place]:
        """The place of each folder, recorded if it is new."""
        unknown = Checkout("", folderless_project(harness), "")
        rows = {folder: (folder or "", *(self.resolve(folder) if folder else unknown)) for folder in folders}
        find = "SELECT * FROM places WHERE folder = ? AND root = ? AND project = ? AND birthmark = ?"
        with self._journal.reading() as db:
            found = {folder: db.execute(find, row).fetchone() for folder, row in rows.items()}
        if new := [folder for folder, place in found.items() if not place]:
            with self._journal.writing() as db:
                for folder in new:
                    id = db.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, ?)", rows[folder]).lastrowid
                    found[folder] = id, *rows[folder]
        return {folder: Place._make(place) for folder, place in found.items()}

    def _as_last_seen(self, folder: str) -> Checkout | None:
        latest = "SELECT root, project, birthmark FROM places WHERE folder = :path OR root = :path ORDER BY id DESC"
        with self._journal.reading() as db:
            for path in (folder, *map(str, Path(folder).parents)):
                row = db.execute(f"{latest} LIMIT 1", {"path": path}).fetchone()
                if row and (path == folder or row[2]):
                    return Checkout._make(row)
        return None

    def _follow_rename(self, now: Checkout) -> None:
        """A repository that was made, moved or given another remote takes its memories and history along."""
        formerly = """SELECT * FROM places WHERE (birthmark = :birthmark AND (project, root) != (:project, :root))
            OR (birthmark = '' AND instr(root || '/', :root || '/') = 1)"""
        with self._journal.reading() as db:
            places = [Place._make(row) for row in db.execute(formerly, now._asdict())]
        places = [place for place in places if place.birthmark or locate(place.folder) == now]
        if not places:
            return
        try:
            for old in {place.project for place in places} - {now.project}:
                roots = {place.root for place in self.places() if place.project == old}
                still_used = any(os.path.isdir(root) and locate(root).project == old for root in roots)
                self._store.rename_project(old, now.project, keep_old=still_used)
        except StoreBlocked:
            return  # The places keep their old name, so the next request tries again.
        with self._journal.writing() as db:
            update = "UPDATE places SET root = ?, project = ?, birthmark = ? WHERE id = ?"
            db.executemany(update, [(*now, place.id) for place in places])
