"""The daemon's work under one set of settings: a poller for each harness, the replayer, and commits."""

import time
from collections.abc import Mapping
from functools import partial

import anyio
import anyio.to_thread

from ..memory.lock import LockBusy
from .backfill import QUEUE_DELIVERIES, Request, make_poller
from .bulk import backfill_in_child
from .commit_policy import CommitClock
from .committer import HoldBack, commit, owed_messages
from .delivery import Delivery, Parcel, Receipt
from .log import log
from .poller import Poller
from .replayer import Replayer
from .settings import Mode
from .supervisor import Task
from .targets.courier import Couriers
from .workspace import Workspace

# Past any of these, the work goes to a child process.
BULK_SOURCES = 100
BULK_BYTES = 16 * 2**20
BULK_MESSAGES = 2_000
# Every source is looked at this often, however long it has been quiet.
ROTATION_SECONDS = 55
# A commit left owed by a command that died is found this soon.
OWED_CHECK_SECONDS = 60


class Pipeline:
    def __init__(self, workspace: Workspace, modes: Mapping[str, Mode], *, paused: bool) -> None:
        self.pollers = {
            name: make_poller(workspace, name, "watch" if mode == "watch" else "all") for name, mode in modes.items()
        }
        self.tasks = {name: Task(name, partial(self._poll_round, name)) for name in modes}
        self.tasks["commit"] = Task("commit", self._commit_round)
        self.couriers = Couriers(workspace, {name for name, mode in modes.items() if mode != "watch"})
        self.paused = paused
        self._workspace = workspace
        self._modes = modes
        self._clock = CommitClock()
        self._send, self._receive = anyio.create_memory_object_stream[Parcel](QUEUE_DELIVERIES)
        self._running, self._stopped = anyio.CancelScope(), anyio.Event()
        self._polling = {name: anyio.Lock() for name in modes}

    async def run(self) -> None:
        with self._running, self._send, self._receive:
            async with anyio.create_task_group() as group:
                group.start_soon(Replayer(self._workspace, self._note_stored).serve, self._receive)
                for task in (*self.tasks.values(), *self.couriers.tasks):
                    group.start_soon(task.run)
        self._stopped.set()

    async def stop(self) -> None:
        self._running.cancel()
        await self._stopped.wait()

    async def flush(self) -> None:
        """Read what is new, unless paused, and commit everything."""
        for name, poller in list(self.pollers.items()):
            if self._modes[name] != "backfill":
                await self._poll(poller, share=1)
        await self.commit({}, wait=60)

    async def commit(self, hold_back: HoldBack, wait: float) -> None:
        await self.couriers.admit(hold_back)
        await anyio.to_thread.run_sync(commit, self._workspace, hold_back, wait)

    async def _poll_round(self, name: str, _: Task) -> float | None:
        interval = self._workspace.settings.harness(name).poll_interval_seconds
        await self._poll(self.pollers[name], share=interval / ROTATION_SECONDS)
        if self._modes[name] == "backfill" and not self.paused:
            del self.pollers[name]
            return None
        return interval

    async def _poll(self, poller: Poller, share: float) -> None:
        backlog = poller.backlog
        async with self._polling[poller.harness]:
            if await anyio.to_thread.run_sync(self._scan_finds_bulk, poller, share):
                request = Request([poller.harness], lane=backlog.lane)
                log("info", "backfill_started", harness=poller.harness, sources=len(backlog.changed))
                try:
                    await backfill_in_child(self._workspace, request, self.tasks[poller.harness].progressed)
                finally:
                    backlog.forget_progress()
                log("info", "backfill_finished", harness=poller.harness)
                self.tasks["commit"].wake()
                await anyio.to_thread.run_sync(backlog.scan)
            if backlog.changed and not self.paused:
                await poller.deliver(await anyio.to_thread.run_sync(backlog.to_read), self._send)

    def _scan_finds_bulk(self, poller: Poller, share: float) -> bool:
        backlog = poller.backlog
        backlog.scan(share)
        fresh = backlog.changed.keys() - poller.errors.keys()
        return not self.paused and (len(fresh) > BULK_SOURCES or backlog.unread_bytes(fresh) > BULK_BYTES)

    def _note_stored(self, delivery: Delivery, receipt: Receipt) -> None:
        self.tasks[delivery.harness].progressed()
        if receipt.added:
            policy = self._workspace.settings.harness(delivery.harness).commit
            self._clock.note(delivery.harness, receipt.tokens, policy, time.monotonic())
            self.tasks["commit"].wake()

    async def _commit_round(self, task: Task) -> float:
        try:
            hold_back = self._clock.take_due(time.monotonic())
            if await anyio.to_thread.run_sync(owed_messages, self._workspace) > BULK_MESSAGES:
                await backfill_in_child(self._workspace, Request([]), task.progressed)
            await self.commit(hold_back, wait=0)
        except LockBusy:
            return 1
        return self._clock.seconds_to_next(time.monotonic(), OWED_CHECK_SECONDS)
