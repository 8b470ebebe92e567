"""What holds for every layout of OpenCode, Hermes, OpenClaw and Cursor."""

import contextlib
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.adapters import ADAPTERS
from lored.adapters.base import SourceError
from lored.adapters.discovery import Discovery
from support.database_logs import DATABASES, FILES, CursorStore, CursorTranscripts
from support.fuzzing import assert_storable, mutations
from support.jsonl_logs import INJECTION
from support.logs import Follower, assert_piecewise_equals_backfill, backfill

TURNS = [("user", "ok"), ("assistant", "窑温 is 1200. " * 100 + "Done."), ("user", "ok"), ("assistant", "Fired.")]
every_layout = pytest.mark.parametrize("layout", DATABASES + FILES)
fuzzing = settings(derandomize=True, deadline=None, max_examples=60)


def steps(log):
    yield partial(log.open, "s1")
    for role, words in TURNS:
        yield partial(log.say, "s1", role, words + INJECTION * (role == "user"))
        yield partial(log.tool, "s1", "output")


def written(layout, root):
    log = layout(root)
    for step in steps(log):
        step()
    return log


@every_layout
def test_the_conversation_is_read_and_nothing_else(layout, tmp_path):
    written(layout, tmp_path)
    read = backfill(ADAPTERS[layout.harness], tmp_path)
    assert read.turns == [("s1", *turn) for turn in TURNS]
    model = None if layout is CursorTranscripts else "sonnet"
    assert [message.model for message in read.messages] == [None, model] * 2
    positions = [message.position for message in read.messages]
    assert positions == sorted(set(positions))
    assert (read.skipped, read.drift) == (0, [])
    assert_storable(read.messages)


@every_layout
def test_piece_by_piece_with_restarts_equals_one_read(layout, tmp_path):
    assert_piecewise_equals_backfill(ADAPTERS[layout.harness], tmp_path, steps(layout(tmp_path)))


@every_layout
def test_a_poll_delivers_only_what_is_new(layout, tmp_path):
    log = written(layout, tmp_path)
    read = backfill(ADAPTERS[layout.harness], tmp_path)
    assert read.poll() == []
    log.talk("s1", "Cool it.", "Cooling.")
    assert [message.text for message in read.poll()] == ["Cool it.", "Cooling."]


@every_layout
def test_an_unreadable_cursor_loses_and_adds_nothing(layout, tmp_path):
    written(layout, tmp_path)
    read = backfill(ADAPTERS[layout.harness], tmp_path)
    read.cursors = dict.fromkeys(read.cursors, b"\xff[")
    assert len(read.poll()) == len(read.messages) == len(TURNS)
    assert "unreadable cursor" in [batch.restarted for batch in read.batches]


@every_layout
def test_a_reader_stopped_after_any_batch_resumes_there(layout, tmp_path, monkeypatch):
    log, adapter = layout(tmp_path), ADAPTERS[layout.harness]
    log.open("s1")
    log.talk("s1", *(f"turn {n % 7}" for n in range(40)))
    whole = backfill(adapter, tmp_path).messages
    for name, module in list(sys.modules.items()):
        if name.startswith("lored.adapters.") and hasattr(module, "BATCH_MESSAGES"):
            monkeypatch.setattr(module, "BATCH_MESSAGES", 3)
    (source,), cursor, found = Follower(adapter, tmp_path).sources(), None, []
    for _ in range(30):
        if batch := next(adapter([tmp_path]).read(source, cursor), None):
            assert len(batch.messages) <= 3
            cursor, found = batch.cursor, found + batch.messages
    assert len(whole) == 40
    assert found == whole


@every_layout
def test_logs_are_found_under_home_and_their_stamp_follows_them(layout, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    for variable in ADAPTERS[layout.harness].variables:
        monkeypatch.delenv(variable, raising=False)
    log, adapter = written(layout, tmp_path / layout.root), ADAPTERS[layout.harness]()
    (source,) = Discovery(adapter).scan()
    before = adapter.stamp(source)
    time.sleep(0.02)  # File times are coarse.
    log.talk("s1", "more")
    assert adapter.stamp(source) != before


@pytest.mark.parametrize(
    ("harness", "variable", "root"),
    [
        ("opencode", "XDG_DATA_HOME", "moved/opencode"),
        ("opencode", "OPENCODE_DB", "moved"),
        ("hermes", "HERMES_HOME", "moved"),
        ("openclaw", "OPENCLAW_STATE_DIR", "moved/agents"),
        ("openclaw", "OPENCLAW_HOME", "moved/.openclaw/agents"),
        ("cursor", "XDG_CONFIG_HOME", "moved/Cursor/User"),
        ("cursor", "CURSOR_CONFIG_DIR", "moved/chats"),
    ],
)
def test_a_variable_moves_the_root(harness, variable, root, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    for other in ADAPTERS[harness].variables:
        monkeypatch.delenv(other, raising=False)
    monkeypatch.setenv(variable, "~/moved")
    assert tmp_path / root in ADAPTERS[harness].default_roots()


def test_listing_the_harnesses_loads_no_database_reader():
    code = "import sys, lored.adapters; print({'sqlite3', 'zstandard', 'hashlib'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def parsed(cell):
    return json.loads(cell) if isinstance(cell, str | bytes) and cell[:1] in ("{", b"{") else cell


def as_cell(value):
    if isinstance(value, str):
        return value if "\ud83d" not in value else value.encode(errors="surrogatepass")
    if isinstance(value, dict | list):
        return json.dumps(value, default=repr)
    return float(value) if value == 10**30 else value


def mutate_rows(db, data):
    tables = [
        name
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'")
    ]
    found = [(table, row) for table in tables for row in db.execute(f"SELECT rowid, * FROM {table}")]
    rows = data.draw(mutations([list(map(parsed, row[1:])) for _, row in found]))
    for (table, old), row in zip(found, rows, strict=True):
        columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]
        for column, cell, value in zip(columns, old[1:], row, strict=True):
            if value != parsed(cell):
                with contextlib.suppress(sqlite3.IntegrityError):
                    db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [as_cell(value), old[0]])


def mutate_files(folder, data):
    paths = sorted(folder.rglob("*.json*"))
    texts = {path: path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()] for path in paths}
    records = iter(data.draw(mutations([json.loads(line) for lines in texts.values() for line in lines])))
    for path, lines in texts.items():
        path.write_text("".join(json.dumps(next(records)) + "\n" for _ in lines))


@every_layout
@fuzzing
@given(data=st.data())
def test_mutated_records_never_stop_the_rest(layout, data):
    with tempfile.TemporaryDirectory() as root:
        log = written(layout, Path(root))
        read = Follower(ADAPTERS[layout.harness], Path(root))
        mutate_rows(log.db, data) if layout in DATABASES else mutate_files(log.path, data)
        # The store's `meta` is no record: without it nothing can be found.
        with contextlib.suppress(*[SourceError] * (layout is CursorStore)):
            read.poll()
        log.open("s2")
        log.talk("s2", "Still there?", "Yes.")
        read.poll()
        assert {"Still there?", "Yes."} <= set(read.texts)
        assert_storable(read.messages)
        if layout in DATABASES:
            log.db.close()
