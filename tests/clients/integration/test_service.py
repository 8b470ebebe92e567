import plistlib
import shutil
import sys
import time

import pytest

from lored.clients import autostart
from lored.clients.autostart.launchd import Launchd
from lored.clients.autostart.systemd import Systemd
from lored.memory.errors import BadInput, LoredError

AWKWARD = """it's "100%h" $HOME \\ 名"""


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """Stand-ins for systemctl and launchctl. They log each call, and fail once if `fail-<verb>` exists."""
    folder = tmp_path / "tools"
    folder.mkdir()
    script = f"""#!/bin/sh
cd {folder}; echo "$*" >>calls; [ "$1" = --user ] && shift
if [ -e "fail-$1" ]; then /bin/rm "fail-$1"; echo "No luck." >&2; exit 5; fi
echo "state = running"
"""
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture(params=[Systemd, Launchd])
def manager(request, monkeypatch):
    monkeypatch.setattr(autostart, "system_manager", request.param)
    return request.param()


def test_a_dry_run_prints_the_file_and_touches_nothing(home, cli, manager, tools):
    printed = cli("service", "install", "--dry-run")
    assert not list(home.iterdir())
    assert not (tools / "calls").exists()
    cli("service", "install")
    assert manager.path.read_text() == printed


def test_an_api_key_is_carried_but_neither_printed_nor_readable_by_others(cli, manager, monkeypatch):
    key = "k" * 20
    monkeypatch.setenv("LORED_INGEST__API_KEY", key)
    monkeypatch.setenv("UNRELATED_TOKEN", "unrelated")
    assert key not in cli("service", "install", "--dry-run")
    cli("service", "install")
    assert key in manager.path.read_text()
    assert "unrelated" not in manager.path.read_text()
    assert manager.path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("folder_name", ["50% $off", AWKWARD])
def test_status_follows_the_service_through_its_life(cli, manager, install_programs, folder_name):
    folder = install_programs(folder_name)
    assert not autostart.service_status(manager).installed

    cli("service", "install")
    status = autostart.service_status(manager)
    assert (status.active, status.program, status.program_exists) == (True, str(folder / "lored"), True)

    shutil.rmtree(folder)
    assert not autostart.service_status(manager).program_exists
    manager.path.write_text("<damaged")
    assert autostart.service_status(manager).program is None

    cli("service", "uninstall", "--dry-run")
    assert manager.path.exists()
    cli("service", "uninstall")
    assert "not installed" in cli("service", "uninstall")


def test_a_manager_that_refuses_is_quoted(cli, manager, tools):
    (tools / "fail-enable").touch()
    with pytest.raises(LoredError, match=r"did not start: .* failed: No luck\. `lored run`"):
        cli("service", "install")


def test_a_missing_settings_file_is_refused_before_anything_is_written(cli, manager):
    with pytest.raises(BadInput, match="no file"):
        cli("service", "install", "--config", "absent.toml")
    assert not manager.path.exists()


def test_the_launch_agent_has_absolute_paths_and_a_bounded_log(home, install_programs, monkeypatch):
    folder = install_programs(f"<{AWKWARD}> &")
    monkeypatch.chdir(home)
    monkeypatch.setenv("LORED_HOME", "data")
    monkeypatch.setenv("CODEX_HOME", "~/codex")
    (home / "ov.conf").write_text("{}")

    agent = plistlib.loads(autostart.preview(Launchd(), (home / "ov.conf").relative_to(home)).encode())
    log = f"{home}/data/state/lored.log"
    assert agent["ProgramArguments"] == [f"{folder}/lored", "run", "--config", f"{home}/ov.conf", "--log-file", log]
    assert agent["EnvironmentVariables"]["LORED_HOME"] == f"{home}/data"
    assert agent["EnvironmentVariables"]["CODEX_HOME"] == f"{home}/codex"
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    assert not {"StandardOutPath", "StandardErrorPath"} & set(agent)


def test_launchd_is_asked_again_while_the_old_daemon_leaves(tools, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    monkeypatch.setattr(sys, "platform", "darwin")
    manager = autostart.system_manager()
    (tools / "fail-bootout").touch()
    (tools / "fail-bootstrap").touch()
    manager.start()
    calls = [line.split() for line in (tools / "calls").read_text().splitlines()]
    assert [call[0] for call in calls] == ["bootout", "enable", "bootstrap", "bootstrap"]
    assert calls[0][1] == f"{calls[-1][1]}/local.lored"
    assert calls[-1][2] == str(manager.path)
