"""Listens on the loopback address for one run, and hands the link to a browser."""

import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path

import uvicorn

from ...memory.errors import LoredError
from ..client import Client
from .app import build_app
from .guard import Guard

ADDRESS = "127.0.0.1"


class Server:
    def __init__(self, client: Client, port: int) -> None:
        try:
            self._socket = socket.create_server((ADDRESS, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
            raise LoredError(f"cannot listen on port {port}: {cause}; leave out --port to take a free one") from None
        # Without this, each reply on a kept connection waits 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, token = f"{ADDRESS}:{self._socket.getsockname()[1]}", secrets.token_urlsafe(24)
        self._app = Guard(build_app(client, token), host, token)
        self.link = f"http://{host}/{token}/"

    def run(self, *, open_browser: bool) -> None:
        """Serve until interrupted."""
        # No access log: every path holds the token.
        config = uvicorn.Config(
            self._app, log_level="error", access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=3
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has stopped, which would otherwise skip the cleaning up.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda _signal, _frame: setattr(server, "should_exit", True))
        with tempfile.TemporaryDirectory(prefix="lored-ui-") as folder:
            if open_browser:
                self._open_browser(Path(folder))
            server.run([self._socket])

    def _open_browser(self, private_folder: Path) -> None:
        """Every user can read a command line, so the browser is given a file that leads to the link."""
        file = private_folder / "open.html"
        file.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.link}"><title>lored</title>')
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
