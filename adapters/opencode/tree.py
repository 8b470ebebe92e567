"""The layout before 1.2: a JSON file for each session, message and part. The source is the session's file."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ..base import Batch, SourceError
from ..folders import read_small
from ..lines import MAX_LINE_BYTES, open_regular
from ..records import RecordDecoder
from ..text import cleaned, text_digest
from .turns import PART, TURN, Session, is_abandoned, is_whole, message_from, spoken_role

_SESSION = RecordDecoder(Session)


class _Cursor(msgspec.Struct, array_like=True):
    listed: int = 0
    digest: str = ""
    """Of the names of the first `listed` message files. Those are done with, except for the ones `held`."""
    held: list[str] = []


def _children(file: str, kind: str) -> str:
    """The folder of a session's messages or a message's parts. A `Path` would cost more than reading the files."""
    storage, *_, name = file.rsplit("/", 3)
    return f"{storage}/{kind}/{name.removesuffix('.json')}"


def _json_files(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except (FileNotFoundError, NotADirectoryError):
        return []


def tree_stamp(source: str) -> int:
    try:
        return os.stat(_children(source, "message")).st_mtime_ns
    except FileNotFoundError:
        return 0


def read_tree(source: str, cursor: bytes | None) -> Iterator[Batch]:
    try:
        session = _SESSION.decode(read_small(Path(source)))
    except ValueError as error:
        raise SourceError("not a whole JSON document; it may be being written") from error
    session.id = Path(source).stem
    folder = _children(source, "message")
    names = [] if session.parent_id else _json_files(folder)
    place, restarted = _resume(cursor, names)
    batch = Batch(messages=[], cursor=b"", restarted=restarted, ignored=bool(session.parent_id))
    place.held = [name for name in place.held if not _take(f"{folder}/{name}", session, batch)]
    for name in names[place.listed :]:
        if batch.is_full:
            yield _closed(batch, place, names)
            batch = Batch(messages=[], cursor=b"")
        place.listed += 1
        if not _take(f"{folder}/{name}", session, batch):
            place.held.append(name)
    yield _closed(batch, place, names)


def _resume(cursor: bytes | None, names: list[str]) -> tuple[_Cursor, str | None]:
    if cursor is None:
        return _Cursor(), None
    try:
        place = msgspec.json.decode(cursor, type=_Cursor)
    except ValueError:
        return _Cursor(), "unreadable cursor"
    return (place, None) if place.digest == _digest(names[: place.listed]) else (_Cursor(), "messages were removed")


def _digest(names: list[str]) -> str:
    return text_digest(ascii(names))


def _closed(batch: Batch, place: _Cursor, names: list[str]) -> Batch:
    place.digest = _digest(names[: place.listed])
    batch.cursor, batch.unfinished = msgspec.json.encode(place), bool(place.held)
    return cleaned(batch)


def _take(file: str, session: Session, batch: Batch) -> bool:
    """Add a message to the batch. False if it is still being written."""
    written = os.path.getmtime(file)
    folder = _children(file, "part")
    try:
        turn = TURN.decode(_contents(file, batch))
    except ValueError:
        batch.skipped += is_abandoned(written)
        return is_abandoned(written)
    if (role := spoken_role(turn, session)) is None:
        return True
    files, broken = [f"{folder}/{name}" for name in _json_files(folder)], 0
    for part in files:
        try:
            turn.content.append(PART.decode(_contents(part, batch)))
        except ValueError:
            broken += 1
    if (broken or not is_whole(turn)) and not all(is_abandoned(os.path.getmtime(path)) for path in (file, *files)):
        return False
    batch.skipped += broken
    batch.messages.append(message_from(os.path.basename(folder), role, turn, session, written))
    return True


def _contents(file: str, batch: Batch) -> bytes:
    with open_regular(file) as opened:
        data = opened.read(min(os.fstat(opened.fileno()).st_size, MAX_LINE_BYTES))
    batch.consumed += len(data)
    return data
