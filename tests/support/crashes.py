"""A workload with a known outcome, and ways to interrupt it.

Run as a program, it fails a backfill at each write step in turn, and checks that the next one makes up for it.
"""

import contextlib
import errno
import faulthandler
import itertools
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
import traceback

from lored.daemon.backfill import Backfill, Request
from lored.daemon.home import Home
from lored.daemon.service import Service
from lored.daemon.service.history import export_messages
from lored.daemon.settings import load_settings
from lored.memory.errors import LoredError
from lored.memory.extraction import extract
from lored.memory.privacy import redact
from lored.memory.updates import analyse
from support.homes import Scratch

RULES = [
    "From now on, always use pnpm instead of npm in this repo.",
    "From now on, target Node 20 in this project.",
    "From now on, target Node 22 in this project.",
]
MET = 3
_WRITE_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.chmod", "os.rmdir", "sync", "commit"}


def outcome(scratch):
    """All that a clean run and an interrupted one must agree on."""
    home = Home(scratch.lored)
    service = Service(home, load_settings(home))
    try:
        memories = [memory | {"last_active": None} for memory in service.memories.listing("all")]
        hits = sorted(hit["id"] for hit in service.history.search("Node", limit=1000))
        files = {file.name: file.read_bytes() for file in scratch.index.parent.glob("*.md")}
        return list(export_messages(service.workspace)), memories, hits, files
    finally:
        service.close()


def backfill(scratch):
    home = Home(scratch.lored)
    service = Service(home, load_settings(home))
    Backfill(service.workspace, Request(["claude_code"]), lambda done, total: None).run()
    service.close()


def in_child(work):
    """The exit status of `work`, run in a copy of this process; a signal counts negative."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        faulthandler.dump_traceback_later(60, exit=True)
        os._exit(work() or 0)
    except BaseException:
        traceback.print_exc()
        os._exit(99)


def backfill_failing_at(scratch, step, fault):
    """Returns 0 if the backfill ended before that step, and MET if it met the fault."""
    steps, real_sync, real_connect = itertools.count(1), os.fsync, sqlite3.connect

    def connect(*args, **options):
        connection = real_connect(*args, **options)
        connection.set_trace_callback(lambda sql: sql.startswith("COMMIT") and sys.audit("commit"))
        return connection

    def on_event(event, args):
        is_write = event in _WRITE_EVENTS or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        if is_write and next(steps) == step:
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(getattr(errno, fault), fault)

    os.fsync = lambda descriptor: sys.audit("sync") or real_sync(descriptor)
    sqlite3.connect = connect
    sys.addaudithook(on_event)
    with contextlib.suppress(OSError, LoredError):
        backfill(scratch)
    return MET if next(steps) > step else 0


def fail_at_each_step(scratch, fault):
    """First from nothing, then on top of a store whose memory the new logs replace. Returns the number of steps."""
    steps, start, clean = 0, scratch.root / "start", scratch.root / "clean"
    scratch.configure()
    for texts in (RULES[:2], RULES[2:]):
        for text in texts:
            scratch.say(text)
        shutil.copytree(scratch.lored, start)
        assert in_child(lambda: backfill(scratch) or clean.write_text(repr(outcome(scratch))) == 0) == 0
        assert "pnpm" in scratch.markdown()
        for step in itertools.count(1):
            shutil.rmtree(scratch.lored)
            shutil.copytree(start, scratch.lored)
            status = in_child(lambda step=step: backfill_failing_at(scratch, step, fault))
            assert status in (0, MET, -signal.SIGKILL), f"step {step} ended with {status}"
            assert in_child(lambda: backfill(scratch) or repr(outcome(scratch)) != clean.read_text()) == 0, (
                f"step {step}"
            )
            if status == 0:
                break
            steps += 1
        shutil.rmtree(start)
    return steps


if __name__ == "__main__":
    # Loaded once, here. All that starts a thread is left to the children, since a fork would lose it.
    for rule in RULES:
        extract(redact(rule), ()), analyse(rule)
    with tempfile.TemporaryDirectory(prefix="lored") as root:
        os.environ["HOME"] = root
        print(fail_at_each_step(Scratch(root), sys.argv[1]))
