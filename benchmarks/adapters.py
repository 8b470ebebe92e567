"""Times every adapter but Claude Code's on generated logs: a full read, an idle poll and a poll of one new turn.

The figures are CPU time of the adapters alone. The yardstick of a full read is `json.loads` on every record.
"""

import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import zstandard

from lored.adapters import ADAPTERS
from lored.adapters.discovery import Discovery

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support import database_logs as layouts
from support import jsonl_logs as records
from support.logs import append, jsonl

SESSIONS_IN_A_DATABASE = 400
SESSIONS_IN_FILES = 50
EXCHANGES = 20
OUTPUT = "".join(f'{n:4}\tif kiln.temperature > {n * 7919 % 1300}: raise Overheated("zone {n}")\n' for n in range(300))
"""What a tool returns in each exchange: about 20 kB, so that conversation is a few per cent of the bytes."""
WORDS = "Keep the second firing below the glaze's limit, and log the reading from each of the zones. " * 3


class _Lines(layouts.Log):
    def __init__(self, root: Path) -> None:
        self.path, self.now = root, 0

    def add(self, session: str, record: dict) -> None:
        self.now += 1
        append(self.path / self.file.format(session), jsonl(record | {"timestamp": 1_772_359_200 + self.now}))


class _Codex(_Lines):
    harness, file = "codex", "2026/03/01/rollout-{}.jsonl"

    def open(self, session):
        self.add(session, records.codex("session_meta", id=session, source="cli"))

    def say(self, session, role, words):
        self.add(session, records.codex_said("user" if role == "user" else "agent", words))

    def tool(self, session, output):
        self.add(session, records.codex("response_item", type="function_call_output", output=output))


class _Pi(_Lines):
    harness, file = "pi", "kiln/{}.jsonl"

    def open(self, session):
        self.add(session, records.pi_header(session))

    def say(self, session, role, words):
        self.add(session, records.pi(role, [records.text(words)], self.now))

    def tool(self, session, output):
        self.say(session, "toolResult", output)


class _Gemini(_Lines):
    harness, file = "gemini_cli", "kiln/chats/session-{}.jsonl"

    def open(self, session):
        self.add(session, {"sessionId": session, "kind": "main"})

    def say(self, session, role, words):
        kind = "user" if role == "user" else "gemini"
        self.add(session, records.gemini(kind, str(self.now), [{"text": words}], model="sonnet"))

    def tool(self, session, output):
        self.add(session, records.gemini("user", str(self.now), [{"functionResponse": {"output": output}}]))


LAYOUTS = {
    "Codex": _Codex,
    "pi": _Pi,
    "Gemini CLI": _Gemini,
    "OpenCode 2 database": layouts.OpenCode2,
    "OpenCode 1 database": layouts.OpenCode1,
    "OpenCode JSON tree": layouts.OpenCodeTree,
    "Hermes database": layouts.Hermes,
    "Hermes JSONL": layouts.HermesFiles,
    "OpenClaw database": layouts.OpenClaw,
    "OpenClaw JSONL": layouts.OpenClawFiles,
    "Cursor editor database": layouts.CursorEditor,
    "Cursor CLI store": layouts.CursorStore,
    "Cursor transcripts": layouts.CursorTranscripts,
}


def _generate(layout: type[layouts.Log], root: Path) -> tuple[layouts.Log, str, int]:
    """The log, its last session, and how many messages it holds."""
    log = layout(root)
    if has_database := layout in layouts.DATABASES:
        log.db.execute("BEGIN")
    sessions = SESSIONS_IN_A_DATABASE if has_database else SESSIONS_IN_FILES
    sessions, exchanges = (1, 25 * EXCHANGES) if layout is layouts.CursorStore else (sessions, EXCHANGES)
    for session in (f"s{n}" for n in range(1, sessions + 1)):
        log.open(session)
        for n in range(exchanges):
            log.say(session, "user", f"{WORDS}{n}?")
            log.tool(session, f"{OUTPUT}{n}")
            log.say(session, "assistant", f"{WORDS}{n}.")
    if has_database:
        log.db.commit()
        log.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return log, f"s{sessions}", 2 * sessions * exchanges


def _records(log: layouts.Log, files: list[Path]) -> Iterator[object]:
    if type(log) not in layouts.DATABASES:
        for path in files:
            yield from path.read_bytes().splitlines() if path.suffix == ".jsonl" else [path.read_bytes()]
        return
    db = sqlite3.connect(log.path)
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for row in db.execute(f"SELECT * FROM {table}"):
            yield from row
    db.close()


def _bare_scan(log: layouts.Log, files: list[Path]) -> None:
    for record in _records(log, files):
        if isinstance(record, bytes) and record.startswith(zstandard.FRAME_HEADER):
            record = zstandard.decompress(record)
        if isinstance(record, str | bytes) and record[:1] in ("{", b"{"):
            json.loads(record)


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _measure_layout(label: str, layout: type[layouts.Log], root: Path) -> list[tuple[str, str, str]]:
    log, session, expected = _generate(layout, root)
    files = [path for path in root.rglob("*") if path.is_file()]
    adapter, cursors, stored = ADAPTERS[layout.harness]([root]), {}, set()
    sources = sorted(Discovery(adapter).scan(), key=os.path.getmtime)

    def read(changed: list[str]) -> None:
        for source in adapter.in_reading_order(changed):
            for batch in adapter.read(source, cursors.get(source)):
                cursors[source] = batch.cursor
                stored.update(message.identity for message in batch.messages)

    def new_turn() -> float:
        log.say(session, "user", "And now?")
        return _seconds(partial(read, [next((one for one in sources if Path(one).stem.endswith(session)), sources[0])]))

    full, scan = _seconds(partial(read, sources)), _seconds(partial(_bare_scan, log, files))
    idle = median(_seconds(lambda: list(map(adapter.stamp, sources))) for _ in range(9))
    stat = median(_seconds(lambda: list(map(os.stat, sources))) for _ in range(9))
    turn = median(new_turn() for _ in range(9))
    if len(stored) != expected + 9:
        raise RuntimeError(f"{label}: read {len(stored)} messages of {expected + 9}")
    megabytes = sum(map(os.path.getsize, files)) / 1e6
    return [
        (f"{label}: read {megabytes:.0f} MB, {expected:,} messages", f"{full:.3f} s", f"bare scan {scan:.3f} s"),
        (f"{label}: idle poll of {len(sources)} source(s)", f"{idle * 1e3:.2f} ms", f"bare stat {stat * 1e3:.3f} ms"),
        (f"{label}: one new turn", f"{turn * 1e3:.2f} ms", f"full read {full * 1e3:.0f} ms"),
    ]


def measure(scratch: Path) -> list[tuple[str, str, str]]:
    """Rows of work, figure and yardstick."""
    rows = []
    for label, layout in LAYOUTS.items():
        with tempfile.TemporaryDirectory(dir=scratch) as root:
            rows += _measure_layout(label, layout, Path(root).resolve())
    return rows


if __name__ == "__main__":
    for row in measure(Path(tempfile.gettempdir())):
        print("{:<62}{:>10}   {}".format(*row))
