"""The reader of logs that are one JSON document, written anew on each change."""

import os
from collections.abc import Iterator

from .base import BATCH_MESSAGES, Batch, SourceError
from .jsonl import Parser, R, S
from .lines import open_regular
from .text import cleaned

MAX_DOCUMENT_BYTES = 128 << 20


def read_document(source: str, cursor: bytes | None, parser: Parser[R, S]) -> Iterator[Batch]:
    """Yield all the cleaned messages of a document that has changed since `cursor`. Identities absorb the old ones."""
    with open_regular(source) as file:
        status = os.fstat(file.fileno())
        version = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}".encode()
        if cursor == version:
            return
        if status.st_size > MAX_DOCUMENT_BYTES:
            yield Batch(messages=[], cursor=version, skipped=1, consumed=status.st_size)
            return
        try:
            messages = list(parser.parse(parser.decoder.decode(file.read(status.st_size)), 0))
        except ValueError as error:
            raise SourceError("not a whole JSON document; it may be being written") from error
    time = status.st_mtime
    for message in messages:
        message.time = time = message.time or time
    while len(messages) > BATCH_MESSAGES:
        yield cleaned(Batch(messages=messages[:BATCH_MESSAGES], cursor=b""))
        del messages[:BATCH_MESSAGES]
    yield cleaned(
        Batch(messages=messages, cursor=version, consumed=status.st_size, drift=parser.drift, ignored=parser.ignored)
    )
