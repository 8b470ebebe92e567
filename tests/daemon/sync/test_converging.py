"""`lored sync` brings homes together, however they began and wherever they were edited."""

import shutil

import pytest

from lored.daemon.sync import sync_status
from lored.memory.errors import LoredError
from support.machines import Story, ticking_clock
from support.syncing import FIRINGS, GLAZES, KILN, converged, git

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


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
