"""Finds memories for a query, and chooses the few that are worth an agent's context."""

import re
import time
from collections.abc import Callable, Collection, Iterable

from .ledger import Ledger
from .model import Memory
from .search.memories import MemoryIndex, Note
from .store import Store
from .tokens import estimate_tokens
from .updates import analyse

PER_PROMPT = 3
BRIEF_TOKENS = 600
_OUR_TAG = re.compile(r"<(?=\s{0,8}/?\s{0,8}lored-memory)", re.IGNORECASE)
_PROMPT_INTRO = "Notes from the user's earlier sessions. What they say now takes precedence."
_BRIEF_INTRO = "About the user, from earlier sessions. What they say now takes precedence."

Visible = Callable[[Memory], bool]


class Recall:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = MemoryIndex()
        self._indexed: dict[str, Note] = {}
        self._generation = -1

    def warm(self) -> None:
        """Bring the index up to date now, rather than during the next prompt."""
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)

    def search(
        self, query: str, projects: Collection[str | None] | None = None, limit: int = 10
    ) -> list[tuple[Memory, float]]:
        """Memories and candidates, best first. In `projects`, None stands for global; omit it to search them all."""
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)
            return [(ledger.memory(id), score) for id, score in self._index.search(query, projects, limit)]

    def for_prompt(self, prompt: str, project: str | None, visible: Visible = bool) -> list[Memory]:
        """Real matches only: memories first, and in a spare slot one candidate of this project."""
        with self._store.keeper.reading() as ledger:
            self._catch_up(ledger)
            matches = [ledger.memory(id) for id, _ in self._index.recall(prompt, project)]
            matches = [each for each in matches if visible(each) and not _is_overridden(ledger, each, project)]
            memories = [each for each in matches if each.standing == "active"]
            candidates = [each for each in matches if _is_quotable(ledger, each, project)]
        return (memories + candidates[:1])[:PER_PROMPT]

    def for_brief(self, project: str | None, visible: Visible = bool) -> list[Memory]:
        """Identity, then standing preferences, as many as fit the budget."""
        chosen: list[Memory] = []
        budget = BRIEF_TOKENS - estimate_tokens(_wrap(_BRIEF_INTRO, []))
        with self._store.keeper.reading() as ledger:
            standing = [
                each
                for each in ledger.memories.values()
                if each.kind in ("identity", "preference") and each.standing == "active"
                if each.project in (None, project)
            ]
            standing.sort(key=lambda each: (each.kind != "identity", each.by_agent, -each.adopted, -each.said))
            for memory in filter(visible, standing[:BRIEF_TOKENS]):
                cost = estimate_tokens(_line(memory)) + 1
                if cost <= budget and not _is_overridden(ledger, memory, project):
                    chosen.append(memory)
                    budget -= cost
        return chosen

    def _catch_up(self, ledger: Ledger) -> None:
        if self._generation == self._store.keeper.generation:
            return
        notes = {each.id: self._note(each) for each in ledger.memories.values() if each.standing != "archived"}
        changed = [note for id, note in notes.items() if self._indexed.get(id) != note]
        if changed or len(notes) != len(self._indexed):
            self._index.update(changed, self._indexed.keys() - notes.keys())
        self._indexed, self._generation = notes, self._store.keeper.generation

    def _note(self, memory: Memory) -> Note:
        details = self._store.details(memory) if memory.details else ""
        return Note(memory.id, memory.text, memory.project, memory.standing != "active", details)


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
    return f"- [{memory.kind}{author}] {memory.text} (id {memory.id})"


def _is_quotable(ledger: Ledger, memory: Memory, project: str | None) -> bool:
    """A candidate of this project that does not contradict a memory."""
    rivals = (ledger.memory(id) for statement in memory.statements for id in statement.conflict)
    in_scope = memory.standing == "candidate" and memory.project == project
    return in_scope and project is not None and all(rival.standing != "active" for rival in rivals)


def _is_overridden(ledger: Ledger, memory: Memory, project: str | None) -> bool:
    """In a project, its own rule beats a global one, unless only an agent vouches for it."""
    if memory.project is not None or project is None:
        return False
    related = ledger.scope(project).related(analyse(memory.text))
    rules = (ledger.memory(statement.id) for statement, relation in related if relation == "conflict")
    return any(rule.standing == "active" and (memory.by_agent or not rule.by_agent) for rule in rules)
