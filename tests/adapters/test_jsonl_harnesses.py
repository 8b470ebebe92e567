"""What every JSONL harness promises. A fixture is all that a new one needs in order to be held to it."""

import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.adapters import ADAPTERS
from support.fuzzing import assert_storable, mutations
from support.jsonl_logs import FIXTURES
from support.logs import appends, assert_piecewise_equals_backfill, backfill, jsonl, write

pytestmark = pytest.mark.parametrize("name", FIXTURES)


def install(name, root, records=None):
    return write(root / FIXTURES[name].path, jsonl(*(records or FIXTURES[name].records)))


def test_the_conversation_is_read_and_nothing_else(name, tmp_path):
    install(name, tmp_path)
    read = backfill(ADAPTERS[name], tmp_path)
    assert [(message.role, message.text) for message in read.messages] == FIXTURES[name].turns
    assert all(bool(message.model) == (message.role == "assistant") for message in read.messages)
    positions = [message.position for message in read.messages]
    assert positions == sorted(set(positions))
    assert (read.skipped, read.drift) == (0, [])


def test_piece_by_piece_with_restarts_equals_one_read(name, tmp_path):
    steps = appends(tmp_path / FIXTURES[name].path, jsonl(*FIXTURES[name].records))
    assert_piecewise_equals_backfill(ADAPTERS[name], tmp_path, steps)


def test_a_lost_cursor_and_a_moved_file_add_nothing(name, tmp_path):
    log = install(name, tmp_path)
    read = backfill(ADAPTERS[name], tmp_path)
    log.rename(tmp_path / log.name)
    assert len(read.poll()) == len(read.messages) == len(FIXTURES[name].turns)


def test_any_folder_from_the_harnesss_own_down_to_the_logs_works_as_a_root(name, tmp_path):
    root = tmp_path / FIXTURES[name].root
    log = install(name, root)
    for folder in log.parents[: log.parents.index(root) + 2]:
        assert len(backfill(ADAPTERS[name], folder).messages) == len(FIXTURES[name].turns), folder


def test_the_default_root_is_under_home_unless_a_variable_moves_it(name, tmp_path, monkeypatch):
    adapter = ADAPTERS[name]
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in adapter.variables:
        monkeypatch.setenv(variable, "")
    assert adapter.default_roots()[0] == tmp_path / FIXTURES[name].root
    for variable in adapter.variables:
        monkeypatch.setenv(variable, f"~/{variable}")
        assert adapter.default_roots()[0].is_relative_to(tmp_path / variable)


def test_ordering_survives_sources_that_cannot_be_read(name, tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    sources = [str(install(name, tmp_path)), str(tmp_path / "pipe.jsonl"), str(tmp_path / "gone.jsonl")]
    assert sorted(ADAPTERS[name]([tmp_path]).in_reading_order(sources)) == sorted(sources)


def test_fields_and_records_of_a_later_version_lose_nothing(name, tmp_path):
    records = [record | {"novel": [{"a": None}]} for record in FIXTURES[name].records]
    install(name, tmp_path, [*records, {"type": "novel", "id": 7, "message": 3, "content": {"text": []}}])
    assert backfill(ADAPTERS[name], tmp_path).texts == [text for _, text in FIXTURES[name].turns]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(data=st.data())
def test_mutated_records_never_raise(name, data):
    lines = map(json.dumps, data.draw(mutations(FIXTURES[name].records)))
    with tempfile.TemporaryDirectory() as root:
        write(Path(root, FIXTURES[name].path), "\n".join(lines).encode())
        assert_storable(backfill(ADAPTERS[name], Path(root)).messages)
