"""Merges two copies of a memory folder that changed apart. It reads and writes no file, and knows nothing of git."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from zlib import crc32

from ..edits import ProjectNamer
from ..folder import encode_meta
from ..keeper import belongs_in_archive
from ..ledger import Ledger
from ..markdown import Document
from ..model import SAYINGS, Memory, Statement
from ..updates import canonical
from .copies import ARCHIVE, INDEX, META, TOMBSTONES, Copy, Files, document
from .statements import Purged, merge_statements
from .text import merge_text

_NO_MEMORY = "-"


def merge_copies(base: Copy, ours: Copy, theirs: Copy, purged: Purged, project_named: ProjectNamer = str) -> Copy:
    """Our tombstones must already include theirs, and `purged` answer for them."""
    merged = _merge_others(base.files, ours.files, theirs.files)
    if TOMBSTONES in ours.files:
        merged[TOMBSTONES] = ours.files[TOMBSTONES]
    known = ours.statements + theirs.statements
    ledger = Ledger(merge_statements(base.statements, ours.statements, theirs.statements, purged))
    if known or META in ours.files or META in theirs.files:
        merged[META] = encode_meta(ledger.statements.values())
    page = _Page(ledger, known, project_named)
    for name, belongs in ((INDEX, _belongs_in_index), (ARCHIVE, belongs_in_archive)):
        # A page that vanished on one side takes nothing with it.
        old = base.files.get(name, b"")
        text = merge_text(old, ours.files.get(name) or old, theirs.files.get(name) or old)
        shown = page.render(document(name, text), belongs)
        if text or any(shown.entries()):
            merged[name] = str(shown).encode()
    erased = {f"Lore/{each.id}.md" for each in known if each.id not in ledger.statements and _is_purged(each, purged)}
    erased -= {statement.details for statement in ledger.statements.values()}
    return Copy({path: data for path, data in merged.items() if path not in erased}, list(ledger.statements.values()))


class _Page:
    """Makes the entries of MEMORY.md or Archive.md agree with the merged ledger. Other text is left alone."""

    def __init__(self, ledger: Ledger, known: list[Statement], project_named: ProjectNamer) -> None:
        self._ledger, self._project_named = ledger, project_named
        self._ids = {(each.project, canonical(each.text)): _NO_MEMORY for each in known}
        self._ids |= {(each.project, canonical(each.text)): each.id for each in ledger.statements.values()}

    def render(self, page: Document, belongs: Callable[[Memory], bool]) -> Document:
        wanted = {id: memory for id, memory in self._ledger.memories.items() if belongs(memory)}
        seen: set[str] = set()
        for entry in page.entries():
            memory = wanted.get(entry.id or "")
            if memory and memory.project == entry.heading and entry.shows(memory.text):
                id = memory.id
            else:
                project = entry.heading and self._project_named(entry.heading)
                id = self._ids.get((project, canonical(entry.plain_text())), entry.id and _NO_MEMORY)
            if id in wanted and id not in seen:
                entry.identify(id)
                seen.add(id)
            elif id:
                entry.id = _NO_MEMORY
        page.show({**wanted, _NO_MEMORY: None})
        return page


def _merge_others(base: Mapping[str, bytes], ours: Mapping[str, bytes], theirs: Mapping[str, bytes]) -> Files:
    merged: Files = {}
    for path in sorted({*ours, *theirs} - {INDEX, ARCHIVE, META, TOMBSTONES}):
        old, mine, other = base.get(path), ours.get(path), theirs.get(path)
        if mine is None or other is None:
            # A change outlives a deletion.
            if (only := mine or other or b"") != old:
                merged[path] = only
        elif b"\0" in mine + other and len({old, mine, other}) == 3:
            name = PurePosixPath(path)
            merged[path], merged[str(name.with_stem(f"{name.stem}-{crc32(mine):08x}"))] = other, mine
        else:
            merged[path] = merge_text(old or b"", mine, other)
    return merged


def _belongs_in_index(memory: Memory) -> bool:
    return memory.standing == "active"


def _is_purged(statement: Statement, purged: Purged) -> bool:
    return all(purged(statement.project, event) for event in statement.events if event.act in SAYINGS)
