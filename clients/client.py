"""Reaches the service: in the daemon if that is up, else in this process. The choice is made for each request."""

import json
import os
import socket
from typing import TYPE_CHECKING, Any, cast

from ..daemon.home import Home
from ..memory.errors import BadInput, LoredError
from ..memory.files import Stamp, stamp

if TYPE_CHECKING:
    from ..daemon.service import Service

REPLY_SECONDS = 40
# These go through all of history, or wait for a backfill.
_UNHURRIED = ("maintenance.", "daemon.")


class NoDaemon(LoredError):
    """Nobody listens on the socket."""


class Client:
    def __init__(self, home: Home | None = None, reply_seconds: float = REPLY_SECONDS) -> None:
        self.home = home or Home.from_environment()
        self.service = cast("Service", _Proxy(self, ""))
        """Has the service's parts and methods: `client.service.memories.search(query)`."""
        self._reply_seconds = reply_seconds
        self._local: tuple[Stamp | None, Service] | None = None

    def call(self, name: str, /, *args: object, **kwargs: object) -> Any:
        request = _encode(name, args, kwargs)
        try:
            return self._send(name, request)
        except NoDaemon:
            return self._local_service().call(**json.loads(request))

    def ask_daemon(self, name: str) -> Any:
        return self._send(name, _encode(name, (), {}))

    def _send(self, name: str, request: bytes) -> Any:
        with socket.socket(socket.AF_UNIX) as channel:
            try:
                channel.connect(os.fsencode(self.home.socket))
            except OSError:
                raise NoDaemon("the daemon is not running; start it with `lored run`") from None
            channel.settimeout(None if name.startswith(_UNHURRIED) else self._reply_seconds)
            # No second try in this process: the daemon may have carried the request out before it died.
            try:
                channel.sendall(request)
                reply = json.loads(b"".join(iter(lambda: channel.recv(2**18), b"")))
            except TimeoutError:
                raise LoredError(f"the daemon gave no answer in {self._reply_seconds} s; restart it") from None
            except (OSError, ValueError):
                raise LoredError("the daemon hung up before it answered; try again") from None
        if "error" in reply:
            raise (BadInput if reply["exit_code"] == BadInput.exit_code else LoredError)(reply["error"])
        return reply["result"]

    def _local_service(self) -> "Service":
        from ..daemon.service import Service
        from ..daemon.settings import load_settings

        settings_stamp = stamp(self.home.config)
        if not self._local or self._local[0] != settings_stamp:
            self._local = settings_stamp, Service(self.home, load_settings(self.home))
        return self._local[1]


class _Proxy:
    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name = client, name

    def __getattr__(self, name: str) -> "_Proxy":
        return _Proxy(self._client, f"{self._name}.{name}".lstrip("."))

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._client.call(self._name, *args, **kwargs)


def project_argument(given: str | None) -> str:
    """A folder, made absolute because the daemon has another working folder. By default, this process's own."""
    if given in ("global", "*"):
        return given
    try:
        path = os.path.expanduser(given or os.curdir)
        return os.path.abspath(path) if os.path.isdir(path) else path
    except FileNotFoundError:
        raise BadInput("the current folder no longer exists; name a project") from None


def _encode(name: str, args: object, kwargs: object) -> bytes:
    request = json.dumps({"name": name, "args": args, "kwargs": kwargs}, ensure_ascii=False)
    return f"{request}\n".encode(errors="replace")
