"""A memory's life: writing, finding, confirming, forgetting."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec

from ...memory.ageing import DAY, State, Usage, usage
from ...memory.errors import BadInput, LoredError
from ...memory.extraction import guess_kind
from ...memory.model import Memory, Outcome
from ...memory.recall import Recall
from ...memory.search.snippets import snippet
from ..views import (
    AgeingReport,
    Conflict,
    MemoryDetail,
    MemoryHit,
    MemoryPage,
    MemoryView,
    Review,
    SourceView,
    WriteResult,
    iso,
)
from ..workspace import Workspace
from .arguments import EVERY_PROJECT, GLOBAL, Limit
from .history import select_messages

REVIEW_DAYS = 30
QUOTES = 5


class Memories:
    """`via` names the door or client that asks."""

    def __init__(self, workspace: Workspace, recall: Recall) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._recall = recall

    def listing(self, state: State | Literal["all"] | None = None, project: str = EVERY_PROJECT) -> list[MemoryView]:
        """By default, what is in MEMORY.md."""
        memories = self._in_scope(project)
        if state is None:
            memories = [memory for memory in memories if memory.standing == "active"]
        memories.sort(key=lambda memory: (memory.project or "", memory.kind, memory.text))
        return [view for view in self._views(memories) if state in (None, "all", view["state"])]

    def search(self, query: str, project: str = EVERY_PROJECT, limit: Limit = 10) -> list[MemoryHit]:
        """Memories and candidates, global or of the project, best first."""
        visible = self._workspace.visibility()
        hits = [hit for hit in self._recall.search(query, self._scopes(project), limit) if visible(hit[0])]
        return self._hits(hits, query)

    def browse(
        self,
        query: str = "",
        state: State | Literal["kept"] = "kept",
        kind: str | None = None,
        project: str = EVERY_PROJECT,
        offset: Annotated[int, msgspec.Meta(ge=0)] = 0,
        limit: Limit = 100,
    ) -> MemoryPage:
        """One page of exactly this scope, best match first, then newest first. "kept" is what is in MEMORY.md."""
        recent, now = self._store.activity.tally(), time.time()
        states, kinds, projects = Counter[str](), Counter[str](), Counter[str]()
        chosen: list[tuple[Memory, float]] = []
        for memory, score in self._matching(query.strip()):
            its_state, its_project = usage(memory, recent, now).state, memory.project or GLOBAL
            its_states = (its_state, "kept") if memory.standing == "active" else (its_state,)
            in_state, in_kind = state in its_states, kind in (None, memory.kind)
            in_project = project in (EVERY_PROJECT, its_project)
            for each in its_states:
                states[each] += in_kind and in_project
            kinds[memory.kind] += in_state and in_project
            projects[its_project] += in_state and in_kind
            if in_state and in_kind and in_project:
                chosen.append((memory, score))
        chosen.sort(key=lambda hit: (-hit[1], -hit[0].created, hit[0].id))
        page = self._hits(chosen[offset : offset + limit], query.strip())
        return MemoryPage(total=len(chosen), memories=page, states=+states, kinds=+kinds, projects=+projects)

    def show(self, id: str, as_activity: bool = True) -> MemoryDetail:
        """Everything about one memory. Leafing through them is not activity, or it would wake the dormant ones."""
        memory = self._get(id)
        if as_activity:
            self._store.activity.note("read", [memory.id])
        keys = [source.key for source in memory.sources[-QUOTES:]]
        quotes = select_messages(self._workspace, f"m.key IN ({','.join('?' * len(keys))}) ORDER BY m.time", keys)
        return MemoryDetail(
            **self._view(memory),
            details=self._store.details(memory),
            quotes=[message for _, message in quotes],
            replaced=self._views(filter(self._workspace.visibility(), self._store.earlier_versions(memory))),
            replaced_by=self._rival(memory),
        )

    def write(
        self, text: str, project: str, via: str, kind: str | None = None, details: str = "", by_agent: bool = False
    ) -> WriteResult:
        scope = self._scope_to_write(project)
        kind = kind or guess_kind(text)
        return self._result(
            self._store.write(text, via=via, kind=kind, project=scope, by_agent=by_agent, details=details)
        )

    def edit(self, id: str, text: str, via: str, kind: str | None = None) -> MemoryView:
        return self._view(self._store.edit(self._get(id).id, text, via=via, kind=kind))

    def adopt(self, id: str, via: str, by_agent: bool = False) -> WriteResult:
        return self._result(self._store.adopt(self._get(id).id, via=via, by_agent=by_agent))

    def forget(self, id: str, via: str) -> MemoryView:
        return self._view(self._store.forget(self._get(id).id, via=via))

    def restore(self, id: str, via: str) -> WriteResult:
        return self._result(self._store.restore(self._get(id).id, via=via))

    def undo_forget(self, id: str, via: str) -> MemoryView:
        return self._view(self._store.undo_forget(self._get(id).id, via=via))

    def restore_file(self) -> None:
        self._store.keeper.rewrite_index()

    def settle(self, keep: str, other: str, via: str, both: bool = False) -> None:
        self._store.settle(self._get(keep).id, self._get(other).id, both=both, via=via)

    def review(self, project: str = EVERY_PROJECT, limit: Limit = 1000) -> Review:
        """Possible conflicts; then what is held against a global rule, and the last 30 days' likeliest candidates."""
        memories = {memory.id: memory for memory in self._in_scope(project)}
        pairs = [pair for pair in self._store.conflicts() if all(memory.id in memories for memory in pair)][:limit]
        views = self._views(memory for pair in pairs for memory in pair)
        recent, disputed = time.time() - REVIEW_DAYS * DAY, {view["id"] for view in views}
        unpaired = (memory for memory in memories.values() if memory.id not in disputed)
        candidates = [m for m in unpaired if m.standing == "held" or (m.standing == "candidate" and m.said >= recent)]
        candidates.sort(key=lambda memory: (memory.standing != "held", -memory.score, memory.id))
        conflicts = [Conflict(older=older, newer=newer) for older, newer in zip(views[::2], views[1::2], strict=True)]
        return Review(conflicts=conflicts, candidates=self._views(candidates[:limit]))

    def ageing(self, project: str = EVERY_PROJECT) -> AgeingReport:
        views = self.listing(project=project)
        dormant, due = ([view for view in views if view["state"] == state] for state in ("dormant", "due"))
        return AgeingReport(dormant=dormant, due=due, archived=0)

    def prune(self, via: str) -> AgeingReport:
        """Archive what is due."""
        report = self.ageing()
        report["archived"] = len(self._store.prune(via=via, among=self._workspace.visibility()))
        return report

    def _get(self, id: str) -> Memory:
        memory = self._store.get(id.strip().lower())
        if not self._workspace.visibility()(memory):
            raise LoredError(f"{id} came from a folder that `exclude` now covers")
        return memory

    def _scopes(self, project: str) -> set[str | None] | None:
        if project == EVERY_PROJECT:
            return None
        return {None} if project == GLOBAL else {None, self._workspace.projects.name(project)}

    def _in_scope(self, project: str) -> list[Memory]:
        scopes, visible = self._scopes(project), self._workspace.visibility()
        return [each for each in self._store.memories() if (scopes is None or each.project in scopes) and visible(each)]

    def _matching(self, query: str) -> list[tuple[Memory, float]]:
        """The index knows neither the archive nor half-typed words, so the query also matches letter for letter."""
        memories = self._in_scope(EVERY_PROJECT)
        if not query:
            return [(memory, 0) for memory in memories]
        scores = {memory.id: score for memory, score in self._recall.search(query, None, len(memories))}
        words = query.lower().split()
        return [
            (memory, scores.get(memory.id, 0))
            for memory in memories
            if memory.id in scores or memory.id == query or all(map(memory.text.lower().__contains__, words))
        ]

    def _hits(self, hits: list[tuple[Memory, float]], query: str) -> list[MemoryHit]:
        results: list[MemoryHit] = []
        for view, (_, score) in zip(self._views(memory for memory, _ in hits), hits, strict=True):
            text, highlights = snippet(view["text"], query, len(view["text"])) if query else (view["text"], [])
            if query and not highlights:
                highlights = [match.span() for match in re.finditer(re.escape(query), text, re.IGNORECASE)]
            results.append(MemoryHit(**view, score=round(score, 3), snippet=text, highlights=highlights))
        return results

    def _scope_to_write(self, project: str) -> str | None:
        if project == GLOBAL:
            return None
        if not os.path.isabs(project):
            return self._workspace.projects.name(project)
        if self._workspace.exclusions.covers_folder(project):
            raise LoredError(f"not stored: the `exclude` setting covers {project}")
        if not os.path.isdir(project):
            raise BadInput(f"{project} is not a folder")
        return self._workspace.projects.register("", [project])[project].project

    def _result(self, outcome: Outcome) -> WriteResult:
        action, memory, replaced = outcome
        return WriteResult(
            action=action,
            id=memory.id,
            text=memory.text,
            project=memory.project,
            replaced=self._views(filter(self._workspace.visibility(), replaced)),
            contradicts=self._rival(memory),
        )

    def _rival(self, memory: Memory) -> MemoryView | None:
        rival = self._store.rival(memory)
        return self._view(rival) if rival and self._workspace.visibility()(rival) else None

    def _view(self, memory: Memory) -> MemoryView:
        return self._views([memory])[0]

    def _views(self, memories: Iterable[Memory]) -> list[MemoryView]:
        recent, now = self._store.activity.tally(), time.time()
        return [_view(memory, usage(memory, recent, now)) for memory in memories]


def _view(memory: Memory, use: Usage) -> MemoryView:
    return MemoryView(
        id=memory.id,
        text=memory.text,
        kind=memory.kind,
        project=memory.project,
        state=use.state,
        reason="held" if memory.standing == "held" else memory.reason,
        via=memory.via,
        by_agent=memory.by_agent,
        created=iso(memory.created),
        last_said=iso(memory.said),
        last_active=iso(use.active_at),
        injected=use.injected,
        adopted=memory.adopted,
        sources=[SourceView(harness=s.harness, session=s.session, message=s.message) for s in memory.sources],
    )
