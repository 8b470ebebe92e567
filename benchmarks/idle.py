"""What the daemon costs while nothing happens, and how soon it notices when something does. Needs Linux."""

import json
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from timing import Corpus, Home, Row

SETTLING_SECONDS = 65
IDLE_SECONDS = 65


def idle_daemon(corpus: Corpus) -> Iterator[Row]:
    with corpus.home("--sessions", 10_000, "--turns", 1, "--no-tools") as home:
        oldest, *_, newest = sorted(home.logs(), key=lambda log: log.stat().st_mtime)
        _say(newest, "记住：这个项目的数据库迁移一律用 alembic，不要手写 SQL。")
        with home.daemon() as daemon:
            while not home.json("status")["memories"] or _children(daemon.pid):
                time.sleep(1)
            yield _at_rest(daemon.pid, "Idle daemon, after importing 10,000 sessions")
            _say(newest, "以后都用中文回答我，代码注释用英文。")
            home.run("lored", "search", "--history", "slow test")
            yield _at_rest(daemon.pid, "The same, after a live rule in Chinese and a search")
            yield "An active session is read after", _delay(home, newest), "one poll: 5 s"
            yield "A revived old session is read after", _delay(home, oldest), "target 60 s"


def _at_rest(pid: int, name: str) -> Row:
    time.sleep(SETTLING_SECONDS)
    cpu, written = _cpu_seconds(pid), _written(pid)
    time.sleep(IDLE_SECONDS)
    share, resident = (_cpu_seconds(pid) - cpu) / IDLE_SECONDS, sum(map(_resident_mb, [pid, *_children(pid)]))
    figure = f"{share:.2%} of a core, {resident:.0f} MB, {_written(pid) - written} bytes written"
    return name, figure, "target 0.2%, 80 MB, none"


def _say(log: Path, text: str) -> None:
    record = json.loads(log.read_bytes().partition(b"\n")[0])
    record |= {"uuid": str(uuid.uuid4()), "message": {"role": "user", "content": text}}
    with log.open("a") as file:
        print(json.dumps(record), file=file)


def _delay(home: Home, log: Path) -> str:
    before, started = home.json("status")["messages"], time.monotonic()
    _say(log, "one more thing")
    while home.json("status")["messages"] == before:
        time.sleep(0.2)
    return f"{time.monotonic() - started:.1f} s"


def _children(pid: int) -> list[int]:
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


def _cpu_seconds(pid: int) -> float:
    """Its own, and that of the children that have ended."""
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:17])) / os.sysconf("SC_CLK_TCK")


def _written(pid: int) -> int:
    return int(dict(line.split(": ") for line in Path(f"/proc/{pid}/io").read_text().splitlines())["write_bytes"])


def _resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
