"""systemd's notification protocol. Outside a systemd unit it does nothing."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(state.encode(), f"\0{address[1:]}" if address.startswith("@") else address)


def watchdog_seconds() -> float:
    """How long systemd waits for a sign of life."""
    return int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6 or float("inf")
