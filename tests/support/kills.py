"""Kills the real programs at random moments while logs grow, and compares the end with a clean run.

usage: python -m support.kills [KILLS [SEED]]
"""

import contextlib
import os
import random
import shutil
import signal
import sys
import tempfile
import time

from support.crashes import RULES, outcome
from support.homes import Scratch

KILLS_PER_HOME = 10


def kill_at_random(scratch, kills, chance):
    """Returns how many of the kills left work undone."""
    scratch.configure(each="poll_interval_seconds = 0.02\ncommit.commit_idle_seconds = 0.02")
    scratch.say(RULES[0])
    # The time that a backfill with nothing to do takes: killing any earlier would interrupt only Python's start.
    started = time.monotonic()
    scratch.run("backfill", "--dry-run")
    start_up, interrupted, said = time.monotonic() - started, 0, 1
    for kill in range(kills):
        said += _say_some(scratch, chance, sessions=chance.choice([3, 30, 130]), kill=kill)
        with scratch.spawn(chance.choice(["run", "backfill"]), start_new_session=True) as process:
            time.sleep(start_up * 0.8)
            for _ in range(chance.randrange(12)):
                said += _say_some(scratch, chance, sessions=1, kill=kill)
                time.sleep(start_up / 10)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        status = scratch.json("status")
        assert status["problems"] == []
        interrupted += status["messages"] < said or status["commits_owed"] > 0
    scratch.run("backfill")
    survived = outcome(scratch)
    shutil.rmtree(scratch.lored)
    scratch.configure()
    scratch.run("backfill")
    assert len(survived[0]) == said
    assert survived == outcome(scratch)
    return interrupted


def _say_some(scratch, chance, sessions, kill):
    for number in range(sessions):
        place = {"session": f"s{kill}-{number}", "project": f"p{number % 7}"}
        scratch.say(chance.choice([*RULES, "fix the build", "记住：提交信息一律用英文。"]), **place)
        scratch.say("Done. " * chance.randrange(1, 400), role="assistant", **place)
    return sessions * 2


def main(kills=200, seed=0):
    chance, interrupted = random.Random(seed), 0
    for done in range(0, kills, KILLS_PER_HOME):
        with tempfile.TemporaryDirectory(prefix="lored") as root:
            os.environ["HOME"] = root
            interrupted += kill_at_random(Scratch(root), min(KILLS_PER_HOME, kills - done), chance)
        print(end=".", flush=True)
    print(f"\n{kills} kills, {interrupted} of them with work undone; every home ended equal to a clean run")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
