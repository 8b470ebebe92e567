"""Repeats each task for as long as the daemon runs. One that fails backs off and is reported; the others go on."""

import time
from collections.abc import Awaitable, Callable

import anyio

from .log import describe, log

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 10
STALL_SECONDS = 600

Step = Callable[["Task"], Awaitable[float | None]]
"""One round of a task. Returns the seconds until the next, or None if the task is finished."""


class Task:
    def __init__(self, name: str, step: Step, max_backoff: float = MAX_BACKOFF_SECONDS) -> None:
        self.name = name
        self.error: str | None = None
        """Why the last round failed."""
        self._step = step
        self._max_backoff = max_backoff
        self._wake = anyio.Event()
        self._progressed_at: float | None = None

    @property
    def is_stalled(self) -> bool:
        return self._progressed_at is not None and time.monotonic() - self._progressed_at > STALL_SECONDS

    def progressed(self) -> None:
        """A long round calls this now and then, to tell itself from a stuck one."""
        if self._progressed_at is not None:
            self._progressed_at = time.monotonic()

    def wake(self) -> None:
        self._wake.set()

    async def run(self) -> None:
        backoff = FIRST_BACKOFF_SECONDS
        while True:
            self._wake, self._progressed_at = anyio.Event(), time.monotonic()
            try:
                delay = await self._step(self)
            except Exception as error:
                self._note(describe(error))
                delay, backoff = backoff, min(backoff * 2, self._max_backoff)
            else:
                self._note(None)
                backoff = FIRST_BACKOFF_SECONDS
            self._progressed_at = None
            if delay is None:
                return
            with anyio.move_on_after(delay):
                await (anyio.sleep_forever() if self.error else self._wake.wait())

    def _note(self, error: str | None) -> None:
        if error and error != self.error:
            log("error", "task_failed", task=self.name, error=error)
        elif self.error and not error:
            log("info", "task_recovered", task=self.name)
        self.error = error
