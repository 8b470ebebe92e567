"""`lored-hook HARNESS`: passes an agent's hook event to the daemon, and prints the answer.

It runs before every prompt, so it imports only what the interpreter has built in. It always exits 0, and in time:
any other status can block the user's prompt.
"""

import _signal  # pyright: ignore[reportMissingImports]
import _socket
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would take longer than all the rest.
if TYPE_CHECKING:
    import signal
else:
    signal = _signal

# Leaves room for the interpreter's start within one second.
DEADLINE_SECONDS = 0.85
MAX_PAYLOAD_BYTES = 8 * 2**20


def main() -> None:
    try:
        for number in (signal.SIGALRM, signal.SIGTERM):
            signal.signal(number, lambda number, frame: os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, DEADLINE_SECONDS)
        harness, payload = sys.argv[1], sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        if harness.isidentifier() and len(payload) <= MAX_PAYLOAD_BYTES:
            sys.stdout.buffer.write(_answer(harness, payload))
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)


def _answer(harness: str, payload: bytes) -> bytes:
    home = os.path.expanduser(os.environ.get("LORED_HOME") or "~/.lored")
    channel = _socket.socket(_socket.AF_UNIX)
    try:
        channel.connect(f"{home}/state/lored.sock")
    except OSError:
        return _answer_without_daemon(harness, payload) if os.path.isdir(home) else b""
    channel.sendall(b"hook %b %d\n%b" % (harness.encode(), len(payload), payload))
    return b"".join(iter(lambda: channel.recv(2**16), b""))


def _answer_without_daemon(harness: str, payload: bytes) -> bytes:
    import gc

    gc.disable()
    from ..daemon.home import Home
    from ..daemon.service import Service
    from ..daemon.settings import load_settings

    home = Home.from_environment()
    return Service(home, load_settings(home)).hook.answer(harness, payload)
