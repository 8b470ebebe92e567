"""Finds memories for a query, and chooses the few that are worth an agent's context."""

import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from .admission import MAX_TEXT
from .files import Stamp, stamp
from .ledger import Ledger
from .model import Memory
from .scope import claim_of
from .search.memories import MemoryIndex, Note
from .store import Store
from .tokens import estimate_tokens

PER_PROMPT = 3
BRIEF_TOKENS = 600
# A scope of up to this many statements is analysed only when it is needed, which keeps an idle daemon small.
_QUICKLY_ANALYSED = 250
_OUR_TAG = re.compile(r"<(?=\s{0,8}/?\s{0,8}lored-memory)", re.IGNORECASE)
_PROMPT_INTRO = "Notes from the user's earlier sessions. What they say now takes precedence."
_BRIEF_INTRO = "About the user, from earlier sessions. What they say now takes precedence."

Visible = Callable[[Memory], bool]


class Recall:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = MemoryIndex()
        self._indexed: dict[str, Memory] = {}
        self._details_stamps: dict[str, Stamp | None] = {}
        self._overridden: dict[tuple[str, str | None], bool] = {}
        self._generation = self._warmed = -1

    def warm(self) -> None:
        """Index and analyse what is new now, rather than during the next prompt or write."""
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)
            is_new, self._warmed = self._warmed != self._generation, self._generation
            statements = list(ledger.statements.values()) if is_new else []
        sizes = Counter(statement.project for statement in statements)
        for statement in statements:
            if sizes[statement.project] > _QUICKLY_ANALYSED:
                claim_of(statement.text)

    def search(
        self, query: str, projects: Collection[str | None] | None = None, limit: int = 10
    ) -> list[tuple[Memory, float]]:
        """Memories and candidates, best first. In `projects`, None stands for global; omit it to search them all."""
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)
            self._catch_up_on_details()
            return [(ledger.memory(id), score) for id, score in self._index.search(query, projects, limit)]

    def for_prompt(self, prompt: str, project: str | None, visible: Visible = bool) -> list[Memory]:
        """Real matches only: memories first, and in a spare slot one candidate of this project."""
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)
            matches = [ledger.memory(id) for id, _ in self._index.recall(prompt, project)]
            matches = [each for each in matches if visible(each) and not self._is_overridden(ledger, each, project)]
            memories = [each for each in matches if each.standing == "active"]
            candidates = [each for each in matches if _is_quotable(ledger, each, project)]
        return (memories + candidates[:1])[:PER_PROMPT]

    def for_brief(self, project: str | None, visible: Visible = bool) -> list[Memory]:
        """Identity, then standing preferences, as many as fit the budget."""
        chosen: list[Memory] = []
        budget = BRIEF_TOKENS - estimate_tokens(_wrap(_BRIEF_INTRO, []))
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)
            standing = [
                each
                for each in ledger.memories.values()
                if each.kind in ("identity", "preference") and each.standing == "active"
                if each.project in (None, project)
            ]
            standing.sort(key=lambda each: (each.kind != "identity", each.by_agent, -each.adopted, -each.said))
            for memory in filter(visible, standing[:BRIEF_TOKENS]):
                cost = estimate_tokens(_line(memory)) + 1
                if cost <= budget and not self._is_overridden(ledger, memory, project):
                    chosen.append(memory)
                    budget -= cost
        return chosen

    def _catch_up(self, ledger: Ledger) -> None:
        if self._generation == self._store.keeper.generation:
            return
        memories, indexed = ledger.memories, self._indexed
        changed = [each for id, each in memories.items() if indexed.get(id) is not each]
        gone = (indexed.keys() - memories.keys()) | {each.id for each in changed if each.standing == "archived"}
        for id in gone:
            self._details_stamps.pop(id, None)
        # After another process's write every memory is a new object, though few have changed.
        changed = [each for each in changed if each.id not in gone and _gist(each) != _gist(indexed.get(each.id))]
        self._index.update(map(self._note, changed), gone)
        self._indexed, self._generation = dict(memories), self._store.keeper.generation
        self._overridden.clear()

    def _catch_up_on_details(self) -> None:
        edited = [id for id, seen in self._details_stamps.items() if self._details_stamp(self._indexed[id]) != seen]
        self._index.update([self._note(self._indexed[id]) for id in edited], ())

    def _details_stamp(self, memory: Memory) -> Stamp | None:
        with suppress(OSError, ValueError):
            return stamp(self._store.folder.path / (memory.details or ""))

    def _note(self, memory: Memory) -> Note:
        details = ""
        self._details_stamps.pop(memory.id, None)
        if memory.details:
            self._details_stamps[memory.id], details = self._details_stamp(memory), self._store.details(memory)
        return Note(memory.id, memory.text, memory.project, memory.standing != "active", details)

    def _is_overridden(self, ledger: Ledger, memory: Memory, project: str | None) -> bool:
        """In a project, its own rule beats a global one, unless only an agent vouches for it."""
        if project is None:
            return False
        if memory.project is not None:
            return memory.by_agent and ledger.global_rule_against(memory.text, project) is not None
        if (memory.id, project) not in self._overridden:
            related = ledger.scope(project).related(claim_of(memory.text))
            rules = (ledger.memory(statement.id) for statement, relation in related if relation == "conflict")
            is_beaten = any(rule.standing == "active" and (memory.by_agent or not rule.by_agent) for rule in rules)
            self._overridden[memory.id, project] = is_beaten
        return self._overridden[memory.id, project]


def prompt_context(memories: Iterable[Memory]) -> str:
    lines = list(map(_line, memories))
    return _wrap(_PROMPT_INTRO, lines) if lines else ""


def brief_context(memories: Iterable[Memory]) -> str:
    lines = list(map(_line, memories))
    return _wrap(_BRIEF_INTRO, lines) if lines else ""


def _wrap(intro: str, lines: list[str]) -> str:
    return "\n".join(["<lored-memory>", intro, *(_OUR_TAG.sub("‹", line) for line in lines), "</lored-memory>"])


def _line(memory: Memory) -> str:
    if memory.standing == "candidate":
        day = time.strftime("%Y-%m-%d", time.localtime(memory.said))
        return (
            f'- Unconfirmed: on {day} the user said "{memory.text}" If that still holds, '
            f"keep it with memory_adopt or `lored adopt {memory.id}`."
        )
    author = ", noted by an agent and not confirmed by the user" if memory.by_agent else ""
    # Only a line typed by hand can be longer.
    text = memory.text if len(memory.text) <= MAX_TEXT else f"{memory.text[:MAX_TEXT]}…"
    return f"- [{memory.kind}{author}] {text} (id {memory.id})"


def _is_quotable(ledger: Ledger, memory: Memory, project: str | None) -> bool:
    """A candidate of this project that does not contradict a memory."""
    rivals = (ledger.memory(id) for statement in memory.statements for id in statement.conflict)
    in_scope = memory.standing == "candidate" and memory.project == project
    return in_scope and project is not None and all(rival.standing != "active" for rival in rivals)


def _gist(memory: Memory | None) -> tuple[object, ...] | None:
    return memory and (memory.text, memory.project, memory.standing, memory.details)
