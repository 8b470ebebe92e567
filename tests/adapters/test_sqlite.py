"""Another program's database is read whole and safely, and is left as it was."""

import os
import shutil
import sqlite3
import threading

import pytest

from lored.adapters import ADAPTERS
from lored.adapters.base import SourceError
from lored.adapters.sqlite import Database, look_up
from support.database_logs import DATABASES, CursorEditor, Hermes, OpenClaw, OpenCode1, OpenCode2
from support.logs import Follower, backfill

every_database = pytest.mark.parametrize("layout", DATABASES)


def started(layout, root):
    log = layout(root)
    log.open("s1")
    log.talk("s1", "Heat it.", "Heating.")
    return log, Follower(ADAPTERS[layout.harness], root)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name[-4:] != "-shm"}


@every_database
def test_reading_a_closed_database_leaves_no_trace(layout, tmp_path):
    log, read = started(layout, tmp_path / "odd ?#% name")
    log.db.close()
    before, names = contents(tmp_path), set(tmp_path.rglob("*"))
    assert len(read.poll()) == 2
    assert (contents(tmp_path), set(tmp_path.rglob("*"))) == (before, names)


@every_database
def test_the_log_of_a_crashed_owner_is_read_and_not_checkpointed(layout, tmp_path):
    log, _ = started(layout, tmp_path / "live")
    crashed = shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    before = contents(crashed)
    assert log.path.stat().st_size < os.path.getsize(f"{log.path}-wal")
    assert backfill(ADAPTERS[layout.harness], crashed).texts == ["Heat it.", "Heating."]
    assert contents(crashed) == before


@every_database
def test_uncommitted_rows_are_unseen_and_nothing_is_held_between_batches(layout, tmp_path):
    log, read = started(layout, tmp_path)
    log.db.execute("BEGIN IMMEDIATE")
    log.talk("s1", "Later.")
    batches = read.new_adapter().read(str(log.path), None)
    assert [message.text for message in next(batches).messages] == ["Heat it.", "Heating."]
    log.db.execute("COMMIT")
    assert log.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)


@every_database
def test_only_conversation_tables_are_read(layout, tmp_path, monkeypatch):
    log, read = started(layout, tmp_path)
    log.db.execute("CREATE TABLE credential AS SELECT 'secret' AS token")
    connect, tables, actions = sqlite3.connect, set(), set()

    def note(action, table, *_):
        actions.add(action)
        tables.update([table] * (action == sqlite3.SQLITE_READ))
        return sqlite3.SQLITE_OK

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_authorizer(note)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    assert len(read.poll()) == 2
    assert tables and not tables & {"credential", "ItemTable"}
    assert not actions & {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_ATTACH}


def test_a_locked_database_is_busy_and_is_read_once_it_is_free(tmp_path, monkeypatch):
    monkeypatch.setattr("lored.adapters.sqlite._BUSY_SECONDS", 0.01)
    log, read = started(Hermes, tmp_path)
    log.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    log.talk("s1", "Later.")
    with pytest.raises(SourceError, match="busy"):
        read.poll()
    log.db.execute("COMMIT")
    assert len(read.poll()) == 3


@every_database
@pytest.mark.parametrize("kept", [0, 4096])
def test_a_damaged_database_is_named_and_its_cursor_stays_good(layout, kept, tmp_path):
    log, read = started(layout, tmp_path)
    log.db.close()
    read.poll()
    good = log.path.read_bytes()
    log.path.write_bytes(good[:kept].ljust(len(good), b"\xff"))
    with pytest.raises(SourceError, match="damaged"):
        read.poll()
    log.path.write_bytes(good)
    assert read.poll() == []


@every_database
def test_an_unknown_schema_is_an_error_but_an_empty_file_is_not(layout, tmp_path):
    path = tmp_path / layout.file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    read = backfill(ADAPTERS[layout.harness], tmp_path)
    sqlite3.connect(path).executescript("PRAGMA user_version = 99; CREATE TABLE novel (a)")
    with pytest.raises(SourceError, match="unknown schema"):
        read.poll()


def test_a_fifo_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "state.db")
    with pytest.raises(SourceError, match="regular"):
        backfill(ADAPTERS["hermes"], tmp_path)


@pytest.mark.parametrize(
    ("layout", "deletion"),
    [
        (OpenCode1, "DELETE FROM message WHERE session_id = ?"),
        (OpenCode2, "DELETE FROM session_message WHERE session_id = ?"),
        (OpenClaw, "DELETE FROM transcript_events WHERE session_id = ?"),
        (CursorEditor, "DELETE FROM cursorDiskKV WHERE instr(key, ':' || ?)"),
    ],
)
@pytest.mark.parametrize("deleted", ["s1", "s2"])
def test_reused_and_renumbered_rowids_hide_nothing(layout, deletion, deleted, tmp_path):
    log, read = started(layout, tmp_path)
    log.open("s2")
    log.talk("s2", "a", "b", "c", "d")
    read.poll()
    log.db.execute(deletion, [deleted])
    log.db.execute("VACUUM")
    log.open("s3")
    log.talk("s3", *"efghijkl")
    read.poll()
    assert read.texts == ["Heat it.", "Heating.", *"abcdefghijkl"]


def test_a_read_without_locks_is_repeated_if_the_owner_writes_meanwhile(tmp_path):
    log, _ = started(Hermes, tmp_path)
    log.db.close()
    disturbances = []

    def count_rows(database: Database):
        rows = database.value(int, "SELECT count(*) FROM messages")
        if disturbances and disturbances.pop():
            owner = sqlite3.connect(log.path, isolation_level=None)
            owner.execute("INSERT INTO messages (content) VALUES (zeroblob(9000))")
            owner.close()
        return rows

    disturbances += [True]
    assert look_up(log.path, count_rows) == 3
    disturbances += [True] * 100
    assert look_up(log.path, count_rows) is None


@pytest.mark.parametrize("layout", [OpenCode2, Hermes, OpenClaw, CursorEditor])
def test_nothing_is_lost_beside_a_writer_that_checkpoints(layout, tmp_path):
    log, read = started(layout, tmp_path)
    log.db.execute("PRAGMA wal_autocheckpoint = 5")
    texts = [f"turn {n}" for n in range(200)]
    writer = threading.Thread(target=log.talk, args=("s1", *texts))
    writer.start()
    while writer.is_alive():
        read.poll()
    read.poll()
    assert sorted(read.texts[2:]) == sorted(texts)
