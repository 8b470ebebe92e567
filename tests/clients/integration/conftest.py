import sys

import pytest
from typer.testing import CliRunner

from lored.clients.cli import build_app


@pytest.fixture
def home(scratch):
    return scratch.root


@pytest.fixture
def install_programs(tmp_path, monkeypatch):
    """Put stand-ins for `lored` and `lored-hook` in a folder, and act as if started from there."""

    def install(folder_name, script="#!/bin/sh\n"):
        folder = tmp_path / folder_name
        folder.mkdir()
        for name in ("lored", "lored-hook"):
            (folder / name).write_text(script)
            (folder / name).chmod(0o755)
        monkeypatch.setattr(sys, "argv", [str(folder / "lored")])
        return folder

    return install


@pytest.fixture
def tools(scratch, tmp_path, monkeypatch):
    """Stand-ins for systemctl and launchctl. They log each call, and fail once if `fail-<verb>` exists."""
    folder = tmp_path / "tools"
    folder.mkdir()
    script = f"""#!/bin/sh
cd {folder}; echo "$*" >>calls; [ "$1" = --user ] && shift
if [ -e "fail-$1" ]; then /bin/rm "fail-$1"; echo "No luck." >&2; exit 5; fi
case $1 in
    restart | bootstrap) : >active ;;
    stop | bootout) /bin/rm -f active ;;
    is-active | print) [ -e active ] && echo "state = running" ;;
esac
"""
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    scratch.env["PATH"] = str(folder)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def cli():
    """Run a command without a terminal and return its output. A LoredError is raised as it is."""

    def run(*arguments):
        result = CliRunner().invoke(build_app(arguments[0]), list(arguments), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
