"""Answers an agent's hook: the brief at the start of a session, and matching memories with each prompt."""

from contextlib import suppress

from ...memory.recall import Recall, brief_context, prompt_context
from ..hooks import HookEvent, format_reply, parse_event
from ..projects import CHAT_PROJECTS, folderless_project
from ..workspace import Workspace

BRIEF = "brief"


class Hook:
    def __init__(self, workspace: Workspace, recall: Recall) -> None:
        self._workspace = workspace
        self._recall = recall

    def answer(self, harness: str, payload: bytes) -> bytes:
        event = parse_event(harness, payload)
        return format_reply(harness, event, self._context(harness, event)) if event else b""

    def _context(self, harness: str, event: HookEvent) -> str:
        workspace, session = self._workspace, f"{harness}/{event.session}"
        if event.fresh_context:
            workspace.shown.clear(session)
        shown, project, visible = workspace.shown.to(session), self._project(harness, event), workspace.visibility()
        wants_brief = event.kind == "start" or (event.wants_brief and BRIEF not in shown)
        brief = self._recall.for_brief(project, visible) if wants_brief else []
        matches = self._recall.for_prompt(event.prompt, project, visible) if event.kind == "prompt" else []
        matches = [
            memory
            for memory in matches
            if not any(statement.id in shown for statement in memory.statements)
            # Quoting a session's own words back to it tells it nothing.
            if memory.standing == "active" or all(source.session != event.session for source in memory.sources)
        ]
        ids = [memory.id for memory in matches]
        # A full disk must not cost the prompt its memories.
        with suppress(OSError):
            workspace.shown.add(session, [*ids, BRIEF] if brief else ids)
            workspace.store.activity.note("injected", ids)
        contexts = brief_context(memory for memory in brief if memory.id not in ids), prompt_context(matches)
        return "\n".join(filter(None, contexts))

    def _project(self, harness: str, event: HookEvent) -> str | None:
        if not event.folder:
            return chats if (chats := folderless_project(harness)) in CHAT_PROJECTS else None
        if self._workspace.exclusions.covers_folder(event.folder):
            return None
        return self._workspace.projects.resolve(event.folder).project
