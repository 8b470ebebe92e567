"""The unit, and the real daemon in it, under a real systemd user manager."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from lored.daemon.pipeline import BULK_BYTES
from support.homes import PROGRAMS, wait_until
from support.logs import append, jsonl

LORED = PROGRAMS / "lored"
NAMESPACES = ["--mount", "--pid", "--net"]


class UserManager:
    def __init__(self, pid, environment):
        self._enter = ["nsenter", f"--target={pid}", *NAMESPACES]
        self.environment = environment

    def run(self, *command):
        return subprocess.run([*self._enter, *command], env=self.environment, capture_output=True, text=True)

    def show(self, name):
        return self.run("systemctl", "--user", "show", "lored", "--value", "-p", name).stdout.strip()

    def signal(self, name):
        self.run("sh", "-c", f"kill -{name} {self.show('MainPID')}")

    def wait_for(self, **wanted):
        deadline = time.monotonic() + 40
        while (state := {name: self.show(name) for name in wanted}) != wanted and time.monotonic() < deadline:
            time.sleep(0.1)
        assert state == wanted


@pytest.fixture
def systemd(scratch, home):
    if os.geteuid() or not shutil.which("unshare") or not Path("/usr/lib/systemd/systemd").exists():
        pytest.skip("a private systemd user manager needs root, unshare and systemd")
    scratch.configure()
    # Shorter waits than the unit's own.
    override = home / ".config/systemd/user/lored.service.d/quick.conf"
    override.parent.mkdir(parents=True)
    override.write_text("[Service]\nRestartSec=0.1\nWatchdogSec=3\n")

    environment = {"HOME": str(home), "XDG_RUNTIME_DIR": "/run/user/0", "PATH": "/usr/bin:/bin"}
    script = Path(__file__).with_name("user_manager.sh")
    command = ["unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc", "sh", script]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"ready\n":
            pytest.skip("a systemd user manager does not start in this machine's namespaces")
        yield UserManager(Path(f"/proc/{holder.pid}/task/{holder.pid}/children").read_text().strip(), environment)


def test_the_daemon_gets_ready_and_comes_back_after_a_kill_or_a_hang(home, systemd):
    installed = systemd.run(LORED, "service", "install")
    assert installed.returncode == 0, installed.stderr
    assert (systemd.show("ActiveState"), systemd.show("UnitFileState")) == ("active", "enabled")
    assert '"running":true' in systemd.run(LORED, "status", "--json").stdout.replace(" ", "")

    systemd.signal("KILL")
    systemd.wait_for(NRestarts="1", ActiveState="active")
    systemd.signal("STOP")
    systemd.wait_for(NRestarts="2", ActiveState="active")
    time.sleep(4)
    assert systemd.show("NRestarts") == "2", "a healthy daemon keeps the watchdog quiet"

    systemd.run("systemctl", "--user", "stop", "lored")
    systemd.wait_for(ActiveState="inactive", Result="success")
    systemd.run("systemctl", "--user", "start", "lored")
    assert systemd.run(LORED, "service", "uninstall").returncode == 0
    systemd.wait_for(ActiveState="inactive", LoadState="not-found")
    assert not list(home.glob(".config/systemd/**/lored.service"))


@pytest.mark.parametrize(("settings", "status"), [("no_such_key = 1", "2"), ("", "0")])
def test_settings_that_went_bad_or_enable_nothing_start_no_loop(scratch, systemd, settings, status):
    assert systemd.run(LORED, "service", "install").returncode == 0
    scratch.config.write_text(settings)
    assert systemd.run("systemctl", "--user", "restart", "lored").returncode
    time.sleep(1)
    systemd.wait_for(ActiveState="failed", ExecMainStatus=status, NRestarts="0")


def test_the_hardening_spares_the_backfill_process_git_chinese_and_the_index(scratch, systemd):
    for command in (
        ["init", "-q"],
        ["remote", "add", "origin", "git@example.com:a/kiln"],
        ["config", "user.name", "ada"],
    ):
        subprocess.run(["git", "-C", scratch.project(), *command], check=True)
    scratch.say("From now on, always use pnpm in this repo, never npm.")
    scratch.say("以后代码注释都用中文写。")
    for _ in range(BULK_BYTES // 2**20 + 1):
        append(scratch.session_log(), jsonl({"type": "progress", "data": "x" * 2**20}))
    assert systemd.run(LORED, "service", "install").returncode == 0
    assert "Seccomp:\t2" in systemd.run("cat", f"/proc/{systemd.show('MainPID')}/status").stdout

    wait_until(lambda: "pnpm" in scratch.markdown() and "中文" in scratch.markdown())
    assert "example.com/a/kiln" in scratch.markdown()
    assert "ada" in scratch.messages()[0]["peer_id"]
    wait_until(lambda: scratch.json("search", "--history", "--all-projects", "pnpm"))
    assert scratch.json("status")["harnesses"]["claude_code"]["last_error"] is None
    assert systemd.show("NRestarts") == "0"


@pytest.mark.parametrize("name", ["50%h $HOME", """it's "100%h" ${HOME} \\ 名"""])
def test_awkward_paths_arrive_as_they_were_and_installing_again_takes_effect(home, systemd, name):
    folder = home / name
    folder.mkdir()
    (folder / "lored").symlink_to(LORED)
    shutil.copy(home / ".lored/config.toml", folder)
    systemd.run(LORED, "service", "install")

    systemd.environment["CODEX_HOME"] = str(folder)
    installed = systemd.run(folder / "lored", "service", "install", "--config", folder / "config.toml")
    assert installed.returncode == 0, installed.stderr
    process = f"/proc/{systemd.show('MainPID')}"
    arguments = systemd.run("cat", f"{process}/cmdline").stdout.split("\0")
    assert arguments[-3:-1] == [f"{folder}/lored", "run"]
    variables = systemd.run("cat", f"{process}/environ").stdout.split("\0")
    assert {f"CODEX_HOME={folder}", f"LORED_CONFIG={folder}/config.toml"} <= set(variables)
