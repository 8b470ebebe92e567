"""What a poller hands to the replayer: messages, and the cursors that are true once those are stored."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import anyio

from ..adapters.base import Message

Lane = Literal["all", "watch"]
"""Reading in the watch lane passes over earlier history, so its cursors must not stand for a backfill's."""


class Progress(NamedTuple):
    """How far one source has been read. These are the columns of the journal's `cursors`."""

    cursor: bytes | None = None
    stamp: int | None = None
    size: int = 0
    skipped: int = 0
    drift: str | None = None
    error: str | None = None


@dataclass
class Delivery:
    harness: str
    lane: Lane
    messages: list[Message] = field(default_factory=list[Message])
    progress: dict[str, Progress] = field(default_factory=dict[str, Progress])
    consumed: int = 0
    """Bytes read, for a progress bar."""
    wordless: int = 0
    """Bytes of conversation logs read since the last message in them."""
    has_words: bool = False
    skipped: int = 0


class Receipt(NamedTuple):
    tokens: Counter[str]
    """What was new, by session."""
    added: int
    withheld: int
    """Messages of excluded folders or purged sources."""


class Parcel:
    """A delivery in the queue."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery
        self._done = anyio.Event()
        self._error: Exception | None = None

    def sign(self, error: Exception | None = None) -> None:
        self._error = error
        self._done.set()

    async def stored(self) -> None:
        await self._done.wait()
        if self._error:
            raise self._error
