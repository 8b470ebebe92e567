"""Reading stored conversations."""

import time
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec

from ...memory.errors import LoredError
from ...memory.search.history import Filter
from ...memory.search.snippets import excerpt_of, snippet
from ..projects import CHAT_PROJECTS
from ..settings import known_harness
from ..views import MessageHit, MessageView, iso
from ..workspace import Workspace
from .arguments import EVERY_PROJECT, GLOBAL, Limit, parse_date

# A hit's text is cut to this, around the match; `around` gives it whole.
HIT_CHARACTERS = 2_000

_MESSAGES = """
    SELECT m.seq, m.place, s.harness, s.name, m.id, m.role, m.text, m.time, m.peer_id, m.sender, m.model,
        CASE WHEN p.folder != '' THEN p.project END
    FROM messages m CROSS JOIN sessions s ON s.id = m.session CROSS JOIN places p ON p.id = m.place"""


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def search(
        self,
        query: str,
        project: str = EVERY_PROJECT,
        limit: Limit = 10,
        harness: str | None = None,
        role: Literal["user", "assistant"] | None = None,
        since: str | None = None,
        until: str | None = None,
        snippets: bool = True,
    ) -> list[MessageHit]:
        """Best first. Chats that belong to no folder are part of every project's history. Dates are inclusive."""
        first, last = parse_date(since) if since else None, parse_date(until) if until else None
        if last and until and len(until) <= len("2026-06-01"):
            last += 86_400 - 0.001
        filter = Filter(self._places(project), harness and known_harness(harness), role, first, last)
        scores = dict(self._workspace.indexer.search(query, limit, filter))
        found = dict(select_messages(self._workspace, f"m.seq IN ({','.join(map(str, scores))})"))
        return [_hit(found[seq], query, score, snippets) for seq, score in scores.items() if seq in found]

    def around(
        self, session: str, message: str | None = None, turns: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 3
    ) -> list[MessageView]:
        """A message with the turns on each side of it. Without one, the start of the session."""
        in_order = """SELECT m.seq, m.id FROM sessions s JOIN messages m ON m.session = s.id WHERE s.name = ?
            ORDER BY s.id, m.position, m.seq"""
        with self._workspace.journal.reading() as db:
            rows = db.execute(in_order, (session,)).fetchall()
        index = next((index for index, (_, id) in enumerate(rows) if message in (id, None)), None)
        if index is None:
            raise LoredError("no such message is stored" if rows else "no such session is stored")
        seqs = [seq for seq, _ in rows[max(0, index - turns) : index + turns + 1]]
        found = dict(select_messages(self._workspace, f"m.seq IN ({','.join(map(str, seqs))})"))
        return [found[seq] for seq in seqs if seq in found]

    def activity(self, days: Limit = 30) -> dict[str, int]:
        """The number of messages on each of the last local days that had any."""
        per_day = """SELECT date(m.time, 'unixepoch', 'localtime') day, count(*)
            FROM sessions s CROSS JOIN messages m ON m.session = s.id WHERE s.last_time >= ?1 AND m.time >= ?1
            GROUP BY day"""
        with self._workspace.journal.reading() as db:
            return dict(db.execute(per_day, (time.time() - days * 86_400,)).fetchall())

    def choices(self) -> dict[str, list[str]]:
        """The projects and harnesses that a search can be narrowed to."""
        excluded = self._workspace.excluded_places()
        projects = {p.project for p in self._workspace.projects.places() if p.folder and p.id not in excluded}
        with self._workspace.journal.reading() as db:
            harnesses = [name for (name,) in db.execute("SELECT DISTINCT harness FROM sessions ORDER BY harness")]
        return {"projects": sorted(projects), "harnesses": harnesses}

    def _places(self, project: str) -> set[int] | None:
        excluded = self._workspace.excluded_places()
        if project == EVERY_PROJECT and not excluded:
            return None
        name = None if project in (EVERY_PROJECT, GLOBAL) else self._workspace.projects.name(project)
        places = self._workspace.projects.places()
        wanted = (p for p in places if project == EVERY_PROJECT or p.project == name or p.project in CHAT_PROJECTS)
        return {place.id for place in wanted} - excluded


def export_messages(workspace: Workspace) -> Iterator[MessageView]:
    with workspace.journal.reading() as db:
        sessions = db.execute("SELECT id FROM sessions ORDER BY harness, name").fetchall()
    excluded = workspace.excluded_places()
    for session in sessions:
        for _, message in select_messages(workspace, "m.session = ? ORDER BY m.position, m.seq", session, excluded):
            yield message


def select_messages(
    workspace: Workspace, condition: str, parameters: Sequence[object] = (), excluded: set[int] | None = None
) -> Iterator[tuple[int, MessageView]]:
    """Each message with its journal row, but for those of excluded folders."""
    excluded = workspace.excluded_places() if excluded is None else excluded
    with workspace.journal.reading() as db:
        for seq, place, *row in db.execute(f"{_MESSAGES} WHERE {condition}", parameters):
            if place not in excluded:
                yield seq, _view(*row)


def _view(harness: str, session: str, id: str, role: str, text: str, said: float, *rest: Any) -> MessageView:
    peer_id, sender, model, project = rest
    return MessageView(
        harness=harness,
        session=session,
        id=id,
        role=role,
        text=text,
        time=iso(said),
        peer_id=peer_id,
        sender=sender,
        model=model,
        project=project,
    )


def _hit(message: MessageView, query: str, score: float, with_snippet: bool) -> MessageHit:
    excerpt, highlights = snippet(message["text"], query) if with_snippet else ("", [])
    if len(message["text"]) > HIT_CHARACTERS:
        message["text"] = excerpt_of(message["text"], query, HIT_CHARACTERS)
    return MessageHit(**message, score=round(score, 3), snippet=excerpt, highlights=highlights)
