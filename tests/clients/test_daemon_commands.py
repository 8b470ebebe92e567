"""The daemon as a person runs it: real processes, a real socket, real log files."""

import json
import signal
import time

from support.homes import wait_until
from support.jsonl_logs import codex, codex_said, rollout, uuid7
from support.logs import append, jsonl

RULE = "From now on, always use pnpm instead of npm in this repo."
SLOW = "poll_interval_seconds = 0.1\ncommit.commit_idle_seconds = 3600\n"


def test_a_rule_typed_live_reaches_memory_md_with_its_source(scratch):
    scratch.configure()
    with scratch.daemon():
        scratch.say(RULE)
        wait_until(lambda: "pnpm" in scratch.markdown())
        [memory] = scratch.json("list")
    assert (memory["via"], memory["project"]) == ("claude_code", str(scratch.project()))
    assert memory["sources"] == [{"harness": "claude_code", "session": "s1", "message": scratch.messages()[0]["id"]}]
    assert "pnpm" not in scratch.log.read_text()


def test_two_harnesses_are_read_side_by_side(scratch):
    scratch.configure("claude_code", "codex")
    with scratch.daemon():
        scratch.say("hello from one")
        meta = codex("session_meta", id=uuid7(1), cwd=str(scratch.project()))
        append(scratch.root / ".codex/sessions" / rollout(1), jsonl(meta, codex_said("user", "hello from two", 1)))
        wait_until(lambda: scratch.texts() == ["hello from one", "hello from two"])


def test_sigterm_commits_what_is_pending_and_exits_0(scratch):
    scratch.configure(each=SLOW)
    with scratch.daemon() as daemon:
        scratch.say(RULE)
        wait_until(scratch.messages)
        assert "pnpm" not in scratch.markdown()
        daemon.send_signal(signal.SIGTERM)
        assert daemon.wait(20) == 0
    assert "pnpm" in scratch.markdown()
    assert not (scratch.lored / "state/lored.sock").exists()


def test_a_commit_that_was_owed_at_a_crash_is_made_at_the_next_start(scratch):
    scratch.configure(each=SLOW)
    with scratch.daemon() as daemon:
        scratch.say(RULE)
        wait_until(scratch.messages)
        daemon.kill()
    assert scratch.json("status")["commits_owed"] == 1
    with scratch.daemon():
        wait_until(lambda: "pnpm" in scratch.markdown())


def test_the_token_threshold_commits_a_busy_session_but_holds_back_the_latest(scratch):
    scratch.configure(each=f"{SLOW}commit.commit_token_threshold = 200\ncommit.keep_recent_count = 1")
    with scratch.daemon():
        scratch.say(RULE)
        scratch.say("Understood. " * 20, role="assistant")
        wait_until(lambda: len(scratch.messages()) == 2)
        assert "pnpm" not in scratch.markdown()
        scratch.say(f"Remember that we never deploy on Fridays.\n```\n{'x = 1' * 200}\n```")
        wait_until(lambda: "pnpm" in scratch.markdown())
        assert "Fridays" not in scratch.markdown()
        scratch.run("flush")
        assert "Fridays" in scratch.markdown()


def test_a_second_daemon_is_refused_and_the_first_goes_on(scratch):
    scratch.configure()
    with scratch.daemon() as daemon:
        assert "already running" in scratch.run("run", exit=1).stderr
        assert scratch.json("status")["pid"] == daemon.pid


def test_pause_defers_reading_until_resume(scratch):
    scratch.configure()
    with scratch.daemon():
        assert "only defers" in scratch.run("pause").stdout
        scratch.say("said while paused")
        wait_until(lambda: scratch.json("status")["harnesses"]["claude_code"]["health"] == "behind")
        assert scratch.json("status")["paused"]
        assert scratch.texts() == []
        scratch.run("resume")
        wait_until(lambda: scratch.texts() == ["said while paused"])


def test_stop_returns_once_the_daemon_is_gone(scratch):
    scratch.configure()
    with scratch.daemon() as daemon:
        scratch.run("stop")
        assert not scratch.json("status")["running"]
        assert daemon.wait(20) == 0
    assert "not running" in scratch.run("stop", exit=1).stderr


def test_reload_takes_good_settings_and_refuses_bad_ones(scratch):
    scratch.configure("codex")
    scratch.say("hello")
    with scratch.daemon():
        scratch.configure("claude_code")
        scratch.run("reload")
        wait_until(scratch.messages)
        scratch.configure(ingest="enabeld = true")
        assert "ingest.enabeld" in scratch.run("reload", exit=2).stderr
        scratch.say("still read")
        wait_until(lambda: scratch.json("status")["messages"] == 2)
        assert "earlier settings" in scratch.json("status")["problems"][0]


def test_watch_takes_only_what_is_new_and_a_later_backfill_brings_the_rest(scratch):
    scratch.configure()
    scratch.say("said before", at=time.time() - 60)
    with scratch.daemon("watch"):
        scratch.say("said while watching")
        wait_until(scratch.messages)
        assert scratch.texts() == ["said while watching"]
    scratch.say("said between two runs")
    with scratch.daemon("watch"):
        wait_until(lambda: len(scratch.messages()) == 2)
        scratch.run("backfill")
    assert scratch.texts() == ["said before", "said while watching", "said between two runs"]


def test_a_large_backlog_is_imported_by_the_daemon_itself(scratch):
    scratch.configure()
    for number in range(150):
        scratch.say(f"message {number}", session=f"s{number}")
    scratch.say(RULE)
    with scratch.daemon():
        wait_until(lambda: "backfill_finished" in scratch.log.read_text())
        assert scratch.json("status")["messages"] == 151
        assert "pnpm" in scratch.markdown()


def test_an_edit_by_hand_takes_effect_while_the_daemon_runs(scratch):
    scratch.configure()
    with scratch.daemon():
        scratch.run("remember", "--global", "Use four spaces for indentation")
        append(scratch.index, b"- [fact] The staging cluster is called heron\n")
        wait_until(lambda: scratch.markdown().count("<!--") == 2)
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "which is the staging cluster?"}
        assert "heron" in scratch.run("claude_code", program="lored-hook", stdin=json.dumps(event)).stdout


def test_the_log_file_option_keeps_the_log_private(scratch):
    scratch.configure()
    log = scratch.root / "logs/lored.log"
    daemon = scratch.spawn("run", "--log-file", log)
    try:
        wait_until(lambda: log.exists() and "event=started" in log.read_text())
    finally:
        daemon.terminate()
    assert daemon.wait(20) == 0
    assert log.stat().st_mode & 0o777 == 0o600
