"""`lored-hook` as a process: it answers with or without a daemon, and never gets in the way."""

import json
import signal
import subprocess

import pytest

from support.homes import PROGRAMS, wait_until

HERON = "The staging cluster is called heron"
EVENT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "restart the staging cluster"})


def hook(scratch, *args, stdin=EVENT, **options):
    done = scratch.run(*args, program="lored-hook", stdin=stdin, **options)
    assert done.stderr == ""
    return done.stdout


def test_it_answers_without_a_daemon(scratch):
    scratch.run("remember", "--global", HERON)
    # On a busy machine the deadline can pass first, and silence is then the right answer.
    sessions = (EVENT.replace('"a"', f'"{number}"') for number in range(1000))
    assert HERON in wait_until(lambda: hook(scratch, "claude_code", stdin=next(sessions)), 60)


def test_with_the_daemon_up_it_imports_next_to_nothing(scratch):
    scratch.configure()
    scratch.run("remember", "--global", HERON)
    with scratch.daemon():
        done = scratch.run("claude_code", program="lored-hook", stdin=EVENT, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert HERON in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "lored.clients.hook" in imported
    assert not imported & {"json", "socket", "typer", "msgspec", "lored.daemon", "lored.memory"}


@pytest.mark.parametrize("args", [[], ["nonsense"], ["two words"], ["claude_code"]])
@pytest.mark.parametrize("stdin", ["", "not json", "[" * 100_000, "x" * 9_000_000], ids=len)
def test_bad_input_gives_silence(scratch, args, stdin):
    scratch.lored.mkdir()
    assert hook(scratch, *args, stdin=stdin) == ""


def test_bad_settings_and_no_home_give_silence(scratch):
    assert hook(scratch, "claude_code") == ""
    assert not scratch.lored.exists()
    scratch.configure(ingest="= oops")
    assert hook(scratch, "claude_code") == ""


def test_it_gives_up_on_a_frozen_daemon_and_on_input_that_never_ends(scratch):
    scratch.configure()
    with scratch.daemon() as daemon:
        daemon.send_signal(signal.SIGSTOP)
        try:
            assert hook(scratch, "claude_code") == ""
        finally:
            daemon.send_signal(signal.SIGCONT)
    with subprocess.Popen([PROGRAMS / "lored-hook", "claude_code"], env=scratch.env, stdin=subprocess.PIPE) as process:
        assert process.wait(10) == 0
