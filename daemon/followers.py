"""During a large backfill, indexing and extraction follow the journal on other cores.

This only saves time: whatever a follower leaves undone, and whatever fault stopped it, the final commit meets again.
"""

import multiprocessing
import os
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection

from ..memory.model import Standing
from .committer import extract_owed
from .workspace import Workspace

ROUND_SECONDS = 0.05

Job = Callable[[Workspace, Iterator[None]], Counter[Standing]]


@contextmanager
def followers(workspace: Workspace, gained: Counter[Standing]) -> Generator[None]:
    """The caller holds the pipeline lock, and has started no thread: forking spares each a start of its own."""
    # The journal must exist, since it names the index; and no SQLite connection may cross a fork.
    with workspace.journal.writing():
        pass
    workspace.journal.close()
    context, channels = multiprocessing.get_context("fork"), list[Connection]()
    with ExitStack() as stack:
        for job in (_extract, _index):
            ours, theirs = context.Pipe()
            with theirs:
                (process := context.Process(target=_follow, args=(job, workspace, theirs))).start()
            stack.callback(process.join)
            stack.callback(process.kill)
            channels.append(stack.enter_context(ours))
        yield
        for channel in channels:
            with suppress(OSError):
                channel.send(None)
        for channel in channels:
            with suppress(OSError, EOFError):
                gained.update(channel.recv())


def _follow(job: Job, workspace: Workspace, channel: Connection) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(Exception, KeyboardInterrupt):
        channel.send(job(workspace, _rounds(channel)))


def _die_with_parent() -> None:
    """The pipeline lock went with it."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _rounds(channel: Connection) -> Iterator[None]:
    """One now and then, and a last one when the reading is over."""
    while not channel.poll(ROUND_SECONDS):
        yield
    yield


def _extract(workspace: Workspace, rounds: Iterator[None]) -> Counter[Standing]:
    return sum((extract_owed(workspace) for _ in rounds), Counter[Standing]())


def _index(workspace: Workspace, rounds: Iterator[None]) -> Counter[Standing]:
    workspace.indexer.follow(rounds)
    return Counter()
