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


@pytest.fixture(params=[Systemd, Launchd])
def manager(request, scratch, tools, monkeypatch):
    scratch.configure()
    monkeypatch.setattr(autostart, "system_manager", request.param)
    return request.param()


def test_a_dry_run_prints_the_file_and_touches_nothing(home, cli, manager, tools):
    printed = cli("service", "install", "--dry-run")
    assert [path.name for path in home.rglob("*")] == [".lored", "config.toml"]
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


@pytest.mark.parametrize(("settings", "cause"), [("", "lored init"), ("no_such_key = 1", "no_such_key")])
def test_a_service_that_could_not_run_is_refused_with_the_cause(scratch, cli, manager, settings, cause):
    scratch.config.write_text(settings)
    with pytest.raises(BadInput, match=cause):
        cli("service", "install")
    assert not manager.path.exists()


def test_a_daemon_started_by_hand_is_named_but_the_services_own_is_restarted(scratch, cli, manager, tools):
    with scratch.daemon() as daemon:
        with pytest.raises(LoredError, match=f"pid {daemon.pid}.*lored stop"):
            cli("service", "install")
        assert not manager.path.exists()
        (tools / "active").touch()
        assert "started the service" in cli("service", "install")


def test_the_launch_agent_has_absolute_paths_and_a_bounded_log(home, install_programs, monkeypatch):
    folder = install_programs(f"<{AWKWARD}> &")
    monkeypatch.chdir(home)
    monkeypatch.setenv("LORED_HOME", "data")
    monkeypatch.setenv("CODEX_HOME", "~/codex")
    monkeypatch.setenv("LORED_CONFIG", "ov.conf")

    agent = plistlib.loads(autostart.preview(Launchd()).encode())
    log = f"{home}/data/state/lored.log"
    assert agent["ProgramArguments"] == [f"{folder}/lored", "run", "--log-file", log]
    assert agent["EnvironmentVariables"]["LORED_CONFIG"] == f"{home}/ov.conf"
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
