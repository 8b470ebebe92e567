import json
import os
import pty
import shlex
import shutil
import subprocess
import tomllib

import pytest

from lored.adapters import ADAPTERS
from lored.clients.connect import is_connected, missing_programs, plan_connect
from lored.memory.errors import BadInput, LoredError
from support.homes import PROGRAMS

every_harness = pytest.mark.parametrize("harness", ADAPTERS)


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings, indent=2))
    return path


@every_harness
def test_connecting_is_repeatable_and_disconnecting_leaves_no_file(home, cli, harness):
    assert "create" in cli("connect", harness, "--dry-run")
    assert (files(home), is_connected(harness)) == ({}, False)

    assert "Next:" in cli("connect", harness, "--private")
    connected = files(home)
    assert is_connected(harness)
    assert "already connected" in cli("connect", harness)
    assert "delete" in cli("disconnect", harness, "--dry-run")
    assert files(home) == connected

    cli("disconnect", harness)
    assert files(home) == {}
    assert "not connected" in cli("disconnect", harness)


@every_harness
def test_connecting_again_mends_a_moved_program(home, cli, install_programs, monkeypatch, harness):
    old = install_programs("old place")
    monkeypatch.setenv("LORED_HOME", str(home / "old place"))
    cli("connect", harness, "--private")
    assert missing_programs(harness) == []

    shutil.rmtree(old)
    install_programs("new place")
    monkeypatch.delenv("LORED_HOME")
    assert missing_programs(harness) == [str(old / "lored"), str(old / "lored-hook")]

    cli("connect", harness, "--private")
    assert missing_programs(harness) == []
    assert b"old place" not in b"".join(files(home).values())
    cli("disconnect", harness)
    assert files(home) == {}


@pytest.mark.parametrize(
    ("harness", "variable", "expected"),
    [
        ("claude_code", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]),
        ("codex", "CODEX_HOME", ["config.toml", "hooks.json"]),
        ("cursor", "CURSOR_CONFIG_DIR", ["hooks.json", "mcp.json"]),
        ("gemini_cli", "GEMINI_CLI_HOME", [".gemini/settings.json"]),
        ("hermes", "HERMES_HOME", ["config.yaml"]),
        ("openclaw", "OPENCLAW_STATE_DIR", ["extensions/lored/index.js", "openclaw.json"]),
        ("openclaw", "OPENCLAW_HOME", [".openclaw/openclaw.json"]),
        ("opencode", "XDG_CONFIG_HOME", ["opencode/opencode.json", "opencode/plugin/lored.js"]),
        ("pi", "PI_CODING_AGENT_DIR", ["extensions/lored.js"]),
    ],
)
def test_a_moved_harness_folder_is_followed(home, tmp_path, cli, monkeypatch, harness, variable, expected):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    cli("connect", harness, "--private")
    assert set(expected) <= set(files(tmp_path / "moved"))
    assert files(home) == {}


def test_awkward_paths_reach_the_hook_with_or_without_a_shell(home, cli, install_programs, monkeypatch):
    folder = install_programs("""it's "100%" $HOME; 名""", '#!/bin/sh\nprintf "%s|%s" "$LORED_HOME" "$*"\n')
    monkeypatch.setenv("LORED_HOME", str(folder / "data"))
    cli("connect", "codex")

    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["lored"]
    assert server == {"command": str(folder / "lored"), "args": ["mcp"], "env": {"LORED_HOME": str(folder / "data")}}
    [group] = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["UserPromptSubmit"]
    command = group["hooks"][0]["command"]
    for arguments in (["/bin/sh", "-c", command], shlex.split(command)):
        assert subprocess.check_output(arguments, env={}, text=True) == f"{folder}/data|codex"


def test_another_settings_file_reaches_the_hook_and_the_server_and_a_key_does_not(scratch, home):
    scratch.run("connect", "gemini_cli", "--config", "other.toml", env={"LORED_INGEST__API_KEY": "k" * 20})
    path = home / ".gemini/settings.json"
    settings = json.loads(path.read_text())
    assert settings["mcpServers"]["lored"]["env"] == {"LORED_CONFIG": f"{home}/other.toml"}
    command = shlex.split(settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"])
    assert command == ["/usr/bin/env", f"LORED_CONFIG={home}/other.toml", f"{PROGRAMS}/lored-hook", "gemini_cli"]

    scratch.run("connect", "gemini_cli")
    assert "LORED_" not in path.read_text()
    assert path.read_text().count("lored-hook") == 2


def test_the_users_changes_to_our_entries_and_the_order_of_hooks_survive(home, cli, install_programs):
    cli("connect", "gemini_cli")
    path = home / ".gemini/settings.json"
    settings = json.loads(path.read_text())
    theirs = {"type": "command", "command": "echo lored-hook"}
    settings["mcpServers"]["lored"]["trust"] = True
    settings["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] = 9000
    settings["hooks"]["BeforeAgent"][0]["hooks"].append(theirs)
    save(path, settings)

    folder = install_programs("moved")
    cli("connect", "gemini_cli")
    settings["mcpServers"]["lored"]["command"] = f"{folder}/lored"
    for [group] in settings["hooks"].values():
        group["hooks"][0]["command"] = f"{folder}/lored-hook gemini_cli"
    assert json.loads(path.read_text()) == settings

    cli("disconnect", "gemini_cli")
    assert json.loads(path.read_text()) == {"hooks": {"BeforeAgent": [{"hooks": [theirs]}]}}


def test_a_linked_settings_file_stays_a_link_and_keeps_its_mode(home, cli):
    real = save(home / "dotfiles/claude.json", {"theme": "dark"})
    real.chmod(0o664)
    (home / ".claude.json").symlink_to(real)
    cli("connect", "claude_code")
    assert (home / ".claude.json").is_symlink()
    assert "lored" in json.loads(real.read_text())["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o664


def test_when_the_second_file_cannot_be_written_the_first_is_put_back(home, cli):
    save(home / ".claude.json", {"mcpServers": {}})
    save(home / ".claude/settings.json", {"theme": "dark"}).chmod(0o444)
    before = files(home)
    with pytest.raises(LoredError, match=r"settings\.json: it is read-only"):
        cli("connect", "claude_code")
    assert files(home) == before


def test_a_file_that_the_agent_rewrote_meanwhile_is_not_overwritten(home):
    plan = plan_connect("claude_code")
    save(home / ".claude/settings.json", {"theme": "dark"})
    before = files(home)
    with pytest.raises(LoredError, match="changed by another program"):
        plan.apply()
    assert files(home) == before


def test_somebody_elses_plugin_of_the_same_name_is_neither_replaced_nor_deleted(home, cli):
    path = save(home / ".pi/agent/extensions/lored.js", "mine")
    with pytest.raises(LoredError, match="lored did not write it"):
        cli("connect", "pi")
    cli("disconnect", "pi")
    assert path.read_text() == '"mine"'


@pytest.mark.parametrize(("allowed", "expected"), [(["telegram"], ["telegram", "lored"]), ([], [])])
def test_openclaws_allow_list_is_joined_but_never_started(home, cli, allowed, expected):
    path = save(home / ".openclaw/openclaw.json", {"plugins": {"allow": allowed}})
    before = files(home)
    cli("connect", "openclaw", "--private")
    assert json.loads(path.read_text())["plugins"]["allow"] == expected
    cli("disconnect", "openclaw")
    assert files(home) == before
    assert not (home / ".openclaw/extensions/lored").exists()


@pytest.mark.parametrize("harness", ["hermes", "openclaw"])
def test_yes_does_not_say_that_a_bot_is_private(home, cli, harness):
    with pytest.raises(BadInput, match="--private"):
        cli("connect", harness, "--yes")
    assert files(home) == {}


@pytest.mark.parametrize(
    ("arguments", "typed", "connected"),
    [
        (["codex"], "n\n", False),
        (["codex"], "\n", True),
        (["hermes", "--yes"], "\n", False),
        (["hermes"], "y\ny\n", True),
    ],
)
def test_at_a_terminal_the_answer_decides(arguments, typed, connected):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    subprocess.run([PROGRAMS / "lored", "connect", *arguments], stdin=terminal, capture_output=True, timeout=30)
    os.close(keyboard)
    os.close(terminal)
    assert is_connected(arguments[0]) == connected


def test_an_unknown_harness_is_told_the_choices(cli):
    with pytest.raises(BadInput, match="claude_code, codex"):
        cli("connect", "claude")
