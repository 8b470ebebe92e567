"""Reads one harness's changed sources into deliveries. A backfill is one pass of it; watching is many."""

import time
from collections.abc import Generator, Iterator

import anyio.to_thread
from anyio.abc import ObjectSendStream

from ..adapters.base import Batch
from .backlog import Backlog, size_of
from .delivery import Delivery, Parcel, Progress
from .log import describe, log

DELIVERY_MESSAGES = 2_000
DELIVERY_CHARACTERS = 4_000_000
DELIVERY_SECONDS = 0.25


class Poller:
    def __init__(self, backlog: Backlog, watching_since: float = 0) -> None:
        self.backlog = backlog
        self.harness = backlog.adapter.name
        self.sessions: set[str] | None = None
        """Take only these, and leave the cursor of a source that holds others where it is."""
        self.errors: dict[str, str] = {}
        self._watching_since = watching_since

    async def deliver(self, sources: list[str], queue: ObjectSendStream[Parcel]) -> None:
        """Read `sources` and wait until all of it is stored."""
        deliveries = self.deliveries(sources)
        previous: Parcel | None = None
        try:
            while True:
                delivery = await anyio.to_thread.run_sync(next, deliveries, None)
                # A later cursor must not be stored if the messages before it were not.
                if previous:
                    await previous.stored()
                if delivery is None:
                    return
                await queue.send(previous := Parcel(delivery))
        except BaseException:
            self.backlog.forget_progress()
            raise
        finally:
            deliveries.close()

    def deliveries(self, sources: list[str]) -> Generator[Delivery]:
        delivery, characters, started = self._new_delivery(), 0, time.monotonic()
        for source in sources:
            for batch, progress in self._read(source):
                if progress:
                    delivery.progress[source] = progress
                if batch:
                    characters += self._add(batch, delivery)
                is_full = len(delivery.messages) >= DELIVERY_MESSAGES or characters >= DELIVERY_CHARACTERS
                if is_full or time.monotonic() - started >= DELIVERY_SECONDS:
                    yield delivery
                    delivery, characters, started = self._new_delivery(), 0, time.monotonic()
        if delivery.progress or delivery.consumed or delivery.messages:
            yield delivery

    def active_sessions(self, sources: list[str], since: float) -> dict[str, dict[str, bool]]:
        """For each source its sessions, and whether the unread part of each has a message from `since` on."""
        found: dict[str, dict[str, bool]] = {source: {} for source in sources}
        for source, sessions in found.items():
            for batch, _ in self._batches(source, self.backlog.saved(source)):
                for message in batch.messages if batch else ():
                    sessions[message.session] = sessions.get(message.session) or message.time >= since
        return found

    def _new_delivery(self) -> Delivery:
        return Delivery(self.harness, self.backlog.lane)

    def _add(self, batch: Batch, delivery: Delivery) -> int:
        delivery.consumed += batch.consumed
        delivery.skipped += batch.skipped
        if batch.messages:
            delivery.has_words, delivery.wordless = True, 0
        elif not batch.ignored:
            delivery.wordless += batch.consumed
        messages = [message for message in batch.messages if message.time >= self._watching_since]
        if self.sessions is not None:
            messages = [message for message in messages if message.session in self.sessions]
        delivery.messages += messages
        return sum(len(message.text) for message in messages)

    def _read(self, source: str) -> Iterator[tuple[Batch | None, Progress | None]]:
        """Each batch, with the progress to save along with it, if any."""
        progress = saved = self.backlog.saved(source)
        partly_taken = False
        for batch, progress in self._batches(source, saved):
            if batch and self.sessions is not None:
                partly_taken |= any(message.session not in self.sessions for message in batch.messages)
            yield batch, None if partly_taken or progress == saved else progress
        self.backlog.note(source, progress)
        if progress.error and progress.error != saved.error:
            log("warning", "source_failed", harness=self.harness, error=progress.error)

    def _batches(self, source: str, saved: Progress) -> Iterator[tuple[Batch | None, Progress]]:
        """The batches of a source, then None. A fault ends this source alone, and keeps its cursor."""
        stamp, size = self.backlog.changed.get(source), size_of(source)
        progress = saved._replace(stamp=None, error=None)
        self.errors.pop(source, None)
        try:
            unfinished = False
            for batch in self.backlog.adapter.read(source, saved.cursor):
                progress, unfinished = self._advance(source, progress, batch), batch.unfinished
                yield batch, progress
            progress = progress._replace(stamp=None if unfinished else stamp, size=size)
        except FileNotFoundError:
            pass
        except Exception as error:
            reason = describe(error)
            self.errors[source] = reason if source in reason else f"{source}: {reason}"
            progress = progress._replace(error=self.errors[source].encode(errors="replace").decode())
        yield None, progress

    def _advance(self, source: str, progress: Progress, batch: Batch) -> Progress:
        if batch.restarted:
            log("info", "source_read_again", harness=self.harness, source=source, reason=batch.restarted)
            progress = Progress()
        if batch.skipped:
            log("warning", "records_skipped", harness=self.harness, source=source, count=batch.skipped)
        drift = batch.drift or (None if batch.messages else progress.drift)
        return progress._replace(cursor=batch.cursor, skipped=progress.skipped + batch.skipped, drift=drift)
