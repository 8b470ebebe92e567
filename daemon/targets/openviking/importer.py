"""Taking over from `openviking-server ingest`: what it has sent, by its state.db and by what the server holds."""

import fcntl
import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from ....adapters.base import SourceError
from ....adapters.lines import open_regular
from ....adapters.records import RecordDecoder
from ....adapters.text import parse_time
from ....memory.errors import LoredError
from ..outbox import Outgoing
from .server import Stored, source_id

# A log may hold one turn in two records a moment apart, and the importer and lored need not take the same one.
SAME_TURN_SECONDS = 2
_ROUNDING_SECONDS = 0.0005
# Some of a session's files have a suffix, which the importer keeps in its id: a Codex fork, an OpenClaw topic.
_FILE_SUFFIX = re.compile(r"(?:_[0-9a-f-]{36}|-topic-[\w-]{1,64})$")


class _Cursor(msgspec.Struct):
    offset: int = 0
    inode: int | None = None
    time: float | None = None
    id: str = ""


class _Record(msgspec.Struct):
    timestamp: str | float | None = None
    uuid: str = ""
    id: str = ""


_CURSOR, _RECORD = RecordDecoder(_Cursor), RecordDecoder(_Record)


class Row(NamedTuple):
    name: str
    """The session's id on the server."""
    cursor: str
    locator: str
    needs_commit: bool


class Importer:
    """Its files are only read."""

    def __init__(self, state_dir: str) -> None:
        self.folder = Path(state_dir or "~/.openviking/ingest").expanduser().absolute()
        self.database = self.folder / "state.db"

    def rows(self) -> dict[tuple[str, str], list[Row]]:
        """By harness and lored's name for the session. The row of a session's main file is first."""
        found = defaultdict[tuple[str, str], list[Row]](list)
        if not self.database.exists():
            return found
        # Even a read-only connection makes side files, unless it may assume that there is no log.
        mode = "mode=ro" if os.path.exists(f"{self.database}-wal") else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{self.database.as_uri()}?{mode}", uri=True)) as db:
                db.row_factory = sqlite3.Row
                for row in map(dict, db.execute("SELECT * FROM ingest_cursor ORDER BY length(native_session_id)")):
                    native, owed = row["native_session_id"], bool(row.get("needs_commit") or row.get("pend_count"))
                    entry = Row(row["ov_session_id"], row["cursor_value"] or "{}", row["locator"] or "", owed)
                    for name in {native, _FILE_SUFFIX.sub("", native)}:
                        found[row["harness"], name].append(entry)
        except (sqlite3.Error, KeyError) as error:
            raise LoredError(f"cannot read {self.database} ({error}); move it away to go on without it") from None
        return found

    @contextmanager
    def kept_out(self) -> Generator[None]:
        """Two senders would each send everything."""
        if not (lock := self.folder / "ingest.lock").exists():
            yield
            return
        with lock.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LoredError(f"`openviking-server ingest` is running (it holds {lock}); stop it first") from None
            yield


class Known(NamedTuple):
    keys: set[str]
    """Those of the given messages that must not be sent."""
    horizon: float
    """Nothing later than this is known."""


def behind_cursors(rows: Sequence[Row], messages: Sequence[Outgoing]) -> Known:
    """The messages that the importer had confirmed. A cursor that no longer fits its file says nothing."""
    keys, horizon = set[str](), 0.0
    for row in rows:
        with suppress(ValueError, OSError, SourceError):
            cursor = _CURSOR.decode(row.cursor)
            if cursor.time is None:
                latest, later_ids = _around_offset(row.locator, cursor)
            else:
                latest = parse_time(cursor.time)
                ties = (message for message in messages if message.time > latest - _ROUNDING_SECONDS)
                later_ids = {message.id for message in ties if message.id > cursor.id}
            keys.update(m.key for m in messages if m.time < latest + _ROUNDING_SECONDS and m.id not in later_ids)
            horizon = max(horizon, latest)
    return Known(keys, horizon + SAME_TURN_SECONDS)


def on_server(stored: Sequence[Stored], messages: Sequence[Outgoing]) -> Known:
    """Ours are known by their ids. The importer gives none, but sends in order, so its latest marks how far it got."""
    ids = {id for each in stored for id in each.source_message_ids}
    theirs = [(parse_time(each.created_at), each) for each in stored if not each.source_message_ids]
    latest = max((time for time, _ in theirs), default=0.0)
    last_turns = [(time, each) for time, each in theirs if time >= latest - SAME_TURN_SECONDS]
    keys: set[str] = set()
    for message in messages:
        if source_id(message) in ids or _take_copy(last_turns, message) or message.time < latest - _ROUNDING_SECONDS:
            keys.add(message.key)
    return Known(keys, max((parse_time(each.created_at) for each in stored), default=0.0) + SAME_TURN_SECONDS)


def _take_copy(turns: list[tuple[float, Stored]], message: Outgoing) -> bool:
    """Text alone cannot tell: the server masks what looks secret, and so do we."""
    for index, (time, each) in enumerate(turns):
        leeway = SAME_TURN_SECONDS if each.parts and each.parts[0].text.strip() == message.text else _ROUNDING_SECONDS
        if each.role == message.role and abs(time - message.time) <= leeway:
            del turns[index]
            return True
    return False


def _around_offset(source: str, cursor: _Cursor) -> tuple[float, set[str]]:
    """The latest time in a log before the cursor, and the ids of the records after it."""
    latest, later_ids, offset = 0.0, set[str](), 0
    with open_regular(source) as file:
        ends_line = os.pread(file.fileno(), 1, max(0, cursor.offset - 1)) == b"\n"
        if not ends_line or cursor.inode not in (None, os.fstat(file.fileno()).st_ino):
            raise ValueError
        for line in file:
            offset += len(line)
            with suppress(ValueError):
                record = _RECORD.decode(line)
                if offset <= cursor.offset:
                    latest = max(latest, parse_time(record.timestamp))
                else:
                    later_ids.add(record.uuid or record.id)
    return latest, later_ids
