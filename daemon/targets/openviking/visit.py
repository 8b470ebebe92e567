"""Brings one session's copy on the server up to date, with each message exactly once.

An append is never idempotent, and may land after its connection is gone. So a batch is recorded as unsure before
it is sent, and until it is found on the server, or has had time to land, nothing else goes to that session.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from anyio.to_thread import run_sync

from ..base import Failure, Target
from ..outbox import Outgoing, Session
from .copies import Copies, Copy
from .importer import Row, behind_cursors, on_server
from .server import RemoteSession, Server, source_id

BATCH_MESSAGES = 100
BATCH_CHARACTERS = 1_000_000
SOONEST_LOOK_SECONDS = 0.25
LATEST_LOOK_SECONDS = 15


@dataclass
class Visit:
    server: Server
    target: Target
    copies: Copies
    session: Session
    copy: Copy
    importer_rows: Sequence[Row]
    settle_seconds: float

    async def run(self) -> float | None:
        """Returns the seconds until another look, if a batch is still in doubt."""
        remote = await self.server.find(self.copy.name)
        # Before a reset too, or the late batch could land in the rebuilt session.
        if (delay := await self._settle(remote)) is not None:
            return delay
        if self.copy.reset_owed:
            await self.server.delete(self.copy.name)
            await run_sync(self.copies.start_over, self.copy)
            remote, self.copy = None, self.copy._replace(horizon=0)
        if waiting := await self._without_known(
            remote, await run_sync(self.target.outbox.messages, self.session, "waiting")
        ):
            remote = remote or await self.server.create(self.copy.name)
            for batch in _batches(waiting):
                await self._append(remote, batch)
        if waiting or self.copy.commit_owed:
            await self.server.commit(self.copy.name)
            await self._note(commit_owed=False)
        return None

    async def _settle(self, remote: RemoteSession | None) -> float | None:
        if not (unsure := await run_sync(self.target.outbox.messages, self.session, "unsure")):
            return None
        # Taken before looking: a batch that lands just after the look must not count as absent for long enough.
        age = time.time() - self.copy.sent_at
        # A session that was deleted and made again counts its archives from the start.
        after = self.copy.archives if remote and remote.commit_count >= self.copy.archives else 0
        stored = await self.server.read_back(remote, after) if remote else []
        if {id for each in stored for id in each.source_message_ids}.intersection(map(source_id, unsure)):
            await self.target.note_sent(unsure)
            return None
        if age < 0:
            await self._note(sent_at=time.time())
        if age < self.settle_seconds:
            return min(max(age, SOONEST_LOOK_SECONDS), LATEST_LOOK_SECONDS, self.settle_seconds - age)
        await run_sync(self.target.outbox.mark, unsure, "waiting")
        return None

    async def _without_known(self, remote: RemoteSession | None, waiting: list[Outgoing]) -> list[Outgoing]:
        """Leave out what the importer sent, or we did before the journal was lost."""
        horizon = self.copy.horizon
        if not waiting or (horizon is not None and all(message.time > horizon for message in waiting)):
            return waiting
        confirmed = await run_sync(behind_cursors, self.importer_rows, waiting)
        found = on_server(await self.server.read_back(remote, 0) if remote else [], waiting)
        keys = confirmed.keys | found.keys
        owed = self.copy.commit_owed or bool(remote and remote.message_count)
        known = [message for message in waiting if message.key in keys]
        await self._note(known, horizon=max(confirmed.horizon, found.horizon), commit_owed=owed)
        return [message for message in waiting if message.key not in keys]

    async def _append(self, remote: RemoteSession, batch: Sequence[Outgoing]) -> None:
        if not await run_sync(self.copies.claim, self.copy, batch, remote.commit_count):
            await self._append_halves(remote, batch)
            return
        try:
            await self.server.append(self.copy.name, batch)
        except Failure as failure:
            if failure.blames_content and len(batch) == 1:
                await self.target.give_up_on(batch[0])
                return
            if not failure.sent or (failure.status and failure.status < 500 and not failure.may_pass):
                await run_sync(self.target.outbox.mark, batch, "waiting")
            elif failure.status in (409, 429, 500):
                # The request is over, so one look settles it. Behind a gateway's error it may still be running.
                await self._note(sent_at=0)
            if not failure.blames_content:
                raise
            await self._append_halves(remote, batch)
        else:
            await self.target.note_sent(batch)

    async def _append_halves(self, remote: RemoteSession, batch: Sequence[Outgoing]) -> None:
        if middle := len(batch) // 2:
            await self._append(remote, batch[:middle])
            await self._append(remote, batch[middle:])

    async def _note(self, sent: Sequence[Outgoing] = (), /, **columns: float) -> None:
        await run_sync(partial(self.copies.note, self.copy, sent, **columns))
        self.copy = self.copy._replace(**columns)


def _batches(messages: Sequence[Outgoing]) -> Iterator[list[Outgoing]]:
    batch, characters = list[Outgoing](), 0
    for message in messages:
        characters += len(message.text)
        if batch and (len(batch) == BATCH_MESSAGES or characters > BATCH_CHARACTERS):
            yield batch
            batch, characters = [], len(message.text)
        batch.append(message)
    yield batch
