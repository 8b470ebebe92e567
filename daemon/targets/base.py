"""What every target promises, and the part of an attempt that they all share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from anyio.to_thread import run_sync
from filelock import FileLock, Timeout

from ...memory.errors import LoredError
from ...memory.files import make_folder
from ..log import describe, log
from ..views import TargetStatus
from ..workspace import Workspace
from .outbox import Outbox, Outgoing, Session

BUSY_SECONDS = 0.5
LONGEST_RETRY_AFTER = 86_400


class Failure(LoredError):
    """A request failed. The message is ours alone: a server's words could repeat a key or a conversation."""

    def __init__(self, message: str, status: int | None = None, *, sent: bool = True, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        """None if no answer came."""
        self.sent = sent
        """False if the request cannot have arrived."""
        self.retry_after = min(retry_after, LONGEST_RETRY_AFTER)

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500

    @property
    def blames_content(self) -> bool:
        return self.status in (400, 413, 422)


class Estimate(NamedTuple):
    messages: int
    tokens: int


class Target(ABC):
    """A reader of the journal that uses the network. It never takes the pipeline lock."""

    name: ClassVar[str]
    shutdown_seconds: ClassVar[float] = 0
    """How long a daemon that is stopping goes on sending."""
    retried_by: ClassVar[str]
    """The command that gives what was set aside another try."""

    def __init__(self, workspace: Workspace, outbox: Outbox) -> None:
        self.outbox = outbox
        self.delivered = self.set_aside = 0
        """Counts of messages, since this object was made."""
        self._workspace = workspace

    @abstractmethod
    async def deliver(self) -> float | None:
        """Send what waits. Returns the seconds after which some of it needs another look, if any does."""

    @abstractmethod
    def prepare_backfill(self, *, reset: bool) -> None:
        """Called once the selection's history is in the outbox."""

    @abstractmethod
    def estimate(self, session: Session, unsent: Sequence[Outgoing], *, reset: bool) -> Estimate:
        """What a backfill would send of this session, and its cost in model tokens. It writes and asks nothing."""

    @abstractmethod
    def describe(self) -> list[str]:
        """Its address, then any phrases for `status`."""

    def whole_harnesses(self) -> set[str]:
        """The harnesses whose earlier history the daemon may send without a `backfill`."""
        return set()

    async def attempt(self) -> float | None:
        """Deliver, unless another process is at it or the target asked for patience. The outcome is saved."""
        make_folder(self._workspace.home.state)
        try:
            held = FileLock(self._workspace.home.state / f"{self.name}.lock", mode=0o600).acquire(timeout=0)
        except Timeout:
            return BUSY_SECONDS
        with held:
            error, not_before = await run_sync(self.outbox.last_failure)
            if error and 0 < (wait := not_before - time.time()) <= LONGEST_RETRY_AFTER:
                raise Failure(error, sent=False, retry_after=wait)
            try:
                delay = await self.deliver()
            except Exception as error:
                wait = error.retry_after if isinstance(error, Failure) else 0
                await run_sync(self.outbox.note_failure, describe(error), wait and time.time() + wait)
                raise
            await run_sync(self.outbox.note_failure, None)
            return delay

    async def note_sent(self, messages: Sequence[Outgoing]) -> None:
        await run_sync(self.outbox.mark, messages, "sent")
        self.delivered += len(messages)

    async def give_up_on(self, message: Outgoing) -> None:
        await run_sync(self.outbox.mark, [message], "set aside")
        self.set_aside += 1
        log("warning", "message_set_aside", target=self.name)

    def status(self) -> TargetStatus:
        unsent, (address, *notes) = self.outbox.unsent(), self.describe()
        phrases = [address, f"{self.outbox.sent():,} sent", *notes]
        if unsent["set aside"]:
            phrases.append(f"{unsent['set aside']:,} set aside until `{self.retried_by}`")
        error, _ = self.outbox.last_failure()
        return TargetStatus(backlog=unsent["waiting"] + unsent["unsure"], last_error=error, detail=", ".join(phrases))
