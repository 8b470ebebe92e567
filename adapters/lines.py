"""Opens a log without hanging, and cuts it into lines of bounded size."""

import io
import os
import re
import stat
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from .base import SourceError

MAX_LINE_BYTES = 32 << 20
LINE_ENDS = (b"\n", b"\0")
"""A run of NULs is what a power cut leaves, and a good record may follow it with no newline between."""

_BUFFER_BYTES = 128 << 10


def open_regular(path: str | os.PathLike[str]) -> BinaryIO:
    """Open a file for reading. A FIFO or a device is refused, not waited for."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise SourceError("not a regular file")
    return open(descriptor, "rb", _BUFFER_BYTES)


def is_compressed(source: str) -> bool:
    return source.endswith(".zst")


@contextmanager
def lines_from(file: BinaryIO, offset: int, compressed: bool) -> Generator[Iterator[bytes]]:
    """The lines from `offset` on, with their ends. One over the limit comes in pieces, the first over the limit too."""
    if not compressed:
        file.seek(offset)
        yield _split(file)
        return
    import zstandard  # Few people have compressed logs, and everyone would pay for the import.

    try:
        with zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False) as stream:
            stream.seek(offset)
            yield _split(io.BufferedReader(cast(io.RawIOBase, stream), _BUFFER_BYTES))
    except zstandard.ZstdError as error:
        raise SourceError(f"damaged compressed file: {error}") from error


def _split(stream: BinaryIO) -> Iterator[bytes]:
    rest = b""
    while line := rest + stream.readline(MAX_LINE_BYTES + 1 - len(rest)):
        rest = b""
        if 0 not in line:
            yield line
            continue
        for found in re.finditer(rb"[^\0]++\0?|\0++", line):
            if (piece := found[0]).endswith(LINE_ENDS):
                yield piece
            else:
                rest = piece
