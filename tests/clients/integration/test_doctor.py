import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from lored import daemon
from lored.clients.doctor import examine, running
from lored.clients.doctor.reading import check_targets
from lored.daemon.backfill import Backfill, Request
from lored.daemon.home import Home
from support.homes import wait_until

pytestmark = pytest.mark.usefixtures("tools")


@pytest.fixture
def stocked(scratch, open_service):
    scratch.configure()
    scratch.say("From now on, always use pnpm in this repo, never npm.")
    service = open_service()
    Backfill(service.workspace, Request(["claude_code"]), lambda done, total: None).run()
    service.close()
    return scratch


def snapshot(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*")}


def troubles(*levels):
    """What doctor finds at those levels, one line each."""
    findings = [each for each in examine(Home.from_environment()) if each.level in levels]
    assert all(each.remedy for each in findings)
    return "\n".join(f"{each.check}: {each.message} => {each.remedy}" for each in findings)


def test_a_fresh_machine_has_no_fault_and_gets_no_file(scratch):
    report = scratch.json("doctor")
    assert report["ok"]
    assert "run `lored init`" in [finding["remedy"] for finding in report["findings"]]
    assert snapshot(scratch.root) == {}


def test_broken_settings_are_a_fault_and_the_rest_is_still_checked(stocked):
    stocked.config.write_text("[ingest]\nenabeld = true\n")
    printed = stocked.run("doctor", exit=1).stdout
    assert "ingest.enabeld: unknown key" in printed
    assert "state.db is sound" in printed
    assert "1 fault," in printed


def test_a_working_installation_has_nothing_to_mend(stocked, cli, monkeypatch):
    monkeypatch.setattr(running, "_installed_at", lambda: 0)
    cli("connect", "claude_code")
    cli("service", "install")
    assert "another LORED_HOME" in troubles("fault")
    with stocked.daemon():
        assert troubles("warning", "fault") == ""


def newer_journal(scratch):
    with closing(sqlite3.connect(scratch.lored / "state/state.db")) as db:
        db.execute("PRAGMA user_version = 99")


def torn_journal(scratch):
    with (scratch.lored / "state/state.db").open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)


def open_to_others(scratch):
    for path in (scratch.lored, scratch.index.parent, scratch.index):
        path.chmod(0o755)


DAMAGE = {
    "conflict markers": ("fault", lambda s: s.index.write_text("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")),
    "restore --file": ("fault", lambda s: s.index.unlink()),
    ".meta.json is damaged": ("fault", lambda s: s.index.with_name(".meta.json").write_text("{")),
    "state.db is damaged => run": ("fault", lambda s: (s.lored / "state/state.db").write_text("junk" * 99)),
    "state.db is damaged": ("fault", torn_journal),
    "newer lored": ("fault", newer_journal),
    "other users can read": ("fault", open_to_others),
    "is not a socket": ("fault", lambda s: (s.lored / "state/lored.sock").touch()),
    "other users can list": ("warning", lambda s: s.lored.chmod(0o755)),
    "index: missing": ("warning", lambda s: shutil.rmtree(s.lored / "state/history")),
    "no logs in": ("warning", lambda s: shutil.rmtree(s.root / ".claude")),
    "set aside": ("warning", lambda s: (s.lored / "state/state.db.damaged-1").touch()),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_named_and_left_as_it_is(stocked, words):
    level, damage = DAMAGE[words]
    with stocked.index.open("a") as file:
        file.write("- [fact] a line that was added by hand\n")
    damage(stocked)
    before = snapshot(stocked.root)
    assert words in troubles(level)
    assert troubles("fault").count("=>") == (level == "fault")
    assert snapshot(stocked.root) == before


def test_a_daemon_older_than_the_program_is_noticed_even_at_the_same_version(scratch, install_programs, monkeypatch):
    scratch.configure()
    with scratch.daemon():
        install_programs("reinstalled")
        assert "after the daemon started" in troubles("warning")
        monkeypatch.setattr(daemon, "VERSION", "99")
        assert "this program is 99" in troubles("fault")


def test_a_daemon_that_cannot_be_reached_is_told_from_none(scratch, monkeypatch):
    scratch.configure()
    with scratch.daemon() as process:
        monkeypatch.setattr(running, "PATIENCE_SECONDS", 0.2)
        os.kill(process.pid, signal.SIGSTOP)
        try:
            assert "gave no answer" in troubles("fault")
        finally:
            os.kill(process.pid, signal.SIGCONT)
        (scratch.lored / "state/lored.sock").unlink()
        assert "does not listen" in troubles("fault")
    assert "daemon: not running" in troubles("warning")


def test_what_the_daemon_and_doctor_both_see_is_said_once(stocked):
    with stocked.daemon():
        stocked.index.write_text("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
        wait_until(lambda: stocked.json("status")["problems"])
        assert troubles("fault").count("conflict markers") == 1


def test_a_source_that_cannot_be_read_is_a_fault(scratch):
    scratch.configure("opencode")
    (folder := scratch.root / ".local/share/opencode").mkdir(parents=True)
    (folder / "opencode.db").write_text("junk" * 999)
    scratch.run("backfill", exit=1)
    assert "source: opencode:" in troubles("fault")


def test_a_targets_error_is_a_fault():
    [finding] = check_targets({"targets": {"openviking": {"backlog": 3, "last_error": "refused", "detail": ""}}})
    assert (finding.level, finding.message) == ("fault", "openviking: refused")


def test_a_program_that_is_gone_is_a_fault_of_the_service_and_the_agent(scratch, cli, install_programs):
    scratch.configure()
    old = install_programs("old")
    cli("connect", "pi")
    cli("service", "install")
    install_programs("new")
    assert "lored connect pi" in troubles("warning")
    shutil.rmtree(old)
    assert [line.split(":")[0] for line in troubles("fault").splitlines() if "gone" in line] == ["service", "agent"]


def test_hooks_that_wait_for_the_users_consent_are_pointed_out(home, cli):
    cli("connect", "codex")
    cli("connect", "hermes", "--private")
    assert "until you trust" in troubles("warning")
    assert "until you approve" in troubles("warning")

    with (home / ".codex/config.toml").open("a") as file:
        for event in ("session_start", "user_prompt_submit"):
            file.write(f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "sha256:0"\n')
    approval = {"event": "pre_llm_call", "command": f"{running.program_path('lored-hook')} hermes"}
    (home / ".hermes/shell-hooks-allowlist.json").write_text(json.dumps({"approvals": [approval]}))
    assert "agent:" not in troubles("warning")
