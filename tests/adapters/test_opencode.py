import os
import time

import pytest

from lored.adapters.opencode import OpenCode
from support.database_logs import FOLDER, START, OpenCode1, OpenCode2, OpenCodeTree
from support.jsonl_logs import text
from support.logs import Follower, backfill

every_layout = pytest.mark.parametrize("layout", [OpenCode1, OpenCode2, OpenCodeTree])


def live(layout, root):
    log = layout(root)
    log.now = int(time.time())
    log.open("s1")
    return log, Follower(OpenCode, root)


@every_layout
def test_a_streaming_reply_waits_without_holding_up_later_turns(layout, tmp_path):
    log, read = live(layout, tmp_path)
    name = log.say("s1", "assistant", "Half", completed=False)
    log.say("s1", "user", "Meanwhile.")
    assert [message.text for message in read.poll()] == ["Meanwhile."]
    assert read.batches[-1].unfinished
    log.say("s1", "assistant", "Half and whole.", name=name)
    assert [message.text for message in read.poll()] == ["Half and whole."]
    assert not read.batches[-1].unfinished


@every_layout
def test_a_reply_left_by_a_crash_is_taken_after_an_hour(layout, tmp_path, monkeypatch):
    log, read = live(layout, tmp_path)
    log.say("s1", "assistant", "Cut", completed=False)
    assert read.poll() == []
    monkeypatch.setattr(time, "time", lambda: log.now + 3700)
    assert [message.text for message in read.poll()] == ["Cut"]
    assert not read.batches[-1].unfinished


@every_layout
def test_a_prompt_whose_text_comes_later_is_not_lost(layout, tmp_path):
    log, read = live(layout, tmp_path)
    name = log.message("s1", "user", [])
    read.poll()
    log.say("s1", "user", "Here.", name=name)
    assert [(message.text, message.folder) for message in read.poll()] == [("Here.", FOLDER)]


@pytest.mark.parametrize("layout", [OpenCode1, OpenCode2])
def test_a_reply_that_starts_hours_late_is_kept_and_costs_no_polls(layout, tmp_path, monkeypatch):
    log, read = live(layout, tmp_path)
    name = log.message("s1", "assistant", [], completed=False)
    monkeypatch.setattr(time, "time", lambda: log.now + 5 * 3600)
    read.poll()
    assert not read.batches[-1].unfinished
    log.say("s1", "assistant", "At last.", name=name)
    assert [message.text for message in read.poll()] == ["At last."]


@every_layout
def test_forks_sub_agents_and_summaries_add_nothing(layout, tmp_path):
    log, read = live(layout, tmp_path)
    log.say("s1", "user", "Heat it.")
    said_at = log.now * 1000
    log.say("s1", "assistant", "So far.", summary=True)
    log.open("fork")
    log.say("fork", "user", "Heat it.", created=said_at)
    log.say("fork", "user", "Heat it.")
    log.open("subagent", parent="s1")
    log.talk("subagent", "Search.", "Found.")
    read.poll()
    assert sorted(read.turns) == [("fork", "user", "Heat it."), ("s1", "user", "Heat it.")]


def test_a_history_migrated_twice_is_stored_once(tmp_path):
    read = Follower(OpenCode, tmp_path)
    for count, layout in enumerate([OpenCodeTree, OpenCode1, OpenCode2], 2):
        log = layout(tmp_path)
        log.open("s1")
        log.talk("s1", *"abcd"[:count])
        read.poll()
        assert read.texts == list("abcd"[:count])
    assert backfill(OpenCode, tmp_path).stored == read.stored


def test_attached_files_and_other_machinery_are_left_out(tmp_path):
    old, new = OpenCode1(tmp_path), OpenCode2(tmp_path)
    old.open("s1")
    old.message(
        "s1", "user", [text("One"), text("file") | {"synthetic": True}, text("x") | {"ignored": True}, text("two")]
    )
    new.now += 100
    new.open("s2")
    new.say("s2", "user", 'Read it.\n\n<file name="a.txt">port 1</file>')
    for kind in ("synthetic", "compaction", "shell", "system"):
        new.say("s2", kind, "machinery")
    assert backfill(OpenCode, tmp_path).texts == ["One\ntwo", "Read it."]


def test_text_moving_to_another_table_is_drift(tmp_path):
    log, read = live(OpenCode2, tmp_path)
    log.insert("session_part", id="p1")
    read.poll()
    assert "session_part" in read.drift[0]


def test_a_half_written_file_waits_and_an_old_broken_one_is_counted(tmp_path):
    log, read = live(OpenCodeTree, tmp_path)
    first, _ = log.talk("s1", "Broken.", "Whole.")
    file = log.path / f"message/s1/{first}.json"
    file.write_text('{"role": "us')
    read.poll()
    assert (read.texts, read.skipped) == (["Whole."], 0)
    os.utime(file, (START, START))
    read.poll()
    assert (read.skipped, read.batches[-1].unfinished) == (1, False)


def test_a_turn_that_replaces_an_undone_one_is_read(tmp_path):
    log, read = live(OpenCodeTree, tmp_path)
    undone = log.say("s1", "user", "Fridays.")
    read.poll()
    (log.path / f"message/s1/{undone}.json").unlink()
    log.say("s1", "user", "Tuesdays.")
    assert [message.text for message in read.poll()] == ["Tuesdays."]
