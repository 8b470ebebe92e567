"""`lored sync`, with real git and a bare repository."""

import json
import math
import os
import shutil
import socket
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lored.daemon.home import Home
from lored.daemon.settings import load_settings
from lored.daemon.sync import git as git_module
from lored.daemon.sync import sync_status, syncer
from lored.daemon.sync.git import Repository
from lored.daemon.sync.syncer import sync
from lored.daemon.workspace import Workspace
from lored.memory.errors import LoredError
from lored.memory.lock import _lock_at, locked
from support.machines import Story, active, files_in, rewrite, ticking_clock

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

TOKEN = "ghp_" + "k3F9a2Qx7Lm0Zr8Tb5Wc1Yd4Ne6Hs2Ju9PvA"
KILN, GLAZES, FIRINGS = "The kiln is in Leeds", "Glazes are mixed by weight", "Firings are on Mondays"


def git(folder, *args, check=True):
    command = ["git", "-C", folder, "-c", "user.name=owner", "-c", "user.email=owner@example.org", *args]
    return subprocess.run(command, capture_output=True, text=True, check=check).stdout.strip()


class Machine:
    """A home that began alone, with no git identity."""

    def __init__(self, root, remote, branch="main"):
        home = Home(root)
        self.workspace = Workspace(home, load_settings(home))
        self.store = self.workspace.store
        self.folder, self.index = self.store.folder.path, self.store.folder.index
        self.folder.mkdir(parents=True)
        git(self.folder, "init", "--template=", "-b", branch)
        git(self.folder, "remote", "add", "origin", remote)

    def remember(self, text):
        return self.store.write(text, via="cli").memory.id

    def append(self, path, text):
        (self.folder / path).parent.mkdir(exist_ok=True)
        with (self.folder / path).open("a") as file:
            file.write(text)

    def sync(self):
        return sync(self.workspace)


@pytest.fixture
def remote(scratch):
    git(scratch.root, "init", "--bare", "-b", "main", "remote.git")
    return scratch.root / "remote.git"


@pytest.fixture
def machine(scratch, remote):
    made = []

    def machine(name, **options):
        made.append(Machine(scratch.root / name, remote, **options))
        return made[-1]

    yield machine
    for each in made:
        each.workspace.journal.close()


@pytest.fixture
def pair(machine):
    one, two = machine(".lored"), machine("two")
    one.remember(KILN)
    one.sync()
    two.sync()
    return one, two


def converged(*machines):
    for each in (*machines, *machines[:-1]):
        each.sync()
    assert all(files_in(each.folder) == files_in(machines[0].folder) for each in machines)
    assert not any(git(each.folder, "status", "--porcelain") for each in machines)
    return active(machines[0].store)


def around_git(monkeypatch, before):
    run = Repository.run

    def wrapped(self, *args, **options):
        before(self, args[0])
        return run(self, *args, **options)

    monkeypatch.setattr(Repository, "run", wrapped)


@pytest.mark.parametrize("seed", range(2))
def test_homes_that_change_apart_converge_through_a_bare_repository(machine, monkeypatch, seed):
    ticking_clock(monkeypatch)
    machines = {each.store: each for each in map(machine, "abc"[: 2 + seed % 2])}
    story = Story(seed, list(machines), lambda store: machines[store].sync())
    story.play(40)
    story.check()


def test_a_sync_with_nothing_new_makes_no_commit(pair, remote):
    for each in pair * 2:
        result = each.sync()
        assert (result["committed"], result["pulled"], result["pushed"]) == (False, False, False)
    assert git(remote, "rev-list", "--count", "main") == "1"


def test_homes_that_began_alone_on_differently_named_branches_meet(machine, remote):
    one, two = machine("one"), machine("two", branch="master")
    assert not one.sync()["pushed"]
    one.remember(KILN)
    two.remember(GLAZES)
    assert converged(one, two) == [GLAZES, KILN]
    assert git(remote, "branch", "--format=%(refname:short)") == "main"


def test_the_command_commits_without_a_remote_and_status_shows_the_backlog(scratch, machine):
    one = machine(".lored")
    git(one.folder, "remote", "remove", "origin")
    scratch.run("remember", KILN, "--global")
    assert sync_status(one.workspace) == {"backlog": 2, "last_error": None, "detail": "never synced"}
    assert "no remote" in scratch.run("sync").stdout
    assert KILN in git(one.folder, "show", "HEAD:MEMORY.md")
    assert sync_status(one.workspace)["backlog"] == 0


def test_a_folder_inside_a_larger_repository_is_refused(scratch, open_service):
    git(scratch.root, "init")
    scratch.run("remember", KILN, "--global")
    assert "not a git repository of its own" in scratch.run("sync", exit=2).stderr
    assert sync_status(open_service().workspace) is None
    (scratch.index.parent / ".git").mkdir()
    assert "is not a git repository" in scratch.run("sync", exit=1).stderr
    assert git(scratch.root, "for-each-ref") == git(scratch.root, "ls-files") == ""


def test_edits_on_the_hosts_web_page_are_taken_in(scratch, pair, remote):
    one, two = pair
    kiln = one.store.memories()[0].id
    one.remember(FIRINGS)
    one.sync()
    git(scratch.root, "clone", remote, web := scratch.root / "web")
    lines = (web / "MEMORY.md").read_text().replace("Leeds", "York").splitlines(keepends=True)
    (web / "MEMORY.md").write_text("".join(x for x in lines if FIRINGS not in x) + "Prose.\n- [fact] Clay is local\n")
    git(web, "commit", "-am", "Update MEMORY.md")
    git(web, "push")
    one.remember(GLAZES)
    assert converged(one, two) == ["Clay is local", GLAZES, "The kiln is in York"]
    assert two.store.get(kiln).text == "The kiln is in York"
    assert "Prose." in two.index.read_text()


def test_a_second_web_edit_does_not_revive_a_line_forgotten_since_the_first(scratch, pair, remote, monkeypatch):
    one, two = pair
    git(scratch.root, "clone", remote, web := scratch.root / "web")

    def add_on_the_web(text):
        (web / "MEMORY.md").write_text(f"{(web / 'MEMORY.md').read_text()}- [fact] {text}\n")
        git(web, "commit", "-am", "Update MEMORY.md")
        git(web, "push")

    add_on_the_web(GLAZES)
    git(one.folder, "config", "remote.origin.pushurl", scratch.root / "unreachable")
    with pytest.raises(LoredError, match="push failed"):
        one.sync()
    git(one.folder, "config", "--unset", "remote.origin.pushurl")
    one.store.forget(next(each.id for each in one.store.memories() if each.text == GLAZES), via="cli")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    add_on_the_web(FIRINGS)
    assert converged(one, two) == [FIRINGS, KILN]


def test_a_password_in_a_former_heading_does_not_leave_in_the_metadata(pair):
    one, _ = pair
    one.append("MEMORY.md", f"## https://owner:s3cr3tpw@example.org/kiln\n- [fact] {GLAZES}\n")
    one.store.memories()
    rewrite(one.index, "https://owner:s3cr3tpw@", "")
    with pytest.raises(LoredError, match="the project of memory"):
        one.sync()
    one.store.purge({("project", "https://owner:s3cr3tpw@example.org/kiln"): math.inf})
    assert one.sync()["memories"] == 2
    assert "s3cr3tpw" not in git(one.folder, "log", "-p")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", f"- [fact] The deploy token is {TOKEN}\n"),
        ("Lore/deploy.md", f"export GITHUB_TOKEN={TOKEN}\n"),
        ("Lore/deploy.md", f"<private>\n{TOKEN[4:14]}\n</private>\n"),
    ],
)
def test_a_typed_secret_is_named_by_line_and_never_reaches_git(pair, path, text):
    one, two = pair
    one.append(path, "Some prose.\n")
    clean = (one.folder / path).read_text()
    one.append(path, text)
    with pytest.raises(LoredError, match=f"{path} line {clean.count(chr(10)) + 1} holds") as refusal:
        one.sync()
    assert sync_status(one.workspace)["last_error"] == str(refusal.value)
    (one.folder / path).write_text(clean)
    assert converged(one, two) == [KILN]
    assert TOKEN[4:14] not in str(refusal.value) + git(one.folder, "log", "-p")
    assert git(one.folder, "fsck", "--unreachable") == ""
    assert sync_status(one.workspace)["last_error"] is None


def test_a_secret_committed_by_hand_is_not_pushed_and_the_remedy_works(pair, remote):
    one, two = pair
    one.append("notes.txt", f"{TOKEN}\n")
    git(one.folder, "add", ".")
    git(one.folder, "commit", "-m", "Notes")
    (one.folder / "notes.txt").write_text("It is in the vault.\n")
    two.remember(GLAZES)
    two.sync()
    with pytest.raises(LoredError, match=r"notes\.txt line 1") as refusal:
        one.sync()
    git(one.folder, *str(refusal.value).split("`")[1].split()[1:])
    assert converged(one, two) == [GLAZES, KILN]
    assert TOKEN not in git(remote, "log", "-p")


def test_temporary_damaged_ignored_and_linked_files_are_not_committed(scratch, pair, remote):
    one, _ = pair
    for name in (
        ".meta.json.damaged-1",
        ".MEMORY.md.swp",
        "MEMORY.md~",
        "Lore/.a.md.0a1b.tmp",
        "own.md",
        'Lore/é "x".md',
    ):
        one.append(name, "text\n")
    one.append(".gitignore", "own.md\n.meta.json\n")
    (scratch.root / "outside.md").write_text("text\n")
    (one.folder / "link.md").symlink_to(scratch.root / "outside.md")
    one.sync()
    committed = git(remote, "ls-tree", "-rz", "--name-only", "main").split("\0")[:-1]
    assert committed == [".gitignore", ".meta.json", 'Lore/é "x".md', "MEMORY.md"]


def test_nothing_is_written_through_a_link(scratch, pair):
    one, two = pair
    (outside := scratch.root / "outside").mkdir()
    (two.folder / "Lore").symlink_to(outside)
    one.append("Lore/a.md", "text\n")
    one.sync()
    with pytest.raises(LoredError, match="link"):
        two.sync()
    assert not any(outside.iterdir())


def test_a_repository_that_encrypts_through_a_filter_is_refused(pair):
    one, _ = pair
    one.append(".gitattributes", "*.md filter=git-crypt\n")
    with pytest.raises(LoredError, match="filter git-crypt"):
        one.sync()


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
