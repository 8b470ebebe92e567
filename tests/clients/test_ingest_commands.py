"""`init`, `list-sources`, `backfill` and `export`, run as programs."""

import os
import pty
import subprocess
from datetime import UTC, datetime

import pytest

from support.logs import append

RULE = "From now on, always use pnpm instead of npm in this repo."


def day(number):
    return datetime(2026, 6, number, 12, tzinfo=UTC).timestamp()


def tree(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


@pytest.mark.parametrize("command", ["backfill", "run", "watch", "status", "list-sources"])
def test_with_nothing_enabled_a_command_says_how_to_enable_and_writes_nothing(scratch, command):
    scratch.say(RULE)
    assert "lored init" in scratch.run(command).stdout
    assert not scratch.lored.exists()


@pytest.mark.parametrize(
    "config",
    ["[ingest.harnesses.claude_code]\nenabled = true", "[ingest]\nenabled = true\n[ingest.harnesses.claude_code]"],
)
def test_one_switch_alone_reads_nothing(scratch, config):
    scratch.say(RULE)
    scratch.lored.mkdir()
    scratch.config.write_text(config)
    scratch.run("backfill")
    assert scratch.messages() == []
    assert "is off" in scratch.run("backfill", "--harness", "claude_code", exit=2).stderr


def test_init_asks_about_each_harness_found_and_reads_nothing(scratch):
    scratch.say(RULE)
    (scratch.root / ".codex/sessions").mkdir(parents=True)
    assert "--dry-run" in scratch.run("init", stdin="y\nn\n").stdout
    assert [source["name"] for source in scratch.json("list-sources") if source["enabled"]] == ["claude_code"]
    assert list(scratch.lored.iterdir()) == [scratch.config]


def test_init_without_an_answer_enables_nothing(scratch):
    scratch.say(RULE)
    assert "--yes" in scratch.run("init", exit=2).stderr
    assert not scratch.config.exists()


def test_an_experimental_harness_is_enabled_only_by_name(scratch):
    (scratch.root / ".cursor/projects").mkdir(parents=True)
    assert "experimental" in scratch.run("init", "--yes").stdout
    assert not scratch.config.exists()
    scratch.run("init", "--harness", "cursor")
    assert [source["name"] for source in scratch.json("list-sources") if source["enabled"]] == ["cursor"]


@pytest.mark.parametrize(
    "config",
    [
        '# mine\n[ingest]\nexclude = ["~/x"]  # keep\n\n[ingest.harnesses.codex]\nenabled = true\nmode = "watch"\n',
        '\ufeff[ingest]\r\nexclude = ["~/x"]  # keep\r\nharnesses.codex = {enabled = true, mode = "watch"}\r\n',
        '[ingest]\nexclude = ["~/x"]  # keep\nharnesses = {codex = {enabled = true, mode = "watch"}}\n',
        '[ingest.harnesses.codex]\nenabled = true\nmode = "watch"\n[memory]\n[ingest]\nexclude = ["~/x"]  # keep\n',
    ],
)
def test_init_keeps_the_rest_of_the_settings(scratch, config):
    scratch.lored.mkdir()
    scratch.config.write_bytes(config.encode())
    scratch.run("init", "--harness", "pi", "--harness", "codex")
    assert 'exclude = ["~/x"]  # keep' in scratch.config.read_text()
    modes = {source["name"]: source["mode"] for source in scratch.json("list-sources") if source["enabled"]}
    assert modes == {"codex": "watch", "pi": "both"}


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["backfill", "--harness", "claud"], "", "unknown harness 'claud'"),
        (["init", "--harness", "claud"], "", "unknown harness 'claud'"),
        (["backfill", "--since", "last week"], "", "not a date"),
        (["backfill", "--config", "none.toml"], "", "none.toml: no such settings file"),
        (["run"], "enabeld = true", "config.toml: ingest.enabeld: unknown key"),
        (["status"], "exclude = 3", "config.toml: ingest.exclude"),
        (["list"], "= oops", "config.toml: Invalid statement (at line 3"),
    ],
)
def test_bad_usage_gets_one_clear_line_and_exit_2(scratch, arguments, settings, cause):
    scratch.configure(ingest=settings)
    [line] = scratch.run(*arguments, exit=2).stderr.splitlines()
    assert cause in line


def test_a_variable_overrides_the_file_and_is_named_when_it_is_wrong(scratch):
    scratch.configure()
    scratch.say(RULE)
    assert "lored init" in scratch.run("backfill", env={"LORED_INGEST__ENABLED": "false"}).stdout
    assert "LORED_INGEST__ENABLED" in scratch.run("backfill", env={"LORED_INGEST__ENABLED": "maybe"}, exit=2).stderr


def test_a_backfill_stores_extracts_and_indexes_once(scratch):
    scratch.configure()
    scratch.say(RULE, at=day(1))
    append(scratch.session_log(), b'{"type": "user", "message": {oops\n')
    scratch.say("Understood.", role="assistant", at=day(2))
    report = scratch.json("backfill")
    tally = report["harnesses"]["claude_code"]
    assert (tally["messages"], tally["sessions"], tally["skipped"], report["memories"]) == (2, 1, 1, 1)
    assert scratch.json("search", "--history", "--all-projects", "pnpm")[0]["text"] == RULE
    memory = tree(scratch.index.parent)
    for again in (["backfill"], ["backfill", "--reset"]):
        assert "Imported 0 messages" in scratch.run(*again).stdout
    assert tree(scratch.index.parent) == memory
    assert scratch.messages()[1] | {"id": ""} == {
        "harness": "claude_code",
        "session": "s1",
        "id": "",
        "role": "assistant",
        "text": "Understood.",
        "time": "2026-06-02T12:00:00.000Z",
        "peer_id": "claude_code/sonnet",
        "sender": None,
        "model": "sonnet",
        "project": str(scratch.project()),
    }
    assert {path.stat().st_mode & 0o777 for path in scratch.lored.glob("*/**/*")} == {0o600, 0o700}


def test_a_dry_run_counts_and_writes_nothing_at_all(scratch):
    scratch.configure()
    for _ in range(2):
        scratch.say(RULE)
        before = tree(scratch.root)
        assert "Would import 1 message." in scratch.run("backfill", "--dry-run").stdout
        assert tree(scratch.root) == before
        scratch.run("backfill")


def test_since_takes_whole_sessions_that_were_active_and_leaves_the_rest_for_later(scratch):
    scratch.configure()
    scratch.say("old", session="a", at=day(1))
    scratch.say("began early", session="b", at=day(1))
    scratch.say("ended late", session="b", at=day(10))
    scratch.run("backfill", "--since", "2026-06-10")
    assert scratch.texts() == ["began early", "ended late"]
    scratch.run("backfill")
    assert scratch.texts() == ["old", "began early", "ended late"]


def test_a_harness_in_watch_mode_is_backfilled_only_by_name(scratch):
    scratch.configure(each='mode = "watch"')
    scratch.say("hello")
    assert "--harness claude_code" in scratch.run("backfill").stderr
    assert scratch.texts() == []
    scratch.run("backfill", "--harness", "claude_code")
    assert scratch.texts() == ["hello"]


def test_paths_memory_dir_and_another_settings_file_are_followed(scratch):
    scratch.configure(each='paths = ["~/elsewhere"]', rest='[memory]\ndir = "~/notes"')
    scratch.config.rename(scratch.root / "other.toml")
    scratch.say("in the usual place")
    append(scratch.root / "elsewhere/kiln/s2.jsonl", scratch.record(RULE, session="s2"))
    scratch.run("backfill", "--config=other.toml")
    assert scratch.texts() == [RULE]
    assert "pnpm" in (scratch.root / "notes/MEMORY.md").read_text()


def test_a_terminal_gets_a_progress_bar(scratch):
    scratch.configure()
    scratch.say(RULE)
    ours, theirs = pty.openpty()
    with scratch.spawn("backfill", stderr=theirs, env=scratch.env | {"TERM": "xterm"}) as process:
        assert process.wait(30) == 0
    assert b"Reading" in os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)


def test_export_into_a_pipe_that_closes_is_quiet(scratch):
    scratch.configure()
    for _ in range(20):
        scratch.say("words " * 5000, role="assistant")
    scratch.run("backfill")
    with scratch.spawn("export", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
