import os
import sys

import pytest
import typer
from typer.testing import CliRunner

from lored.clients.cli import integration


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home folder, and no variable that points outside it."""
    for name in list(os.environ):
        if name not in ("PATH", "PYTEST_CURRENT_TEST"):
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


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
def cli():
    """Run a command without a terminal and return its output. A LoredError is raised as it is."""
    app = typer.Typer()
    app.command()(integration.connect)
    app.command()(integration.disconnect)
    app.add_typer(integration.service_app, name="service")

    def run(*arguments):
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
