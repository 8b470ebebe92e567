"""The CLI's `store.db`: blobs named by their hash, and a protobuf root that lists the messages in order."""

import contextlib
import zlib
from collections.abc import Iterator

import msgspec

from ..base import Batch, SourceError
from ..folders import read_settings
from ..records import RecordDecoder
from ..sqlite import Database, read_database
from ..text import Block, join_text, parse_time
from .turns import Thread

_ID_BYTES = 32
_MESSAGE, _REFERENCE, _INLINE_REPLY = 1, 2, 4
_FIXED_WIDTHS = {1: 8, 5: 4}
_MAX_NODES = 100_000
_BLOBS_OF_AN_EMPTY_CHAT = 3


class _Meta(msgspec.Struct, rename="camel"):
    latest_root_blob_id: str = ""
    created_at: float | None = None
    last_used_model: str | None = None


class _Beside(msgspec.Struct, rename="camel"):
    """`meta.json`."""

    cwd: str | None = None
    created_at_ms: float | None = None


class _Turn(msgspec.Struct, gc=False):
    role: str = ""
    content: str | list[Block] | None = None


class _State(msgspec.Struct):
    thread: Thread | None = None
    done: int = 0
    digest: int = 0
    """Of the ids of the `done` blobs."""


_META = RecordDecoder(_Meta)
_TURN = RecordDecoder(_Turn)


def read_store(source: str, cursor: bytes | None) -> Iterator[Batch]:
    return read_database(source, cursor, _State, _read_page)


def covers(database: Database) -> bool:
    """Whether the store has messages, so that the conversation's transcript should be left alone."""
    thread = Thread("")
    turns = (turn for blob_id in _listed(database, _meta(database)) for turn in _turns(database, blob_id))
    return any(thread.agent_turn(turn.role, join_text(turn.content), 0) for turn in turns)


def _read_page(database: Database, state: _State) -> bool:
    meta, batch, folder = _meta(database), database.batch, database.path.parent
    listed = _listed(database, meta)
    if not listed and database.value(int, "SELECT 1 FROM blobs LIMIT 1 OFFSET ?", _BLOBS_OF_AN_EMPTY_CHAT):
        batch.drift = "the store has blobs, but its root lists no messages"
    if state.thread is None or state.digest != zlib.crc32(b"".join(listed[: state.done])):
        beside = read_settings(folder / "meta.json", _Beside)
        created = parse_time(meta.created_at or beside.created_at_ms) or database.path.stat().st_mtime
        state.thread, state.done = Thread(folder.name, beside.cwd, time=created), 0
    state.thread.model = meta.last_used_model
    while state.done < len(listed) and not batch.is_full:
        for turn in _turns(database, listed[state.done]):
            batch.messages += state.thread.agent_turn(turn.role, join_text(turn.content), state.done)
        state.done += 1
    state.digest = zlib.crc32(b"".join(listed[: state.done]))
    return state.done < len(listed)


def _meta(database: Database) -> _Meta:
    data = database.value(bytes, "SELECT CAST(value AS BLOB) FROM meta WHERE key = '0'") or b"{}"
    try:
        return _META.decode(data if data.lstrip().startswith(b"{") else bytes.fromhex(data.decode()))
    except ValueError as error:
        raise SourceError("the database has an unknown schema: its `meta` is neither JSON nor hex") from error


def _blob(database: Database, hex_id: str) -> bytes:
    return database.value(bytes, "SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", hex_id) or b""


def _listed(database: Database, meta: _Meta) -> list[bytes]:
    """The ids of the message blobs, in order. A root that lists none may refer to nodes that do."""
    waiting, seen = [meta.latest_root_blob_id], set[str]()
    listed: list[bytes] = []
    while waiting and len(seen) < _MAX_NODES:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        ids = [(number, value) for number, value in _fields(_blob(database, node)) if len(value) == _ID_BYTES]
        if messages := [value for number, value in ids if number == _MESSAGE]:
            listed += messages
        else:
            waiting += reversed([value.hex() for number, value in ids if number == _REFERENCE])
    return listed


def _turns(database: Database, blob_id: bytes) -> list[_Turn]:
    data = _blob(database, blob_id.hex())
    is_json = data.startswith(b"{")
    records = [data] if is_json else [value for number, value in _fields(data) if number == _INLINE_REPLY]
    database.batch.skipped += not records
    return [turn for record in records if (turn := database.decode(record, _TURN))]


def _fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The length-delimited fields of a protobuf message, as far as it is well formed."""
    at = 0
    with contextlib.suppress(LookupError):
        while at < len(data):
            tag, at = _varint(data, at)
            if tag & 7 == 0:
                _, at = _varint(data, at)
            elif tag & 7 == 2:
                size, at = _varint(data, at)
                yield tag >> 3, data[at : at + size]
                at += size
            else:
                at += _FIXED_WIDTHS[tag & 7]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        value |= (data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            return value, at
    raise IndexError("a number runs past ten bytes")
