"""Runs a large backfill in a child process, so that the daemon stays small and its hooks stay quick."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path

import anyio
import msgspec

from ..memory.errors import LoredError
from .backfill import Backfill, Request
from .home import Home
from .log import describe
from .settings import Settings
from .workspace import Workspace


class _Job(msgspec.Struct):
    home: str
    settings: dict[str, object]
    request: Request


async def backfill_in_child(workspace: Workspace, request: Request, on_progress: Callable[[], None]) -> None:
    job = _Job(str(workspace.home.root), workspace.settings.model_dump(mode="json"), request)
    async with await anyio.open_process([sys.executable, "-P", "-m", __name__], stderr=None) as child:
        assert child.stdin and child.stdout
        await child.stdin.send(msgspec.json.encode(job))
        await child.stdin.aclose()
        report = b""
        # If we are cancelled the child is killed, which loses nothing that a crash would not.
        async for output in child.stdout:
            report = (report + output).lstrip(b".")
            on_progress()
        if status := await child.wait():
            raise LoredError(report.decode(errors="replace") or f"the backfill process ended with status {status}")


def main() -> int:
    os.nice(10)
    gc.set_threshold(50_000)
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=_Job)
    try:
        workspace = Workspace(Home(Path(job.home)), Settings.model_validate(job.settings))
        Backfill(workspace, job.request, lambda done, total: print(end=".", flush=True)).run()
    except (Exception, KeyboardInterrupt) as error:
        print(end=describe(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
