"""Search over memories, in RAM."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from .words import terms


class Note(NamedTuple):
    id: str
    text: str
    kind: str
    project: str | None
    candidate: bool
    details: str = ""


class MemoryIndex:
    def __init__(self) -> None:
        self._notes: dict[str, tuple[Note, set[str]]] = {}

    def update(self, notes: Iterable[Note], removed: Iterable[str]) -> None:
        for id in removed:
            self._notes.pop(id, None)
        self._notes.update((note.id, (note, set(terms(f"{note.text} {note.details}")))) for note in notes)

    def search(self, query: str, projects: Collection[str | None] | None, limit: int) -> list[tuple[str, float]]:
        wanted = set(terms(query))
        hits = [
            (note.id, float(sum(map(len, wanted & held))))
            for note, held in self._notes.values()
            if (projects is None or note.project in projects) and wanted & held
        ]
        return sorted(hits, key=lambda hit: -hit[1])[:limit]

    def recall(self, prompt: str, project: str | None) -> list[tuple[str, float]]:
        return [hit for hit in self.search(prompt, {None, project}, 8) if hit[1] >= 10]
