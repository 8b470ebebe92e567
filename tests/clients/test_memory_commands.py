"""A memory's life at the command line, with and without the daemon."""

import os
import pty
import time
from contextlib import nullcontext

import pytest

from lored.memory import Store
from support.homes import wait_until
from support.stores import NODE_20, NODE_22, captured

RULE = "From now on, always use pnpm instead of npm in this repo."


@pytest.fixture
def store(scratch):
    return Store(scratch.lored / "memory", scratch.lored / "state")


@pytest.mark.parametrize("with_daemon", [False, True])
def test_remember_replace_forget_and_restore(scratch, with_daemon):
    scratch.configure()
    kiln = scratch.project()
    with scratch.daemon() if with_daemon else nullcontext():
        old = scratch.json("remember", NODE_20, cwd=kiln)
        assert (old["action"], old["project"]) == ("added", str(kiln))
        assert f"It replaces {old['id']}" in scratch.run("remember", NODE_22, "--project", "src/kiln").stdout
        [new] = scratch.json("list")
        assert NODE_20 in scratch.run("show", new["id"]).stdout
        scratch.run("forget", new["id"])
        assert scratch.json("list") == []
        scratch.run("restore", new["id"])
        scratch.run("adopt", new["id"])
        states = {(each["text"], each["state"], each["adopted"]) for each in scratch.json("list", "--state", "all")}
        assert states == {(NODE_20, "archived", 0), (NODE_22, "active", 1)}
        assert "no memory has the id" in scratch.run("show", "nothing", exit=1).stderr
        assert "a kind is a short word" in scratch.run("remember", "x", "--kind", "a]b", exit=2).stderr


def test_search_covers_global_and_this_project_unless_widened(scratch):
    for name in ("kiln", "loom"):
        scratch.run("remember", f"Deploy {name} with the release script", "--project", scratch.project(name))
    scratch.run("remember", "--global", "Ask before any deploy")

    def found(*options):
        return {hit["project"] for hit in scratch.json("search", "deploy", *options, cwd=scratch.project())}

    assert found() == {None, str(scratch.project())}
    assert found("--project", "../loom") == {None, str(scratch.project("loom"))}
    assert len(found("--all-projects")) == 3


def test_a_history_hit_leads_to_the_turns_around_it(scratch):
    scratch.configure()
    for number, text in enumerate(["first", "why is the import slow?", "One transaction for each row.", "thanks"]):
        scratch.say(text, role=("assistant", "user")[number % 2])
    scratch.run("backfill")
    [hit] = scratch.json("search", "--history", "--role", "assistant", "transaction", cwd=scratch.project())
    around = scratch.run("conversation", hit["session"], hit["id"], "--turns", "1").stdout
    assert ("import slow" in around, "thanks" in around, "first" in around) == (True, True, False)


def test_show_quotes_the_words_it_came_from(scratch):
    scratch.configure()
    scratch.say(f"The lockfile broke again. {RULE}")
    scratch.run("backfill")
    assert "> The lockfile broke again." in scratch.run("show", scratch.json("list")[0]["id"]).stdout


def test_stored_text_cannot_drive_the_terminal(scratch):
    scratch.configure()
    scratch.say("heron \x1b]0;title\x07 \x9b2J\rover", role="assistant")
    scratch.run("backfill")
    for command in (["search", "--history", "--all-projects", "heron"], ["conversation", "s1"]):
        output = scratch.run(*command).stdout
        assert "heron" in output
        assert not set(output) & set("\x1b\x07\x9b")


def test_erasing_a_source_needs_confirmation(scratch):
    scratch.configure()
    scratch.say(RULE)
    scratch.run("backfill")
    assert "--yes" in scratch.run("forget", "--session", "s1", exit=2).stderr
    assert "1 message and 1 memory" in scratch.run("forget", "--session", "s1", stdin="n\n", exit=1).stderr
    assert scratch.texts() == [RULE]
    scratch.run("forget", "--session", "s1", stdin="y\n")
    assert scratch.files_holding("pnpm") == []


def test_prune_reports_until_it_is_applied(scratch, store, monkeypatch):
    long_ago = time.time() - 200 * 86_400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: long_ago)
        store.write(NODE_20, via="cli")
    assert "1 due for archiving" in scratch.run("prune").stdout
    assert [memory["state"] for memory in scratch.json("list")] == ["due"]
    assert scratch.json("prune", "--apply")["archived"] == 1
    assert scratch.json("list") == []


def test_review_takes_one_key_for_each_conflict_and_candidate(scratch, store):
    store.write(NODE_20, via="cli")
    store.write(NODE_22, via="mcp:agent", by_agent=True)
    likely, unlikely = (captured(text, time.time(), "hinted") for text in ("Sign every release tag", "Open the window"))
    store.capture([unlikely._replace(score=0.3), likely._replace(score=0.9)])
    assert "1 possible conflict, 2 candidates" in scratch.run("review").stdout
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    with scratch.spawn("review", stdin=theirs) as process:
        for asked, key in enumerate("2yn"):

            def is_answered(asked=asked, key=key):
                # The terminal drops what was typed before it entered raw mode, so type until the key is echoed.
                if scratch.log.read_text().count("[q]uit: ") == asked + 1 and scratch.log.read_text().endswith(": "):
                    os.write(ours, key.encode())
                    time.sleep(0.1)
                return f"[q]uit: {key}" in scratch.log.read_text()

            wait_until(is_answered)
        assert process.wait(20) == 0
    os.close(ours)
    os.close(theirs)
    assert {memory["text"] for memory in scratch.json("list")} == {NODE_22, "Sign every release tag"}
    assert scratch.json("review") == {"conflicts": [], "candidates": []}


def test_status_says_why_writes_wait_and_how_to_go_on(scratch):
    scratch.run("remember", "--global", NODE_20)
    scratch.index.unlink()
    assert "lored restore --file" in scratch.run("status").stdout
    scratch.run("restore", "--file")
    assert NODE_20 in scratch.markdown()
