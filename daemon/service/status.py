"""Whether each harness is healthy, how far behind it is, and its last error."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...adapters import ADAPTERS
from .. import VERSION
from ..backlog import Backlog
from ..committer import owed
from ..journal import mark
from ..projects import could_be_project
from ..settings import known_harness
from ..sync import sync_status
from ..targets import configured_targets
from ..views import HarnessStatus, SessionStatus, Status, TargetStatus, iso
from ..workspace import Workspace

# A working agent can log this much tool output between two messages; more suggests that we no longer see them.
WORDLESS_BYTES = 4 * 2**20


class Live(NamedTuple):
    """What only a running daemon knows."""

    pid: int
    started: float
    paused: bool
    backlogs: Mapping[str, Backlog]
    errors: Mapping[str, str]
    """By task. A harness's task has its name."""


class Health:
    def __init__(self, workspace: Workspace, live: Callable[[], Live] | None) -> None:
        self._workspace = workspace
        self._live = live

    def status(self, harnesses: list[str] | None = None) -> Status:
        workspace, live = self._workspace, self._live() if self._live else None
        standings = Counter(memory.standing for memory in workspace.store.memories())
        with workspace.journal.reading() as db:
            stored = {name for (name,) in db.execute("SELECT DISTINCT harness FROM sessions")}
            names = [name for name in ADAPTERS if name in stored or workspace.settings.harness(name).enabled]
            shown = {name: self._harness(db, name, live) for name in map(known_harness, harnesses or names)}
        return Status(
            running=live is not None,
            paused=bool(live and live.paused),
            pid=live.pid if live else None,
            started=iso(live.started) if live else None,
            version=VERSION,
            memory_dir=str(workspace.store.folder.path),
            messages=sum(harness["messages"] for harness in shown.values()),
            memories=standings["active"],
            candidates=standings["candidate"] + standings["held"],
            commits_owed=len(owed(workspace)),
            problems=self._problems(live),
            harnesses=shown,
            targets=self._targets(),
        )

    def sessions(self, harnesses: list[str] | None = None) -> list[SessionStatus]:
        prefix = self._workspace.settings.ingest.session_id_prefix
        query = "SELECT harness, name, messages, last_time, last_seq > committed_seq FROM sessions ORDER BY last_time"
        with self._workspace.journal.reading() as db:
            return [
                SessionStatus(
                    harness=harness,
                    session=name,
                    key=f"{prefix}__{harness}__{name}",
                    messages=messages,
                    last_message=iso(last_time),
                    commit_owed=bool(is_owed),
                )
                for harness, name, messages, last_time, is_owed in db.execute(query)
                if not harnesses or harness in harnesses
            ]

    def _targets(self) -> dict[str, TargetStatus]:
        targets = {target.name: target.status() for target in configured_targets(self._workspace)}
        return targets | ({"sync": sync} if (sync := sync_status(self._workspace)) else {})

    def _problems(self, live: Live | None) -> list[str]:
        settings, store = self._workspace.settings, self._workspace.store
        problems = [store.keeper.problem] if store.keeper.problem else []
        if os.path.isdir(store.folder.path) and not os.access(store.folder.path, os.W_OK):
            problems.append(f"{store.folder.path} is read-only; writes and edits by hand wait until it is writable")
        scopes = {memory.project for memory in store.memories() if memory.standing == "active"}
        if strays := sorted(name for name in scopes if name and not could_be_project(name)):
            problems.append(
                f"headings in MEMORY.md name no project, so no agent is given their lines: {', '.join(strays[:5])}. "
                "Move the lines under `## Global`, a folder's path or a remote; `###` makes a plain subheading"
            )
        if live:
            problems += (error for task, error in live.errors.items() if task not in ADAPTERS)
        for name, harness in settings.ingest.harnesses.items():
            if harness.enabled and harness.mode != "off" and (reason := settings.why_off(name)):
                problems.append(f"{name} is not read: {reason}")
        damaged = self._workspace.journal.set_aside_copies() + store.folder.set_aside()
        problems += (
            f"a damaged file was set aside as {path}; delete it once you no longer need it" for path in damaged
        )
        return list(dict.fromkeys(problems))

    def _harness(self, db: sqlite3.Connection, name: str, live: Live | None) -> HarnessStatus:
        settings = self._workspace.settings
        totals = "SELECT count(*), total(messages), max(last_time) FROM sessions WHERE harness = ?"
        sessions, messages, last_time = db.execute(totals, (name,)).fetchone()
        status = HarnessStatus(
            enabled=not settings.why_off(name),
            mode=settings.harness(name).mode,
            health="off",
            sources=0,
            sessions=sessions,
            messages=int(messages),
            backlog=0,
            backlog_bytes=0,
            skipped=0,
            last_message=iso(last_time) if last_time else None,
            last_error=None,
            drift=None,
        )
        if status["enabled"]:
            backlog = live and live.backlogs.get(name)
            _add_reading(status, db, backlog if backlog and backlog.has_scanned else self._scanned(name))
            status["last_error"] = (live and live.errors.get(name)) or status["last_error"]
            trouble = "error" if status["last_error"] else "drift" if status["drift"] else None
            status["health"] = trouble or ("behind" if status["backlog"] else "ok")
        return status

    def _scanned(self, name: str) -> Backlog:
        settings = self._workspace.settings
        lane = "watch" if settings.harness(name).mode == "watch" else "all"
        backlog = Backlog(settings.adapter(name), self._workspace.journal, lane)
        backlog.scan()
        return backlog


def _add_reading(status: HarnessStatus, db: sqlite3.Connection, backlog: Backlog) -> None:
    name, sources, changed = backlog.adapter.name, backlog.discovery.sources, list(backlog.changed)
    troubled = """SELECT source, skipped, drift, error FROM cursors
        WHERE harness = ? AND lane IN ('all', ?) AND (skipped OR drift NOT NULL OR error NOT NULL) ORDER BY lane"""
    notes = {os.fsdecode(source): rest for source, *rest in db.execute(troubled, (name, backlog.lane))}
    errors = [error for source, (_, _, error) in notes.items() if error and source in changed]
    errors += list(backlog.discovery.errors.values())
    drifts = [f"{source}: {drift}" for source, (_, drift, _) in notes.items() if drift and source in sources]
    wordless = mark(db, f"wordless:{name}") or 0
    if wordless > (WORDLESS_BYTES if status["messages"] else 0):
        drifts.append(f"its logs grew by {wordless:,} bytes without a message; their format may have changed")
    status["sources"], status["backlog"] = len(sources), len(changed)
    status["backlog_bytes"] = backlog.unread_bytes(changed)
    status["skipped"] = sum(skipped for skipped, _, _ in notes.values())
    status["last_error"], status["drift"] = next(iter(errors), None), next(iter(drifts), None)
