"""What every adapter promises: logs in, messages out."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Literal

import msgspec

Role = Literal["user", "assistant"]

BATCH_BYTES = 8 << 20
BATCH_MESSAGES = 1000


class Message(msgspec.Struct, kw_only=True, gc=False):
    """One turn of conversation, with harness boilerplate and our own injections removed."""

    session: str
    id: str
    identity: str
    """Unique within the harness, and equal for every copy of the message: this is what prevents duplicates."""
    role: Role
    text: str
    time: float
    """Seconds since the epoch. Where the log has none, the nearest earlier time in it, else the file's."""
    position: int
    """Orders the messages of one session. It may have gaps."""
    folder: str | None = None
    """The working directory. None where it is unknown, or is no project (a chat bot's workspace)."""
    model: str | None = None
    provider: str | None = None
    sender: str | None = None
    """A chat speaker's display name."""
    sender_id: str | None = None
    """A chat speaker's stable id, as `owner_ids` lists it."""
    owner: bool = True
    """False for a chat turn that the harness does not mark as its owner's."""


class Batch(msgspec.Struct, kw_only=True):
    """A bounded piece of one source, and the cursor that resumes after it."""

    messages: list[Message]
    cursor: bytes
    skipped: int = 0
    """Records that were malformed or past a limit."""
    consumed: int = 0
    """Bytes of the source that this batch covers."""
    unfinished: bool = False
    """Something was held back, such as a streaming reply: read again even if the source does not change."""
    restarted: str | None = None
    """Why the cursor was not trusted and the source was read from its start."""
    drift: str | None = None
    """A sign that the format has changed, in words fit for `status`. Never conversation text."""
    ignored: bool = False
    """The source is known to hold no conversation, like a sub-agent's log: growth without messages is no drift."""

    @property
    def is_full(self) -> bool:
        return self.consumed >= BATCH_BYTES or len(self.messages) >= BATCH_MESSAGES


class SourceError(Exception):
    """A source cannot be read now: busy, damaged or of an unknown schema. Its cursor stays valid."""


class Adapter(ABC):
    """Reads one harness. It keeps nothing between reads that a restart would miss: that goes in the cursor."""

    name: ClassVar[str]
    label: ClassVar[str]
    patterns: ClassVar[tuple[str, ...]]
    """Globs under a root that match the sources, preferred stores first. `**` stands for any depth."""
    variables: ClassVar[tuple[str, ...]] = ()
    """The environment variables that move the harness's folders."""
    experimental: ClassVar[bool] = False
    chat: ClassVar[bool] = False
    """Other people can talk to this harness."""

    def __init__(self, paths: Sequence[Path] = (), user_field: str = "") -> None:
        self.roots = list(paths) or self.default_roots()
        self.user_field = user_field

    @classmethod
    @abstractmethod
    def default_roots(cls) -> list[Path]:
        """Where the harness keeps its logs, whether or not those folders exist."""

    @abstractmethod
    def read(self, source: str, cursor: bytes | None) -> Iterator[Batch]:
        """Yield what follows `cursor` in the file `source`. Raises OSError or SourceError.

        Between batches no database transaction is open, and the caller may stop or change threads.
        """

    def stamp(self, source: str) -> int:
        """A cheap number that changes when the source does, and is equal across processes."""
        status = os.stat(source)
        return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    def in_reading_order(self, sources: list[str]) -> list[str]:
        """Order changed sources so that an original is read before its copies."""
        return sources
