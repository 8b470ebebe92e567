"""Steering a running daemon: `pause`, `resume`, `flush`, `reload` and `stop`."""

from ...memory.errors import LoredError
from ..client import Client, NoDaemon
from .output import say

STOP_SECONDS = 60


def pause() -> None:
    """Defer reading logs, until `resume` or a restart."""
    Client().ask_daemon("daemon.pause")
    say(
        "Paused. This only defers reading: what is said meanwhile is read after `lored resume`.\n"
        "To keep something out for good, use `exclude` in the settings, or <private>…</private>."
    )


def resume() -> None:
    """Go on reading logs."""
    Client().ask_daemon("daemon.resume")
    say("Resumed.")


def flush() -> None:
    """Read what is new, and commit it now."""
    client = Client()
    try:
        client.ask_daemon("daemon.flush")
    except NoDaemon:
        client.service.maintenance.commit()
        say("The daemon is not running, so nothing new was read. What was already stored is committed.")
    else:
        say("Flushed.")


def reload() -> None:
    """Read the settings again."""
    Client().ask_daemon("daemon.reload")
    say("Reloaded.")


def stop() -> None:
    """Commit what is pending and stop the daemon."""
    from ...memory.lock import LockBusy, locked

    client = Client()
    client.ask_daemon("daemon.stop")
    try:
        with locked(client.home.daemon_lock, STOP_SECONDS):
            say("Stopped.")
    except LockBusy:
        raise LoredError(f"the daemon was told to stop, but still runs after {STOP_SECONDS} s") from None
