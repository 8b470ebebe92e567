"""The Markdown is the truth: turns what a person added, edited, moved or deleted into events."""

from collections.abc import Callable

from .ledger import Ledger
from .markdown import DEFAULT_KIND, Document, Entry
from .model import SAYINGS, Act, Event, Memory, Statement, derive_id
from .updates import canonical

BY_HAND = "hand"

ProjectNamer = Callable[[str], str]
"""Gives the project that a heading stands for."""


def absorb(ledger: Ledger, index: Document, project_named: ProjectNamer) -> None:
    present: set[str] = set()
    changed: list[tuple[Entry, str, str | None]] = []
    for entry in index.entries():
        statement = ledger.statements.get(entry.id or "")
        project = entry.heading
        if project and not (statement and statement.project == project):
            project = entry.heading = project_named(project)
        if statement and statement.project == project and entry.shows(statement.text):
            _keep(ledger, statement, entry, present)
        else:
            changed.append((entry, entry.plain_text(), project))

    edited: list[tuple[Entry, str, str | None, Statement | None]] = []
    for entry, text, project in changed:
        former = None if entry.id in present else ledger.statements.get(entry.id or "")
        known = ledger.scope(project).find(text)
        if known and former in (None, known):
            if known.text != text and known.id not in present:
                known.text = text
                ledger.touch(known)
            _keep(ledger, known, entry, present)
        else:
            edited.append((entry, text, project, former))
            if former:
                present.add(former.id)

    shown = {ledger.memory(id).id for id in present}
    for memory in list(ledger.memories.values()):
        if memory.standing == "active" and memory.id not in shown:
            mark(ledger, memory, "deleted", BY_HAND)
    for memory in [memory for id in shown if (memory := ledger.memories[id]).standing != "active"]:
        bring_back(ledger, memory.id, BY_HAND)
    # One time for all: lines that arrive together do not replace each other.
    typed = ledger.event("typed", BY_HAND)
    for entry, text, project, former in edited:
        kind = entry.kind or DEFAULT_KIND
        if former:
            statement = reword(ledger, former, text, kind, project, typed)
        else:
            statement = ledger.say(text, kind, project, typed, entry.id)
        statement.details = entry.details
        entry.identify(statement.id)


def reword(ledger: Ledger, former: Statement, text: str, kind: str, project: str | None, typed: Event) -> Statement:
    """Give a memory new words or a new scope. It keeps its id and history; the old wording is archived."""
    id, wordings = former.id, ledger.memory(former.id).statements
    history = [event for each in wordings for event in each.events if event.act in SAYINGS or event.act == "adopted"]
    just_before = Event(typed.time - 0.0005, "edited" if project == former.project else "moved", typed.via)
    for each in wordings:
        ledger.record(each, just_before)
    ledger.remove(former)
    former.id, former.successor = ledger.free_id(retired_id(former)), id
    ledger.add(former)
    if twin := ledger.scope(project).find(text):
        history += (event for event in twin.events if event.act in SAYINGS)
        ledger.remove(twin)
    statement = ledger.say(text, kind, project, typed, id)
    statement.details = former.details
    statement.injected, former.injected = former.injected, 0
    for event in history:
        ledger.record(statement, event)
    return statement


def retired_id(statement: Statement) -> str:
    """The id under which a wording is archived once its own id has passed to a new wording."""
    return derive_id(statement.id, statement.project, canonical(statement.text))


def absorb_archive(ledger: Ledger, archive: Document) -> None:
    """After .meta.json was lost, what is in the archive stays archived."""
    for entry in archive.entries():
        text = entry.plain_text()
        if entry.id and entry.id not in ledger.statements and not ledger.scope(entry.heading).find(text):
            # Said at time zero, so that it replaces nothing.
            statement = ledger.say(
                text, entry.kind or DEFAULT_KIND, entry.heading, Event(0.0, "told", BY_HAND), entry.id
            )
            statement.details = entry.details
            if ledger.memory(statement.id).statements == (statement,):
                ledger.record(statement, ledger.event("deleted", BY_HAND))


def mark(ledger: Ledger, memory: Memory, act: Act, via: str) -> None:
    event = ledger.event(act, via)
    for statement in memory.statements:
        ledger.record(statement, event)


def bring_back(ledger: Ledger, id: str, via: str) -> None:
    """Make a memory active, even against a later rival."""
    if ledger.memory(id).reason not in (None, "replaced"):
        mark(ledger, ledger.memory(id), "restored", via)
    if ledger.memory(id).standing != "active":
        mark(ledger, ledger.memory(id), "chosen", via)


def _keep(ledger: Ledger, statement: Statement, entry: Entry, present: set[str]) -> None:
    present.add(statement.id)
    entry.identify(statement.id)
    if (entry.kind or statement.kind, entry.details) != (statement.kind, ledger.memory(statement.id).details):
        for each in ledger.memory(statement.id).statements:
            each.kind, each.details = entry.kind or statement.kind, entry.details
            ledger.touch(each)
