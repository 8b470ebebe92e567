"""The daemon's side of the targets: each has a task of its own, so that none holds up another or local capture."""

import time
from contextlib import suppress

import anyio
from anyio.to_thread import run_sync

from ...memory.errors import LoredError
from ..committer import HoldBack
from ..log import describe, log
from ..supervisor import Task
from ..workspace import Workspace
from . import configured_targets
from .base import Target
from .outbox import turn_off_all_but

FIRST_BACKOFF_SECONDS = 1
MAX_BACKOFF_SECONDS = 300
# What another command left in an outbox is found this soon.
IDLE_SECONDS = 60
FLUSH_SECONDS = 60


class Couriers:
    def __init__(self, workspace: Workspace, backfilled: set[str]) -> None:
        """`backfilled` are the harnesses whose earlier history this daemon reads."""
        self._journal = workspace.journal
        self._couriers = [_Courier(target, backfilled) for target in configured_targets(workspace)]
        self._has_started = False
        self.tasks = [courier.task for courier in self._couriers]

    async def admit(self, hold_back: HoldBack) -> None:
        """Hand every target what this commit covers. It needs the journal alone."""
        if not self._has_started:
            await run_sync(self._start)
        for courier in self._couriers:
            await run_sync(courier.target.outbox.admit, hold_back, courier.whole)
            courier.task.wake()

    async def flush(self) -> None:
        """Wait until each target has had a try, whatever its backoff. Raises the first one's error."""
        outcomes = [courier.hurry() for courier in self._couriers]
        with anyio.move_on_after(FLUSH_SECONDS):
            for outcome in outcomes:
                await outcome.wait()
        for courier, outcome in zip(self._couriers, outcomes, strict=True):
            if problem := courier.error if outcome.is_set() else "it is still at work":
                raise LoredError(f"committed here, but {courier.target.name} is behind: {problem}")

    async def finish(self) -> None:
        """A last brief try, once the tasks have stopped. What it leaves is sent after the next start."""
        for courier in self._couriers:
            with suppress(Exception), anyio.move_on_after(courier.target.shutdown_seconds):
                await courier.target.attempt()

    def _start(self) -> None:
        turn_off_all_but(self._journal, (courier.target.outbox for courier in self._couriers))
        for courier in self._couriers:
            if courier.whole:
                courier.target.outbox.admit_history(courier.whole)
        self._has_started = True


class _Courier:
    """It backs off by itself, and not through its task, since a flush must be able to cut the wait short."""

    def __init__(self, target: Target, backfilled: set[str]) -> None:
        self.target = target
        self.whole = target.whole_harnesses() & backfilled
        self.task = Task(target.name, self._round)
        self.error: str | None = None
        self._backoff = FIRST_BACKOFF_SECONDS
        self._retry_at = 0.0
        self._hurried: list[anyio.Event] = []

    def hurry(self) -> anyio.Event:
        self._hurried.append(tried := anyio.Event())
        self.task.wake()
        return tried

    async def _round(self, _: Task) -> float:
        hurried, self._hurried = self._hurried, []
        if not hurried and (wait := self._retry_at - time.monotonic()) > 0:
            return wait
        try:
            delay = await self.target.attempt()
        except Exception as error:
            self._note(describe(error))
            delay, self._backoff = self._backoff, min(self._backoff * 2, MAX_BACKOFF_SECONDS)
            self._retry_at = time.monotonic() + delay
        else:
            self._note(None)
            self._backoff, self._retry_at = FIRST_BACKOFF_SECONDS, 0
            if delay is not None:
                self._hurried += hurried
                return delay
        for tried in hurried:
            tried.set()
        return delay or IDLE_SECONDS

    def _note(self, error: str | None) -> None:
        if error and error != self.error:
            log("error", "target_failed", target=self.target.name, error=error)
        elif self.error and not error:
            log("info", "target_recovered", target=self.target.name)
        self.error = error
