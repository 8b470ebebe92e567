"""The memory store: every way to read or change it."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from .activity import ActivityLog
from .admission import checked_details, checked_kind, checked_text, one_line
from .ageing import DAY, usage
from .details import add_details, erase_details, line_hashes, lines_brought, read_details
from .edits import ProjectNamer, bring_back, mark, reword
from .errors import LoredError
from .folder import Folder
from .keeper import Keeper
from .ledger import Ledger
from .model import CAPTURES, Capture, Event, Memory, Outcome, Source, Statement
from .privacy import find_secret, redact
from .tombstones import Subject, Tombstones
from .updates import analyse, canonical


class Store:
    """Markdown memories in `folder`. Its lock and counters go in `state`, which is not for sharing.

    Any number of threads and processes may use the same store. `project` is a project's name, or None for global.
    """

    def __init__(self, folder: Path, state: Path, project_named: ProjectNamer = str) -> None:
        self.folder = Folder(folder)
        self.keeper = Keeper(self.folder, state / "memory.lock", project_named)
        self.activity = ActivityLog(state / "activity.log")
        self.tombstones = Tombstones(folder / ".tombstones")

    def memories(self) -> list[Memory]:
        with self.keeper.reading() as ledger:
            return list(ledger.memories.values())

    def get(self, id: str) -> Memory:
        with self.keeper.reading() as ledger:
            return ledger.memory(id)

    def rival(self, memory: Memory) -> Memory | None:
        """What replaced `memory`, or holds it back."""
        with self.keeper.reading() as ledger:
            if memory.rival and memory.rival in ledger.statements:
                return ledger.memory(memory.rival)
            return ledger.global_rule_against(memory.text, memory.project) if memory.standing == "held" else None

    def earlier_versions(self, memory: Memory) -> list[Memory]:
        """What `memory` replaced, or was edited from, newest first."""
        ids = {statement.id for statement in memory.statements}
        rivals = {id for statement in memory.statements for id in statement.conflict}
        earlier = (
            other
            for other in self.memories()
            if other.standing == "archived" and other.id != memory.id
            if other.rival in ids or (other.id in rivals and other.said < memory.said)
        )
        return sorted(earlier, key=lambda other: other.said, reverse=True)

    def conflicts(self) -> list[tuple[Memory, Memory]]:
        """The pairs that a person should look at, older first. At least one of each is in MEMORY.md."""
        pairs: dict[tuple[str, str], tuple[Memory, Memory]] = {}
        with self.keeper.reading() as ledger:
            for memory in (each for each in ledger.memories.values() if each.standing == "active"):
                apart = {ledger.memory(id).id for each in memory.statements for id in each.apart}
                others = [ledger.memory(id) for each in memory.statements for id in each.conflict]
                doubts = (ledger.memory(id) for each in memory.statements for id in each.doubt)
                for other in others + [other for other in doubts if other.standing == "active"]:
                    if other.standing != "archived" and other is not memory and other.id not in apart:
                        older, newer = sorted((memory, other), key=lambda each: (each.said, each.id))
                        pairs[older.id, newer.id] = older, newer
        return sorted(pairs.values(), key=lambda pair: pair[1].said, reverse=True)

    def details(self, memory: Memory) -> str:
        """The text of the memory's file under Lore/, if it has one."""
        return read_details(self.folder, memory.details)

    def write(
        self,
        text: str,
        *,
        via: str,
        kind: str = "fact",
        project: str | None = None,
        by_agent: bool = False,
        details: str = "",
    ) -> Outcome:
        """Remember `text` in these words. An agent's statement that contradicts the owner is held for review."""
        text, kind = checked_text(text), checked_kind(kind)
        details = checked_details(details)

        def write(ledger: Ledger) -> Outcome:
            act = ("disputed" if ledger.global_rule_against(text, project) else "written") if by_agent else "told"
            event = replace(ledger.event(act, via), details=line_hashes(details))
            memory = ledger.memory(ledger.say(text, kind, project, event).id)
            if details and memory.standing != "held":
                statement = ledger.statements[memory.id]
                statement.details = memory.details or f"Lore/{memory.id}.md"
                ledger.touch(statement)
                add_details(self.folder, statement.details, details)
            return _outcome(ledger, memory.id)

        return self.keeper.change(write)

    def edit(self, id: str, text: str, *, via: str, kind: str | None = None) -> Memory:
        """Reword a memory, as a person would in MEMORY.md. It keeps its id."""
        text, kind = checked_text(text), kind and checked_kind(kind)

        def edit(ledger: Ledger) -> Memory:
            former = ledger.statements[ledger.memory(id).id]
            edited = reword(ledger, former, text, kind or former.kind, former.project, ledger.event("typed", via))
            return ledger.memory(edited.id)

        return self.keeper.change(edit)

    def capture(self, captures: Sequence[Capture]) -> list[Memory]:
        """Take in what an extractor found, and return the memories that are new or have a new standing.

        Giving the same captures again changes nothing.
        """

        def capture(ledger: Ledger) -> list[Memory]:
            self._capture(ledger, captures)
            memories = ledger.memories
            changed = ((memories[id], before) for id, before in ledger.changed.items() if id in memories)
            return [now for now, before in changed if not before or before.standing != now.standing]

        return self.keeper.change(capture) if captures else []

    def recapture(self, captures: Sequence[Capture], message_keys: Collection[str]) -> list[Memory]:
        """Make `captures` all that was extracted from these messages. Returns the memories that this removes.

        A statement that anyone has acted on stays, unless it holds a secret.
        """
        wanted = {
            (canonical(_printable(each.text)), each.project is None, each.event.act, each.event.source)
            for each in captures
        }

        def outdated(statement: Statement, event: Event) -> bool:
            if not (event.source and event.source.key in message_keys):
                return False
            if (canonical(statement.text), statement.project is None, event.act, event.source) in wanted:
                return False
            by_extractor = event.via == event.source.harness and all(each.act in CAPTURES for each in statement.events)
            return by_extractor or find_secret(statement.text) is not None

        def recapture(ledger: Ledger) -> list[Memory]:
            before = [memory for memory in ledger.memories.values() if memory.standing == "active"]
            # A message dated in the future is given the present time, so it keeps the one that it got first.
            said: dict[Source | None, float] = {
                e.source: e.time for each in ledger.statements.values() for e in each.events if e.source
            }
            times = (said.get(each.event.source, each.event.time) for each in captures)
            dated = (c._replace(event=replace(c.event, time=at)) for c, at in zip(captures, times, strict=True))
            self._capture(ledger, dated)
            ledger.drop_events(outdated)
            return [memory for memory in before if memory.id not in ledger.statements]

        return self.keeper.change(recapture)

    def adopt(self, id: str, *, via: str, by_agent: bool = False) -> Outcome:
        """Confirm a memory, or promote a candidate."""

        def adopt(ledger: Ledger) -> Outcome:
            memory = ledger.memory(id)
            if memory.standing == "archived":
                raise LoredError(f"{id} is archived ({memory.reason}); `lored restore {id}` brings it back")
            if by_agent and memory.standing == "held":
                raise LoredError(f"{id} contradicts the user's own words; only they can accept it, in `lored review`")
            mark(ledger, memory, "adopted", via)
            if not by_agent and ledger.memory(id).by_agent:
                mark(ledger, memory, "chosen", via)
            return _outcome(ledger, id)

        return self.keeper.change(adopt)

    def forget(self, id: str, *, via: str) -> Memory:
        """Move a memory to the archive. Importing it again does not bring it back; `restore` does."""

        def forget(ledger: Ledger) -> Memory:
            # A replaced one too, or a purge of its replacement would bring it back.
            if ledger.memory(id).reason in (None, "replaced"):
                mark(ledger, ledger.memory(id), "forgotten", via)
            return ledger.memory(id)

        return self.keeper.change(forget)

    def undo_forget(self, id: str, *, via: str) -> Memory:
        """Put it back as it was: unlike `restore`, this leaves a candidate a candidate."""

        def undo(ledger: Ledger) -> Memory:
            if ledger.memory(id).reason == "forgotten":
                mark(ledger, ledger.memory(id), "restored", via)
            return ledger.memory(id)

        return self.keeper.change(undo)

    def restore(self, id: str, *, via: str) -> Outcome:
        def restore(ledger: Ledger) -> Outcome:
            if ledger.memory(id).standing != "archived":
                raise LoredError(f"{id} is not archived, so there is nothing to restore")
            bring_back(ledger, id, via)
            return _outcome(ledger, id)

        return self.keeper.change(restore)

    def settle(self, keep: str, other: str, *, both: bool, via: str) -> None:
        """Answer a conflict: `keep` replaces `other`, or both hold."""

        def settle(ledger: Ledger) -> None:
            kept, second = ledger.memory(keep), ledger.memory(other)
            if kept is second or kept.project != second.project:
                raise LoredError(f"{keep} and {other} are not two memories of one scope")
            for one, two in product(kept.statements, second.statements):
                ledger.link(one, two, "apart" if both else "conflict")
            if not both:
                mark(ledger, kept, "chosen", via)
            for id in (keep, other) if both else ():
                if (memory := ledger.memory(id)).standing in ("candidate", "held"):
                    mark(ledger, memory, "adopted" if memory.standing == "candidate" else "chosen", via)

        self.keeper.change(settle)

    def prune(self, *, via: str, among: Callable[[Memory], bool] = bool) -> list[Memory]:
        """Archive the memories that are due."""

        def prune(ledger: Ledger) -> list[Memory]:
            recent, now = self.activity.tally(), time.time()
            due = [m for m in ledger.memories.values() if usage(m, recent, now).state == "due" and among(m)]
            for memory in due:
                mark(ledger, memory, "pruned", via)
            return due

        return self.keeper.change(prune)

    def purge(self, subjects: dict[tuple[Subject, str], float]) -> None:
        """Erase what these subjects said up to the given times, for good. What that had replaced comes back."""

        def purge(ledger: Ledger) -> None:
            # Tombstones first: if we die here, purging again finishes the job and nothing returns meanwhile.
            self.tombstones.add(subjects)
            left = ledger.statements.values()
            files, lines = {f"Lore/{each.id}.md" for each in left}, lines_brought(left)
            ledger.drop_events(lambda statement, event: self.tombstones.cover_event(statement.project, event))
            erase_details(self.folder, files - {each.details or "" for each in left}, lines - lines_brought(left))

        self.keeper.change(purge)

    def rename_project(self, old: str, new: str, *, keep_old: bool) -> None:
        def rename(ledger: Ledger) -> None:
            statements = [each for each in ledger.statements.values() if each.project == old]
            originals = list(map(copy, statements))
            for statement in () if keep_old else statements:
                ledger.remove(statement)
            ledger.graft(originals, new)

        if any(memory.project == old for memory in self.memories()):
            self.keeper.change(rename)

    def fold_activity(self) -> None:
        """Move the counters into .meta.json, if they have gathered for a day."""

        def fold(ledger: Ledger) -> None:
            recent = self.activity.tally()
            for id in recent.last.keys() & ledger.statements.keys():
                statement = ledger.statements[id]
                statement.injected += recent.injected[id]
                statement.active_at = max(statement.active_at, recent.last[id])
                ledger.touch(statement)

        since = self.activity.tally().since
        if since and abs(time.time() - since) >= DAY:
            with self.keeper.exclusive():
                self.keeper.change(fold)
                self.activity.clear()

    def _capture(self, ledger: Ledger, captures: Iterable[Capture]) -> None:
        self.tombstones.refresh()
        for text, kind, project, event, score, from_assistant in captures:
            text = _printable(text)
            if self.tombstones.cover_event(project, event) or (from_assistant and _is_known(ledger, text, project)):
                continue
            statement = ledger.say(text, kind, project, event)
            if round(score, 3) > statement.score:
                statement.score = round(score, 3)
                ledger.touch(statement)


def _printable(text: str) -> str:
    return text if text.isprintable() else redact(one_line(text))


def _is_known(ledger: Ledger, text: str, project: str | None) -> bool:
    """An assistant that repeats what it was told must not count as a source."""
    claim = analyse(text)
    return any(relation == "same" for scope in {project, None} for _, relation in ledger.scope(scope).related(claim))


def _outcome(ledger: Ledger, id: str) -> Outcome:
    memory = ledger.memory(id)
    were_active = {each.id for each in ledger.changed.values() if each and each.standing == "active"}
    replaced = [each for each in map(ledger.memory, sorted(were_active)) if each.standing == "archived"]
    if memory.standing == "held":
        return Outcome("held", memory, [])
    if replaced:
        return Outcome("replaced", memory, replaced)
    was_active = any(statement.id in were_active for statement in memory.statements)
    return Outcome("duplicate" if was_active else "added", memory, [])
