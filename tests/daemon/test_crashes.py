"""After a kill or a full disk at any moment, the next run ends as a clean one would."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.crashes import RULES, backfill, outcome
from support.homes import wait_until
from support.kills import kill_at_random


@pytest.fixture
def clean(scratch):
    """The outcome of an undisturbed backfill, which has just run."""
    scratch.configure()
    for rule in RULES:
        scratch.say(rule)
        scratch.say("Done, on Node. " * 3000, role="assistant")
    backfill(scratch)
    return outcome(scratch)


def start_over(scratch):
    shutil.rmtree(scratch.lored)
    scratch.configure()


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.timeout(300)
@pytest.mark.parametrize("fault", ["kill", "ENOSPC"])
def test_a_fault_at_each_write_step(scratch, fault):
    env = scratch.env | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    steps = subprocess.check_output([sys.executable, "-m", "support.crashes", fault], env=env)
    assert int(steps) > 40


def test_a_few_random_kills(scratch):
    kill_at_random(scratch, 4, random.Random(1))


@pytest.mark.parametrize("size", [0, 40_000, 120_000])
def test_a_disk_that_takes_no_more_is_one_line_and_loses_nothing(scratch, clean, size):
    start_over(scratch)
    with scratch.spawn("backfill", preexec_fn=limit_files_to(size), stderr=subprocess.PIPE) as process:
        [line] = process.stderr.read().splitlines()
    assert (process.returncode, line.startswith(b"lored: ")) == (1, True)
    backfill(scratch)
    assert outcome(scratch) == clean


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_daemon_reports_a_full_disk_and_catches_up_when_there_is_room(scratch, clean):
    start_over(scratch)
    with scratch.daemon(preexec_fn=limit_files_to(120_000)) as daemon:
        wait_until(lambda: scratch.json("status")["harnesses"]["claude_code"]["last_error"])
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        wait_until(lambda: "Node 22" in scratch.markdown())
    assert outcome(scratch) == clean


def test_a_file_is_synced_before_it_is_renamed_and_its_folder_after(scratch, monkeypatch):
    scratch.configure()
    scratch.say(RULES[0])
    events, real_sync, real_replace = [], os.fsync, os.replace

    def sync(descriptor):
        events.append(os.fstat(descriptor).st_ino)
        real_sync(descriptor)

    def replace(old, new):
        assert os.stat(old).st_ino in events
        events.append(Path(new))
        real_replace(old, new)

    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr(os, "replace", replace)
    backfill(scratch)
    renames = {event: index for index, event in enumerate(events) if isinstance(event, Path)}
    assert {path.name for path in renames} == {"state.db", "MEMORY.md", ".meta.json"}
    assert all(path.parent.stat().st_ino in events[index:] for path, index in renames.items())


@pytest.mark.parametrize("damage", ["lost", "empty", "header", "pages"])
def test_a_damaged_journal_is_set_aside_and_the_replay_adds_no_duplicates(scratch, clean, damage):
    journal = scratch.lored / "state/state.db"
    good = journal.read_bytes()
    bad = {"empty": b"", "header": b"damage" + good[6:], "pages": good[:4096] + b"\xff" * (len(good) - 4096)}.get(
        damage
    )
    journal.unlink()
    if bad is not None:
        journal.write_bytes(bad)
    if scratch.run("backfill", exit=None).returncode:
        scratch.run("backfill")
    assert outcome(scratch) == clean
    kept = list(journal.parent.glob("state.db.damaged-*[0-9]"))
    assert [file.read_bytes() for file in kept] == ([] if bad is None else [bad])
    assert all(str(file) in scratch.run("status").stdout for file in kept)


def test_a_journal_from_a_newer_release_is_left_alone(scratch, clean):
    with closing(sqlite3.connect(scratch.lored / "state/state.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer lored" in scratch.run("backfill", exit=1).stderr
    assert not list(scratch.lored.glob("state/*damaged*"))


@pytest.mark.parametrize("damage", ["missing", "zeroed", "stale"])
def test_the_history_index_rebuilds_itself(scratch, clean, damage):
    index = scratch.lored / "state/history"
    if damage == "stale":
        shutil.copytree(index, scratch.root / "old")
        scratch.say("one more about Node")
        backfill(scratch)
        clean = outcome(scratch)
    if damage == "zeroed":
        for file in filter(Path.is_file, index.rglob("*")):
            file.write_bytes(bytes(file.stat().st_size))
    else:
        shutil.rmtree(index)
    if damage == "stale":
        shutil.copytree(scratch.root / "old", index)
    assert outcome(scratch) == clean
