"""One pass of the pipeline over everything unread. It returns once that is extracted and searchable."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import anyio

from ..adapters.base import Message
from ..memory.lock import locked
from ..memory.model import Standing
from ..memory.tokens import estimate_tokens
from .backlog import Backlog, size_of
from .committer import commit
from .delivery import Delivery, Lane, Parcel, Receipt
from .journal import mark
from .poller import Poller
from .replayer import Replayer, unseen_messages
from .targets import configured_targets
from .targets.foreground import rehearse, send_history
from .targets.outbox import Selection
from .views import BackfillReport, HarnessReport, TargetReport
from .workspace import Workspace

QUEUE_DELIVERIES = 4
FOLLOWED_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Request:
    harnesses: list[str]
    since: float | None = None
    reset: bool = False
    dry_run: bool = False
    lane: Lane = "all"


def make_poller(workspace: Workspace, harness: str, lane: Lane) -> Poller:
    backlog = Backlog(workspace.settings.adapter(harness), workspace.journal, lane)
    return Poller(backlog, _watching_since(workspace, harness) if lane == "watch" else 0)


class Backfill:
    def __init__(self, workspace: Workspace, request: Request, on_progress: Callable[[int, int], None]) -> None:
        """`on_progress` is given the bytes read so far, and the bytes to read."""
        self._tallies = {
            harness: HarnessReport(sources=0, sessions=0, messages=0, tokens=0, skipped=0, withheld=0, errors=[])
            for harness in request.harnesses
        }
        self._sessions = {harness: set[str]() for harness in request.harnesses}
        self._workspace = workspace
        self._request = request
        self._on_progress = on_progress
        self._read_bytes = self._total_bytes = 0
        self._targets = configured_targets(workspace, Selection(request.harnesses, request.since or 0))
        self._unread = defaultdict[tuple[str, str], dict[str, Message]](dict)

    def run(self) -> BackfillReport:
        report = BackfillReport(
            dry_run=self._request.dry_run, harnesses=self._tallies, targets={}, memories=0, candidates=0
        )
        if self._request.dry_run:
            for poller, sources in self._plan():
                self._rehearse(poller, sources)
            return report
        # Held throughout, so that a running daemon leaves this bulk of work to us.
        with locked(self._workspace.home.pipeline_lock, -1):
            if self._request.reset:
                self._clear_cursors()
            gained = Counter[Standing]()
            if work := self._plan():
                with self._followers(gained):
                    try:
                        anyio.run(self._replay, work)
                    except ExceptionGroup as group:
                        raise group.exceptions[0] from None
            gained += commit(self._workspace)
        report["memories"], report["candidates"] = gained["active"], gained["candidate"]
        return report

    def send(self, on_wait: Callable[[str], None]) -> dict[str, TargetReport]:
        """After `run`, give the targets the same sessions, earlier history and all. Only a person asks for this."""
        workspace, reset = self._workspace, self._request.reset
        if self._request.dry_run:
            return {each.name: rehearse(workspace, each, self._unread, reset=reset) for each in self._targets}
        patience = workspace.settings.ingest.retry_seconds
        return {each.name: send_history(each, patience, on_wait, reset=reset) for each in self._targets}

    def _followers(self, gained: Counter[Standing]) -> AbstractContextManager[None]:
        if self._total_bytes < FOLLOWED_BYTES:
            return nullcontext()
        from .followers import followers

        return followers(self._workspace, gained)

    def _plan(self) -> list[tuple[Poller, list[str]]]:
        work: list[tuple[Poller, list[str]]] = []
        for harness, tally in self._tallies.items():
            poller = make_poller(self._workspace, harness, self._request.lane)
            poller.backlog.from_start = self._request.reset
            poller.backlog.scan()
            tally["sources"] = len(poller.backlog.discovery.sources)
            tally["errors"] += poller.backlog.discovery.errors.values()
            sources = poller.backlog.to_read()
            if self._request.since is not None:
                sources = self._narrow(poller, sources, self._request.since)
            if sources:
                work.append((poller, sources))
                self._total_bytes += sum(map(size_of, sources))
        return work

    def _narrow(self, poller: Poller, sources: list[str], since: float) -> list[str]:
        """Keep to the sessions that were active on or after `since`, each of them whole."""
        found = poller.active_sessions(sources, since)
        with self._workspace.journal.reading() as db:
            stored = db.execute(
                "SELECT name FROM sessions WHERE harness = ? AND last_time >= ?", (poller.harness, since)
            )
            poller.sessions = active = {name for (name,) in stored}
        active.update(session for sessions in found.values() for session, is_active in sessions.items() if is_active)
        return [source for source, sessions in found.items() if not sessions or not active.isdisjoint(sessions)]

    async def _replay(self, work: list[tuple[Poller, list[str]]]) -> None:
        send, receive = anyio.create_memory_object_stream[Parcel](QUEUE_DELIVERIES)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(Replayer(self._workspace, self._count).serve, receive)
            with send:
                for poller, sources in work:
                    await poller.deliver(sources, send)
                    self._tallies[poller.harness]["errors"] += poller.errors.values()

    def _rehearse(self, poller: Poller, sources: list[str]) -> None:
        tombstones = self._workspace.store.tombstones
        tombstones.refresh()
        seen: set[str] = set()
        for delivery in poller.deliveries(sources):
            messages, excluded = unseen_messages(self._workspace, delivery)
            new = {
                key: message
                for key, message in messages.items()
                if key not in seen
                if not tombstones.cover(message.time, message=key, session=message.session, via=poller.harness)
            }
            seen.update(messages)
            tokens = Counter[str]()
            for key, message in new.items():
                tokens[message.session] += estimate_tokens(message.text)
                if self._targets:
                    self._unread[poller.harness, message.session][key] = message
            self._count(delivery, Receipt(tokens, len(new), excluded))
        self._tallies[poller.harness]["errors"] += poller.errors.values()

    def _count(self, delivery: Delivery, receipt: Receipt) -> None:
        tally = self._tallies[delivery.harness]
        self._sessions[delivery.harness].update(receipt.tokens)
        tally["sessions"] = len(self._sessions[delivery.harness])
        tally["messages"] += receipt.added
        tally["tokens"] += receipt.tokens.total()
        tally["withheld"] += receipt.withheld
        tally["skipped"] += delivery.skipped
        self._read_bytes += delivery.consumed
        self._on_progress(self._read_bytes, self._total_bytes)

    def _clear_cursors(self) -> None:
        with self._workspace.journal.writing() as db:
            db.executemany("DELETE FROM cursors WHERE harness = ?", [(name,) for name in self._request.harnesses])


def _watching_since(workspace: Workspace, harness: str) -> float:
    name = f"watching_since:{harness}"
    with workspace.journal.writing() as db:
        db.execute("INSERT OR IGNORE INTO marks VALUES (?, ?)", (name, time.time()))
        return mark(db, name)
