"""The shared reader of JSONL logs: it resumes at a checked byte offset, and no bad line stops it."""

import contextlib
import itertools
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import BinaryIO, Generic, TypeVar

import msgspec

from .base import BATCH_BYTES, BATCH_MESSAGES, Batch, Message, SourceError
from .lines import LINE_ENDS, MAX_LINE_BYTES, is_compressed, lines_from, open_regular
from .records import RecordDecoder
from .text import cleaned

_SAMPLES = 16
_SAMPLE_BYTES = 2048
_SKIPS_THAT_SUGGEST_DRIFT = 10

R = TypeVar("R")
S = TypeVar("S", bound=msgspec.Struct)


class Parser(ABC, Generic[R, S]):
    """Turns the records of one file into messages. Make a new one for each read."""

    decoder: RecordDecoder[R]
    drift: str | None = None
    """Set it on a sign that the format has changed."""
    ignored: bool = False
    """Set it on finding that the file is no conversation. The rest is then passed over, in later reads too."""

    def __init__(self, state: S) -> None:
        self.state = state
        """What to remember between records. It is saved in the cursor, so keep it small and free of conversation."""

    @abstractmethod
    def parse(self, record: R, offset: int) -> Iterable[Message]:
        """The messages in the record that starts at byte `offset`. Raise ValueError to have it counted as skipped.

        A message whose `time` is 0 gets that of the one before, else the file's.
        """

    def is_noise(self, line: bytes) -> bool:
        """Whether a glance shows that the line need not be decoded. Only speed may depend on this."""
        return False


class _Cursor(msgspec.Struct, array_like=True):
    inode: int
    size: int
    changed: int
    """These three describe the file as it was opened."""
    offset: int = 0
    """Where the next line starts, after decompression."""
    covered: int = 0
    """Bytes of the file itself that are done with. A compressed file counts all at once, at its end."""
    fingerprint: int = 0
    in_long_line: bool = False
    ignored: bool = False
    time: float = 0.0
    state: msgspec.Raw = msgspec.Raw(b"null")


def read_jsonl(source: str, cursor: bytes | None, parser: Parser[R, S]) -> Iterator[Batch]:
    """Yield the cleaned messages that follow `cursor`, and nothing if the cursor stays where it is."""
    with open_regular(source) as file:
        yield from _Reading(file, is_compressed(source), parser).batches(cursor)


def first_records(source: str, decoder: RecordDecoder[R], lines: int) -> Iterator[R]:
    """The good records among a file's first lines, for ordering files. Faults are left for the real read to report."""
    with (
        contextlib.suppress(OSError, SourceError),
        open_regular(source) as file,
        lines_from(file, 0, is_compressed(source)) as all_lines,
    ):
        for line in itertools.islice(all_lines, lines):
            with contextlib.suppress(ValueError):
                yield decoder.decode(line)


def _fingerprint(file: BinaryIO, end: int) -> int:
    """A hash of the first `end` bytes: all of a few; of many, the head, the tail and even samples between."""
    if end <= _SAMPLES * _SAMPLE_BYTES:
        return zlib.crc32(os.pread(file.fileno(), end, 0))
    starts = ((end - _SAMPLE_BYTES) * n // (_SAMPLES - 1) for n in range(_SAMPLES))
    return zlib.crc32(b"".join(os.pread(file.fileno(), _SAMPLE_BYTES, start) for start in starts))


class _Reading(Generic[R, S]):
    """One pass over an open file."""

    def __init__(self, file: BinaryIO, compressed: bool, parser: Parser[R, S]) -> None:
        self._file = file
        self._compressed = compressed
        self._parser = parser
        self._status = os.fstat(file.fileno())
        self._cursor = _Cursor(self._status.st_ino, self._status.st_size, self._status.st_ctime_ns)
        self._batch = Batch(messages=[], cursor=b"")

    def batches(self, saved: bytes | None) -> Iterator[Batch]:
        if saved is not None:
            self._batch.restarted = self._resume(saved)
        cursor = self._cursor
        if cursor.covered < cursor.size and not self._parser.ignored:
            with lines_from(self._file, cursor.offset, self._compressed) as lines:
                while self._fill(lines):
                    yield self._close_batch(0 if self._compressed else cursor.offset)
                    if _fingerprint(self._file, cursor.covered) != cursor.fingerprint:
                        return  # Rewritten while the caller had the batch. The next read starts over.
        covered = cursor.size if self._compressed or self._parser.ignored else cursor.offset
        if covered != cursor.covered or self._batch.restarted:
            yield self._close_batch(covered)

    def _resume(self, saved: bytes) -> str | None:
        """Take up a saved cursor, or return why it cannot be trusted."""
        try:
            cursor = msgspec.json.decode(saved, type=_Cursor)
            state = msgspec.json.decode(cursor.state, type=type(self._parser.state))
        except ValueError:
            return "unreadable cursor"
        if reason := self._distrust(cursor):
            return reason
        self._cursor = msgspec.structs.replace(cursor, size=self._cursor.size, changed=self._cursor.changed)
        self._parser.state, self._parser.ignored = state, cursor.ignored
        return None

    def _distrust(self, saved: _Cursor) -> str | None:
        # Reading again is harmless, as identities absorb it. So anything but an append starts over.
        now = self._cursor
        if now.inode != saved.inode:
            return "replaced"
        if now.size < max(saved.size, saved.covered):
            return "truncated"
        appended = now.size > saved.size and not self._compressed
        if now.changed != saved.changed and not appended:
            return "rewritten"
        return "rewritten" if _fingerprint(self._file, saved.covered) != saved.fingerprint else None

    def _fill(self, lines: Iterator[bytes]) -> bool:
        """Add lines to the batch. True if it is full, False if there is no more to read."""
        cursor, messages, parser = self._cursor, self._batch.messages, self._parser
        full = cursor.offset + BATCH_BYTES
        for line in lines:
            if cursor.in_long_line or len(line) > MAX_LINE_BYTES:
                self._pass_over(line)
            elif not self._take(line):
                return False
            cursor.offset += len(line)
            if parser.ignored:
                return False
            if cursor.offset >= full or len(messages) >= BATCH_MESSAGES:
                return True
        return False

    def _pass_over(self, piece: bytes) -> None:
        # The cursor moves into a line that is too long, so that one without end is not read again at every poll.
        self._batch.skipped += not (self._cursor.in_long_line or piece.startswith(b"\0"))
        self._cursor.in_long_line = not piece.endswith(LINE_ENDS)

    def _take(self, line: bytes) -> bool:
        """Parse a line. False if it is half written; one that lacks only its newline is whole."""
        if self._parser.is_noise(line) and line.endswith(LINE_ENDS):
            return True
        try:
            record = self._parser.decoder.decode(line.rstrip(b"\0"))
        except ValueError:
            if not line.endswith(LINE_ENDS):
                return False
            self._batch.skipped += bool(line.strip(b"\0\t\n\r \xef\xbb\xbf"))
            return True
        try:
            self._batch.messages += self._parser.parse(record, self._cursor.offset)
        except ValueError:
            self._batch.skipped += 1
        return True

    def _close_batch(self, covered: int) -> Batch:
        batch, cursor, parser = self._batch, self._cursor, self._parser
        self._batch = Batch(messages=[], cursor=b"")
        for message in batch.messages:
            message.time = cursor.time = message.time or cursor.time or self._status.st_mtime
        batch.consumed = covered - cursor.covered
        cursor.covered, cursor.fingerprint = covered, _fingerprint(self._file, covered)
        cursor.state = msgspec.Raw(msgspec.json.encode(parser.state))
        cursor.ignored = batch.ignored = parser.ignored
        batch.cursor = msgspec.json.encode(cursor)
        batch.drift = parser.drift
        if batch.skipped >= _SKIPS_THAT_SUGGEST_DRIFT and not batch.messages:
            batch.drift = batch.drift or "its lines are not records of a known kind"
        return cleaned(batch)
