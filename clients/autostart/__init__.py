"""Starts the daemon at login: a systemd user unit on Linux, a LaunchAgent on macOS."""

import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...adapters import ADAPTERS
from ...daemon.home import Home
from ...daemon.settings import load_settings
from ...memory.errors import BadInput, LoredError
from ...memory.files import write_atomic
from ..client import Client, NoDaemon
from ..programs import is_runnable, own_variables, program_path
from .launchd import Launchd
from .manager import Manager
from .systemd import Systemd

__all__ = ["ServiceStatus", "install", "preview", "service_status", "system_manager", "uninstall"]

_SECRET_NAME = re.compile("KEY|SECRET|PASSWORD|TOKEN$", re.IGNORECASE)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


@dataclass(frozen=True)
class ServiceStatus:
    path: Path
    installed: bool
    active: bool = False
    program: str | None = None
    """What the service runs. None if it is not installed or its file is damaged."""

    @property
    def program_exists(self) -> bool:
        return self.program is not None and is_runnable(self.program)


def system_manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def preview(manager: Manager) -> str:
    """The file that `install` would write, with keys hidden."""
    shown = {name: "<hidden>" if _SECRET_NAME.search(name) else value for name, value in _environment().items()}
    return manager.render(_command(), shown)


def install(manager: Manager) -> None:
    _check_that_it_would_run(manager)
    content = manager.render(_command(), _environment())
    try:
        # Readable by its owner alone, since the environment may hold an API key.
        write_atomic(manager.path, content.encode(), 0o600)
    except OSError as error:
        raise LoredError(f"cannot write {manager.path}: {error.strerror}") from error
    try:
        manager.start()
    except LoredError as error:
        remedy = "`lored run` starts the daemon by hand, or says why it cannot"
        raise LoredError(f"wrote {manager.path}, but the service did not start: {error}. {remedy}") from error


def uninstall(manager: Manager) -> None:
    try:
        manager.remove()
    except OSError as error:
        raise LoredError(f"cannot delete {manager.path}: {error.strerror}") from error


def service_status(manager: Manager) -> ServiceStatus:
    if not manager.path.exists():
        return ServiceStatus(manager.path, installed=False)
    try:
        program = manager.program(manager.path.read_text("utf-8"))
    except (OSError, ValueError):
        program = None
    return ServiceStatus(manager.path, installed=True, active=manager.is_active(), program=program)


def _check_that_it_would_run(manager: Manager) -> None:
    """A service manager only says that the daemon ended, not why."""
    home = Home.from_environment()
    if not load_settings(home).enabled_harnesses():
        raise BadInput("no harness is enabled, so the service would have nothing to do; run `lored init` first")
    if not manager.is_active():
        with suppress(NoDaemon):
            pid = Client(home).ask_daemon("health.status")["pid"]
            raise LoredError(f"a daemon that was started by hand is running (pid {pid}); run `lored stop` first")


def _command() -> list[str]:
    return [program_path("lored"), "run"]


def _environment() -> dict[str, str]:
    """What the daemon needs from this shell. A service starts with another environment, and in another folder."""
    folders = {variable for adapter in ADAPTERS.values() for variable in adapter.variables}
    carried = own_variables()
    for name, value in sorted(os.environ.items()):
        if name in folders and value:
            carried[name] = _absolute(value)
        elif name.startswith("OPENVIKING_"):
            carried[name] = value
    git_folder = [os.path.dirname(os.path.abspath(git))] if (git := shutil.which("git")) else []
    return {**carried, "PATH": os.pathsep.join(dict.fromkeys([*git_folder, *_SYSTEM_PATH]))}


def _absolute(value: str) -> str:
    """OPENCODE_DB may hold a bare name, which stands for a file in OpenCode's own folder."""
    path = os.path.expanduser(value)
    return os.path.abspath(path) if os.sep in path or os.path.exists(path) else value
