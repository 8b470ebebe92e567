"""Locks, the socket, limits and idleness, on the real daemon."""

import json
import os
import random
import resource
import socket
import subprocess
import sys
import time
from pathlib import Path

import anyio
import pytest

from lored.daemon import supervisor
from lored.daemon.backfill import make_poller
from lored.daemon.control import MAX_REQUEST_BYTES
from lored.daemon.home import Home
from lored.daemon.service import Service
from lored.daemon.service.status import Live
from lored.daemon.settings import load_settings
from lored.memory import Store, keeper
from lored.memory.lock import LockBusy
from support.homes import wait_until
from support.logs import append


def connect(scratch):
    channel = socket.socket(socket.AF_UNIX)
    channel.settimeout(20)
    channel.connect(str(scratch.lored / "state/lored.sock"))
    return channel


def request(scratch, data):
    with connect(scratch) as channel:
        channel.sendall(data)
        return channel.makefile("rb").read()


def stored(scratch):
    return json.loads(request(scratch, b'{"name":"health.status"}\n'))["result"]["messages"]


def test_a_held_store_lock_is_a_bounded_wait_and_frees_itself_when_its_holder_dies(scratch, monkeypatch):
    monkeypatch.setattr(keeper, "LOCK_SECONDS", 0.1)
    store = Store(scratch.lored / "memory", scratch.lored / "state")
    store.write("Indent Makefiles with tabs", via="cli")
    hold = "import fcntl, sys; file = open(sys.argv[1]); fcntl.flock(file, fcntl.LOCK_EX); print(flush=True); input()"
    command = [sys.executable, "-c", hold, scratch.lored / "state/memory.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        append(scratch.index, b"- [fact] The staging cluster is called heron\n")
        with pytest.raises(LockBusy, match=r"memory\.lock"):
            store.write("Sign every release tag", via="cli")
        assert len(store.memories()) == 1
        holder.kill()
    store.write("Sign every release tag", via="cli")
    assert len(store.memories()) == 3


def test_a_stale_socket_is_replaced_but_another_file_is_not(scratch):
    scratch.configure()
    with scratch.daemon() as daemon:
        daemon.kill()
    with scratch.daemon():
        assert stored(scratch) == 0
    (path := scratch.lored / "state/lored.sock").write_text("mine")
    assert "not a socket" in scratch.run("run", exit=1).stderr
    assert path.read_text() == "mine"


def test_a_home_too_long_for_a_socket_stops_the_daemon_alone(scratch):
    env = {"LORED_HOME": str(scratch.root / ("x" * 100))}
    scratch.run("init", "--harness", "codex", env=env)
    assert "shorten LORED_HOME" in scratch.run("run", exit=2, env=env).stderr
    scratch.run("backfill", env=env)
    assert not scratch.json("status", env=env)["running"]


def test_clients_that_stall_hang_up_or_send_too_much_hold_up_nobody(scratch):
    scratch.configure()
    with scratch.daemon(), connect(scratch) as stalled:
        stalled.sendall(b'{"name":')
        with connect(scratch) as hasty:
            hasty.sendall(b'{"name":"health.status"}\n')
        with connect(scratch) as greedy, pytest.raises(ConnectionError):
            greedy.sendall(b"x" * (3 * MAX_REQUEST_BYTES))
        assert stored(scratch) == 0
        assert stalled.recv(1) == b""
    assert "level=error" not in scratch.log.read_text()


def test_any_request_gets_an_answer_and_only_the_api_can_be_called(scratch):
    scratch.configure()
    scratch.say("hello")
    chance = random.Random(1)
    values = [None, True, -1, 0, 10**30, 1e308, "", "*", "global", "/", "a\0b", "../..", "s1", "0001-01-01", [], {}]
    names = ["history.search", "history.around", "history.activity", "hook.answer", "maintenance.purge"]
    names += [f"memories.{name}" for name in ("listing", "search", "show", "write", "edit", "settle", "review")]
    with scratch.daemon():
        for junk in (b"\n", b"\xff\n", b"[" * 99_999 + b"\n", b"hook \n", b"hook a -1\n", b'{"name":3}\n'):
            assert json.loads(request(scratch, junk))["exit_code"] == 2
        for name in ("workspace.journal", "memories._get", "health.__init__", "daemon.run", "close."):
            assert b"unknown request" in request(scratch, b'{"name":"%b"}\n' % name.encode())
        for _ in range(600):
            pool = chance.choice([values, values[6:14]])
            call = {"name": chance.choice(names), "args": chance.choices(pool, k=chance.randrange(5))}
            assert b"unexpected" not in request(scratch, f"{json.dumps(call)}\n".encode()), call
    assert "level=error" not in scratch.log.read_text()


def test_more_files_than_descriptors_all_progress_while_the_socket_answers(scratch):
    scratch.configure()
    for number in range(400):
        scratch.say("hello", session=f"s{number}")
    with scratch.daemon(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))):
        wait_until(lambda: stored(scratch) == 400)
        for number in range(90):
            scratch.say("again", session=f"s{number}")
        wait_until(lambda: stored(scratch) == 490, 70)


def test_sigterm_in_the_middle_of_a_large_import_exits_0_and_loses_nothing(scratch):
    scratch.configure()
    append(scratch.session_log(), b"".join(scratch.record("word " * 400, "assistant") for _ in range(10_000)))
    with scratch.daemon() as daemon:
        wait_until(lambda: stored(scratch), 60)
        daemon.terminate()
        assert daemon.wait(30) == 0
    scratch.run("backfill")
    assert scratch.json("status")["messages"] == 10_000


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_idle_daemon_writes_nothing_and_keeps_its_descriptors(scratch):
    def traces(pid):
        files = {path: path.stat().st_mtime_ns for path in [*scratch.lored.rglob("*"), scratch.log]}
        return files, len(os.listdir(f"/proc/{pid}/fd"))

    scratch.configure(each="poll_interval_seconds = 0.01\ncommit.commit_idle_seconds = 0")
    scratch.say("From now on, always use pnpm instead of npm in this repo.")
    with scratch.daemon() as daemon:
        wait_until(lambda: "pnpm" in scratch.markdown())
        scratch.run("flush")
        files, descriptors = traces(daemon.pid)
        time.sleep(1.5)
        assert traces(daemon.pid)[0] == files
        wait_until(lambda: traces(daemon.pid)[1] <= descriptors + 4)


async def test_a_failing_task_is_retried_and_a_stuck_one_is_known(monkeypatch):
    monkeypatch.setattr(supervisor, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(supervisor, "STALL_SECONDS", 0.01)
    seen = []

    async def step(task):
        seen.append(task.error)
        if len(seen) == 1:
            raise ValueError("words from a conversation")
        await anyio.sleep(0.02)
        seen.append(task.is_stalled)

    task = supervisor.Task("test", step)
    await task.run()
    assert seen[1].startswith(f"unexpected ValueError at {Path(__file__).name}")
    assert "conversation" not in seen[1]
    assert (seen[2], task.error, task.is_stalled) == (True, None, False)


def test_status_is_true_before_the_first_poll(scratch):
    scratch.configure()
    scratch.say("hello")
    home = Home(scratch.lored)
    service = Service(home, load_settings(home), lambda: Live(0, 0, False, {"claude_code": poller.backlog}, {}))
    poller = make_poller(service.workspace, "claude_code", "all")
    assert service.health.status()["harnesses"]["claude_code"]["health"] == "behind"
