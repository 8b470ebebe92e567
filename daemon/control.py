"""The control socket. A request is one line of JSON, or `hook HARNESS` and a raw payload; so is the reply."""

import os
import stat
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import msgspec
from anyio.abc import ByteStream, SocketListener
from anyio.streams.buffered import BufferedByteReceiveStream

from ..memory.errors import BadInput, LoredError
from .log import describe, log

MAX_REQUEST_BYTES = 8 * 2**20
REQUEST_SECONDS = 5
REPLY_SECONDS = 30
MAX_SOCKET_PATH_BYTES = 103


class Call(msgspec.Struct):
    name: str
    args: list[Any] = []
    kwargs: dict[str, Any] = {}


Handler = Callable[[Call], Awaitable[object]]


def check_socket_path(path: Path) -> None:
    if len(os.fsencode(path)) > MAX_SOCKET_PATH_BYTES:
        raise BadInput(f"{path} is too long for a socket (over {MAX_SOCKET_PATH_BYTES} bytes); shorten LORED_HOME")
    if os.path.lexists(path) and not stat.S_ISSOCK(path.lstat().st_mode):
        raise LoredError(f"{path} is not a socket; move it out of the way")


async def listen(path: Path) -> SocketListener:
    """The caller holds the daemon's lock, so a socket found at `path` is a stale one."""
    check_socket_path(path)
    path.parent.chmod(0o700)
    return await anyio.create_unix_listener(path, mode=0o600)


async def serve_client(handle: Handler, stream: ByteStream) -> None:
    gone = (TimeoutError, OSError, anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)
    with suppress(*gone):
        async with stream:
            reply = await _answer(handle, BufferedByteReceiveStream(stream))
            with anyio.fail_after(REPLY_SECONDS):
                await stream.send(reply)


async def _answer(handle: Handler, stream: BufferedByteReceiveStream) -> bytes:
    try:
        with anyio.fail_after(REQUEST_SECONDS):
            call = await _receive(stream)
    except (anyio.DelimiterNotFound, ValueError, RecursionError):
        return _refusal(BadInput(f"a request is one line of JSON, of at most {MAX_REQUEST_BYTES >> 20} MiB"))
    try:
        result = await handle(call)
        return result if isinstance(result, bytes) else msgspec.json.encode({"result": result})
    except Exception as error:
        if not isinstance(error, LoredError):
            log("error", "request_failed", error=describe(error))
        return b"" if call.name == "hook.answer" else _refusal(error)


async def _receive(stream: BufferedByteReceiveStream) -> Call:
    line = await stream.receive_until(b"\n", MAX_REQUEST_BYTES)
    if not line.startswith(b"hook "):
        return msgspec.json.decode(line, type=Call)
    # The hook sends its stdin as it is, because importing a JSON library would double its running time.
    _, harness, size = line.decode().split()
    if not 0 <= int(size) <= MAX_REQUEST_BYTES:
        raise ValueError
    return Call("hook.answer", [harness, await stream.receive_exactly(int(size))])


def _refusal(error: Exception) -> bytes:
    message = describe(error).encode(errors="replace").decode()
    return msgspec.json.encode({"error": message, "exit_code": error.exit_code if isinstance(error, LoredError) else 1})
