"""One copy of a memory folder, as its files and the statements in them."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from ..edits import ProjectNamer, absorb, absorb_archive
from ..errors import LoredError
from ..folder import decode_meta
from ..keeper import ARCHIVE_TITLE, INDEX_TITLE
from ..ledger import Ledger
from ..markdown import Document, has_conflict_markers
from ..model import Act, Event, Statement

Files = dict[str, bytes]
"""By path within the folder."""

INDEX, ARCHIVE, META, TOMBSTONES = "MEMORY.md", "Archive.md", ".meta.json", ".tombstones"

_MARKER_LINE = re.compile(rb"^(?:(?:<{7}|>{7}|\|{7})(?: [^\n]*)?|={7})\r?(?:\n|\Z)", re.MULTILINE)


class Copy(NamedTuple):
    files: Files
    statements: list[Statement]


class _LedgerAt(Ledger):
    """Dates edits to when they were made, so that every machine derives the same events from them."""

    def __init__(self, statements: list[Statement], time: float) -> None:
        super().__init__(statements)
        self._time = max([time, *(statement.events[-1].time for statement in statements)])

    def event(self, act: Act, via: str) -> Event:
        self._time = round(self._time + 0.001, 3)
        return Event(self._time, act, via)


def saved_copy(files: Files, fallback: Files | None = None) -> Copy:
    """A copy as lored saved it. If its metadata is lost or damaged, that of `fallback` stands in."""
    for each in (files, fallback or {}):
        with suppress(KeyError, ValueError, RecursionError):
            return Copy(files, decode_meta(each[META]))
    return Copy(files, [])


def edited_copy(files: Files, base: Files, edited_at: float, project_named: ProjectNamer = str) -> Copy:
    """A copy whose Markdown may have been edited where no lored runs, such as on a git host's web page."""
    pages = {name: without_markers(files.get(name, b"")) for name in (INDEX, ARCHIVE)}
    pages = {name: text if text.strip(b"\xef\xbb\xbf \t\r\n") else b"" for name, text in pages.items()}
    ledger = _LedgerAt(saved_copy(files, base).statements, edited_at)
    if pages[INDEX]:
        index = document(INDEX, pages[INDEX])
        aliases = _folder_headings(index, ledger)
        absorb(ledger, index, lambda heading: aliases.get(heading) or project_named(heading))
        pages[INDEX] = str(index).encode()
    absorb_archive(ledger, document(ARCHIVE, pages[ARCHIVE]))
    return Copy(files | pages, list(ledger.statements.values()))


def document(name: str, data: bytes) -> Document:
    try:
        return Document(data.decode() or (INDEX_TITLE if name == INDEX else ARCHIVE_TITLE))
    except UnicodeDecodeError:
        raise LoredError(f"the other copy of {name} is not UTF-8; save it there again as UTF-8") from None


def has_markers(data: bytes) -> bool:
    return has_conflict_markers(data.decode(errors="replace"))


def without_markers(data: bytes) -> bytes:
    """Both sides of each conflict stay."""
    return _MARKER_LINE.sub(b"", data) if has_markers(data) else data


def _folder_headings(index: Document, ledger: Ledger) -> dict[str, str]:
    """The project that each heading such as `~/src/api` stood for on the machine that has that folder."""
    projects: defaultdict[str, list[str]] = defaultdict(list)
    for entry in index.entries():
        statement = ledger.statements.get(entry.id or "")
        if entry.heading and entry.heading.startswith(("~", "/")) and statement and statement.project:
            projects[entry.heading].append(statement.project)
    return {heading: heading if heading in named else named[0] for heading, named in projects.items()}
