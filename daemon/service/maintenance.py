"""The calls that rewrite stored history: purging a source, and applying today's rules to what is kept."""

import time
from math import inf
from typing import Literal

from ...memory.errors import BadInput
from ...memory.lock import locked
from ...memory.model import SAYINGS, Capture, Event, Memory
from ...memory.privacy import redact
from ...memory.tombstones import Subject
from ..committer import Span, captures_in, commit
from ..journal import start_new_epoch
from ..targets import configured_targets
from ..targets.foreground import send_committed
from ..views import PurgeResult, ReprocessResult
from ..workspace import Workspace

LOCK_SECONDS = 60

Origin = Literal["via", "session", "project"]

_FROM_ORIGIN: dict[Origin, str] = {
    "via": "session IN (SELECT id FROM sessions WHERE harness = ?)",
    "session": "session IN (SELECT id FROM sessions WHERE name = ?)",
    "project": "place IN (SELECT id FROM places WHERE project = ?)",
}
_RECOUNT = """UPDATE sessions SET (messages, last_time, last_seq) = (
    SELECT count(*), coalesce(max(time), 0), coalesce(max(seq), 0) FROM messages WHERE session = sessions.id)"""


class Maintenance:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def commit(self) -> None:
        """Make the commits that are owed."""
        commit(self._workspace, wait=LOCK_SECONDS)
        for target in configured_targets(self._workspace):
            send_committed(target)

    def purge(self, origin: Origin, name: str, apply: bool = False) -> PurgeResult:
        """Erase all that one writer, session or project has said so far. Without `apply`, only count it."""
        workspace = self._workspace
        name = self._canonical(origin, name)
        with workspace.journal.reading() as db:
            keys = {key for (key,) in db.execute(f"SELECT key FROM messages WHERE {_FROM_ORIGIN[origin]}", (name,))}
        memories = sum(_comes_only_from(memory, origin, name, keys) for memory in workspace.store.memories())
        if apply:
            self._erase(origin, name)
        damaged = workspace.journal.set_aside_copies() + workspace.store.folder.set_aside()
        return PurgeResult(
            messages=len(keys), memories=memories, applied=apply, untouched_files=list(map(str, damaged))
        )

    def reprocess(self) -> ReprocessResult:
        workspace = self._workspace
        with locked(workspace.home.pipeline_lock, LOCK_SECONDS):
            redacted = self._redact_again()
            before = {memory.id for memory in workspace.store.memories() if memory.standing == "active"}
            captures, keys = self._extract_again()
            removed = workspace.store.recapture(captures, keys)
            after = {memory.id for memory in workspace.store.memories() if memory.standing == "active"}
            commit(workspace)
        texts = [redact(memory.text) for memory in removed]
        return ReprocessResult(messages=len(keys), redacted=redacted, added=len(after - before), removed=texts)

    def _canonical(self, origin: Origin, name: str) -> str:
        if not name.strip():
            raise BadInput(f"--{origin} needs a value")
        if origin == "project":
            return self._workspace.projects.name(name)
        prefix = f"{self._workspace.settings.ingest.session_id_prefix}__"
        return name.split("__", 2)[-1] if origin == "session" and name.startswith(prefix) else name

    def _erase(self, origin: Origin, name: str) -> None:
        workspace = self._workspace
        with locked(workspace.home.pipeline_lock, LOCK_SECONDS):
            with workspace.journal.writing() as db:
                keys = db.execute(f"SELECT key FROM messages WHERE {_FROM_ORIGIN[origin]}", (name,))
                # A message's own tombstone stops its copies in forks, whatever time they claim.
                subjects: dict[tuple[Subject, str], float] = {("message", key): inf for (key,) in keys}
                subjects[origin, name] = time.time() + 0.01
                workspace.store.purge(subjects)
                db.execute(f"DELETE FROM messages WHERE {_FROM_ORIGIN[origin]}", (name,))
                db.execute(_RECOUNT)
                db.execute("DELETE FROM sessions WHERE messages = 0")
                start_new_epoch(db)
            workspace.indexer.catch_up()
            workspace.journal.scrub()

    def _redact_again(self) -> int:
        journal = self._workspace.journal
        with journal.reading() as db:
            rows = db.execute("SELECT seq, text FROM messages")
            changed = [(clean, seq) for seq, text in rows if (clean := redact(text)) != text]
        if changed:
            with journal.writing() as db:
                db.executemany("UPDATE messages SET text = ? WHERE seq = ?", changed)
                start_new_epoch(db)
        journal.scrub()
        return len(changed)

    def _extract_again(self) -> tuple[list[Capture], set[str]]:
        """What today's extractor finds, and the messages that it looked at."""
        excluded = self._workspace.excluded_places()
        with self._workspace.journal.reading() as db:
            # Keys first: a message that arrives meanwhile then keeps what it has.
            keys = {key for key, place in db.execute("SELECT key, place FROM messages") if place not in excluded}
            spans = map(Span._make, db.execute("SELECT id, harness, name, 0, last_seq FROM sessions").fetchall())
            return [capture for span in spans for capture in captures_in(db, span, excluded)], keys


def _comes_only_from(memory: Memory, origin: Origin, name: str, keys: set[str]) -> bool:
    def matches(event: Event) -> bool:
        if origin == "via" and name in (event.via, event.via.partition(":")[0]):
            return True
        return bool(event.source and (event.source.key in keys or (origin, name) == ("session", event.source.session)))

    sayings = (event for statement in memory.statements for event in statement.events if event.act in SAYINGS)
    return (origin, name) == ("project", memory.project) or all(map(matches, sayings))
