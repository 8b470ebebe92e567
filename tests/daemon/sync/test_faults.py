"""`lored sync` loses nothing to races, crashes and a remote that fails."""

import json
import os
import shutil
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lored.daemon.sync import git as git_module
from lored.daemon.sync import sync_status, syncer
from lored.daemon.sync.git import Repository
from lored.memory.errors import LoredError
from lored.memory.lock import _lock_at, locked
from support.machines import rewrite
from support.stores import active
from support.syncing import FIRINGS, GLAZES, KILN, converged, git

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def around_git(monkeypatch, before):
    run = Repository.run

    def wrapped(self, *args, **options):
        before(self, args[0])
        return run(self, *args, **options)

    monkeypatch.setattr(Repository, "run", wrapped)


@pytest.mark.parametrize("conflict_in_store", [True, False])
def test_a_manual_pull_that_stopped_at_a_conflict_is_finished(pair, conflict_in_store):
    one, two = pair
    two.store.forget(two.store.memories()[0].id, via="cli")
    two.remember(GLAZES)
    two.append("Lore/a.md", "From two.\n")
    two.sync()
    if conflict_in_store:
        one.remember(FIRINGS)
    one.append("Lore/a.md", "From one.\n")
    git(one.folder, "add", ".")
    git(one.folder, "commit", "-m", "Mine")
    git(one.folder, "pull", "--no-rebase", "origin", "main", check=False)
    assert ("<<<<<<<" in one.index.read_text()) == conflict_in_store
    one.append("MEMORY.md", "- [fact] Clay is local\n")
    one.append("Lore/a.md", "Written since.\n")
    assert converged(one, two) == ["Clay is local", *[FIRINGS] * conflict_in_store, GLAZES]
    assert sorted((two.folder / "Lore/a.md").read_text().splitlines()) == ["From one.", "From two.", "Written since."]
    assert {memory.via for memory in two.store.memories() if memory.text == GLAZES} == {"cli"}
    assert not (one.folder / ".git/MERGE_HEAD").exists()


def test_a_push_that_lost_a_race_is_merged_and_tried_again(pair, monkeypatch):
    one, two = pair
    rivals = [GLAZES, "Clay is local"]

    def race(repository, command):
        if command == "push" and repository.path == one.folder and rivals:
            two.remember(rivals.pop())
            two.sync()

    around_git(monkeypatch, race)
    one.remember(FIRINGS)
    assert one.sync()["memories"] == 4
    assert two.sync()["memories"] == 4


def test_a_push_that_the_remote_refuses_gives_its_reason(pair, remote):
    one, _ = pair
    (hook := remote / "hooks/pre-receive").write_text("#!/bin/sh\necho over quota >&2\nexit 1\n")
    hook.chmod(0o755)
    one.remember(GLAZES)
    with pytest.raises(LoredError, match="over quota"):
        one.sync()
    assert sync_status(one.workspace)["backlog"] == 2


def test_the_store_can_be_written_whenever_git_runs_and_loses_nothing(pair, monkeypatch):
    one, two = pair
    two.remember(GLAZES)
    two.sync()
    written = []

    def write(text):
        with locked(one.workspace.home.state / "memory.lock", 0):
            one.remember(text)

    def write_meanwhile(repository, command):
        written.append(f"zq{'bcdfghkm'[len(written) % 8]}{'x' * len(written)}")
        (writer := threading.Thread(target=write, args=written[-1:])).start()
        writer.join()

    with monkeypatch.context() as patch:
        around_git(patch, write_meanwhile)
        one.sync()
    assert converged(one, two) == sorted([GLAZES, KILN, *written])


def test_an_editor_that_saves_during_the_merge_loses_nothing(pair, monkeypatch):
    one, two = pair
    two.remember(GLAZES)
    two.sync()
    merge, edits = syncer.merge_copies, [("York", "Hull"), ("Bath", "York"), ("Leeds", "Bath")]

    def merge_while_editing(*args):
        if edits:
            rewrite(one.index, *edits.pop())
        return merge(*args)

    monkeypatch.setattr(syncer, "merge_copies", merge_while_editing)
    assert converged(one, two) == [GLAZES, "The kiln is in Hull"]


def test_a_sync_that_dies_at_any_step_is_finished_by_the_next(scratch, pair, remote):
    """The child exits, with no cleaning up, before its nth rename or git command that changes something."""
    one, two = pair
    two.store.purge({("session", "s1"): 1.0})
    two.store.forget(two.store.memories()[0].id, via="cli")
    two.store.write(GLAZES, via="cli", details="Tenmoku takes iron.")
    two.append("MEMORY.md", "From two.\n")
    two.sync()
    one.append("MEMORY.md", f"From one.\n- [fact] {FIRINGS}\n")
    originals = {path: shutil.copytree(path, f"{path}.original") for path in (one.folder, remote)}
    for step in range(100):
        for path, original in originals.items():
            shutil.rmtree(path)
            shutil.copytree(original, path)
        if not (child := os.fork()):
            sync_and_die(one, step)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        one.sync()
        assert active(one.store) == [FIRINGS, GLAZES]
        pushed = git(remote, "show", "main:MEMORY.md")
        assert [pushed.count(text) for text in ("From one", "From two", FIRINGS, GLAZES, KILN)] == [1, 1, 1, 1, 0]
        assert git(one.folder, "status", "--porcelain", "--untracked-files=no") == ""
        if status == 0:
            break
    assert step > 10


def sync_and_die(machine, step):
    steps, replace = iter(range(step)), os.replace

    def go_on():
        return next(steps, None) is not None or os._exit(9)

    try:
        _lock_at.cache_clear()  # A lock object does not survive a fork.
        patch = pytest.MonkeyPatch()
        around_git(patch, lambda _, name: name in ("fast-import", "read-tree", "fetch", "push") and go_on())
        patch.setattr(os, "replace", lambda *paths: go_on() and replace(*paths))
        machine.sync()
        os._exit(0)
    finally:
        traceback.print_exc()
        os._exit(1)


@pytest.mark.parametrize("user", ["", "owner:pa55w0rd@", "pa55w0rd@"])
def test_a_remote_that_wants_a_password_fails_at_once_and_shows_no_credential(scratch, machine, user):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    one = machine(".lored")
    one.remember(KILN)
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        git(one.folder, "remote", "set-url", "origin", f"http://{user}127.0.0.1:{server.server_port}/memory.git")
        try:
            error = scratch.run("sync", exit=1).stderr
        finally:
            server.shutdown()
    assert "git fetch failed" in error and "127.0.0.1" in error
    assert "pa55w0rd" not in error + json.dumps(sync_status(one.workspace))
    assert KILN in git(one.folder, "show", "HEAD:MEMORY.md")


def test_a_remote_that_never_answers_is_given_up_on(machine, monkeypatch):
    one = machine("one")
    with socket.create_server(("127.0.0.1", 0)) as server:
        git(one.folder, "remote", "set-url", "origin", f"git://127.0.0.1:{server.getsockname()[1]}/memory.git")
        around_git(
            monkeypatch, lambda _, name: name == "fetch" and monkeypatch.setattr(git_module, "TIMEOUT_SECONDS", 0.3)
        )
        with pytest.raises(LoredError, match="git fetch did not finish"):
            one.sync()
