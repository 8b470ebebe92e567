"""The service, the socket and the daemon behind it."""

import fcntl
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ... import adapters, clients, daemon, memory
from ...daemon.control import check_socket_path
from ...daemon.home import Home
from ...daemon.views import Status
from ...memory.errors import LoredError
from .. import autostart
from ..client import Client, NoDaemon
from ..programs import program_path
from .finding import Finding, fault, fault_from, ok, warning

PATIENCE_SECONDS = 10
_INSTALL = "run `lored service install`"
_RESTART = "run `lored service install`, which restarts the service, or `lored stop` and `lored run`"
_END_IT = "run `lored service install`, which restarts the service, or kill the daemon and start it again"


def ask_daemon(home: Home) -> tuple[Status | None, Finding]:
    """The daemon's own status, if it gives one."""
    try:
        status: Status = Client(home, PATIENCE_SECONDS).ask_daemon("health.status")
    except NoDaemon:
        return None, _explain_silence(home)
    except LoredError as error:
        return None, fault("daemon", str(error), _END_IT)
    if status["paused"]:
        return status, warning("daemon", f"paused (pid {status['pid']})", "run `lored resume`")
    return status, ok("daemon", f"running (pid {status['pid']}), and answers on {home.socket}")


def check_age(live: Status) -> Iterator[Finding]:
    if live["version"] != daemon.VERSION:
        yield fault("daemon", f"it is version {live['version']}, and this program is {daemon.VERSION}", _RESTART)
    elif live["started"] and datetime.fromisoformat(live["started"]).timestamp() < _installed_at():
        yield warning("daemon", "lored was installed or changed after the daemon started", _RESTART)


def check_service(home: Home, live: Status | None) -> Iterator[Finding]:
    manager = autostart.system_manager()
    service = autostart.service_status(manager)
    if not service.installed:
        yield warning("service", "not installed, so no daemon starts at login", _INSTALL)
    elif service.program is None:
        yield fault("service", f"{service.path} is damaged", _INSTALL)
    elif not service.program_exists:
        yield fault("service", f"it runs {service.program}, which is gone", _INSTALL)
    elif live and not service.active:
        yield warning("service", "stopped; the daemon was started by hand", f"run `lored stop`, then {_INSTALL}")
    elif not service.active:
        yield fault("service", "installed, but not running", f"{_INSTALL}, which starts it or says why not")
    elif not live:
        message = f"running, but not answering for {home.root}; it may have been installed with another LORED_HOME"
        yield fault("service", message, _INSTALL)
    elif not os.path.samefile(service.program, program_path("lored")):
        yield warning("service", f"it runs another copy of lored, {service.program}", _INSTALL)
    else:
        yield ok("service", f"running, from {service.path}")


def _explain_silence(home: Home) -> Finding:
    try:
        check_socket_path(home.socket)
    except (LoredError, OSError) as error:
        return fault_from("socket", str(error), "see the permissions")
    if _is_locked(home.daemon_lock):
        return fault("socket", f"a daemon is running, but does not listen on {home.socket}", _END_IT)
    return warning("daemon", "not running, so nothing new is read", f"{_INSTALL}, or `lored run`")


def _is_locked(path: Path) -> bool:
    """Taking the lock in the usual way would create its file."""
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _installed_at() -> float:
    """An installer may keep the times of the sources, but it always writes the program anew."""
    folders = (Path(package.__path__[0]) for package in (adapters, clients, daemon, memory))
    files = (file for folder in folders for file in folder.rglob("*.*") if file.parent.name != "__pycache__")
    return max(map(os.path.getmtime, (program_path("lored"), *files)))
