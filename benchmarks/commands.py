"""Every other command, as a whole process, on a small home and on a large one."""

import random
from collections.abc import Iterator

from timing import Corpus, Home, Row, median_seconds, ms, sentence


def every_command(corpus: Corpus) -> Iterator[Row]:
    figures = []
    for sessions, memories in ((3, 20), (2800, 10_000)):
        with corpus.home("--sessions", sessions, "--no-tools") as home:
            home.run("lored", "backfill")
            home.add_memories(memories)
            figures.append(dict(_commands(home)))
    small, large = figures
    for command, seconds in large.items():
        yield f"{command}, large home", ms(seconds), f"small home {ms(small[command])}"


def _commands(home: Home) -> Iterator[tuple[str, float]]:
    chance, id = random.Random(1), home.json("list")[0]["id"]
    sessions = [each["session"] for each in home.json("status", "--sessions")["sessions"]]

    def time(*args: str, times: int = 3) -> float:
        return median_seconds(lambda: home.run("lored", *args), times)

    def remember() -> float:
        return median_seconds(lambda: home.run("lored", "remember", sentence(chance)), 3)

    yield "`status`, no daemon", time("status")
    yield "`search`, no daemon", time("search", "class attribute")
    yield "`remember`, no daemon", remember()
    with home.daemon():
        yield "`remember`", remember()
        for command in ("list-sources", "list", "review", "prune", "flush", "export", "status --sessions"):
            yield f"`{command}`", time(*command.split())
        yield "`conversation`", time("conversation", sessions[0])
        for command in ("show", "adopt", "forget", "restore"):
            yield f"`{command} ID`", time(command, id, times=1)
        yield "`backfill --dry-run --reset`", time("backfill", "--dry-run", "--reset", times=1)
        yield "`forget --session`", time("forget", "--session", sessions[0], "--yes", times=1)
        yield "`reprocess`", time("reprocess", times=1)
