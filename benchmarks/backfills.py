"""Whole `lored backfill` processes, beside a bare scan of the same logs and beside agentsview."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import Corpus, Home, Row, Run, ms, timed

SCAN = """import json, pathlib
for log in pathlib.Path.home().glob(".claude/projects/*/*.jsonl"):
    for line in log.open("rb"): json.loads(line)"""
# A peer's program gets no network and none of our environment.
PEER = """ip link set lo up; export AGENTSVIEW_TELEMETRY_ENABLED=0 AGENTSVIEW_DISABLE_UPDATE_CHECK=1
start=$(date +%s.%N); "$0" sync >/dev/null 2>&1 || exit; echo $start $(date +%s.%N) >"$HOME/times"
"$0" daemon stop >/dev/null 2>&1; rm -r "$HOME/.agentsview"
"""


def default_corpus(corpus: Corpus) -> Iterator[Row]:
    with corpus.home() as home:
        row, ours = _backfill(home, "default corpus", times=5)
        yield row
        if peer := shutil.which("agentsview"):
            theirs = median(_agentsview(home, peer) for _ in range(3))
            yield "The same, beside `agentsview sync`", f"{theirs / ours:.1f}x as fast", f"agentsview {theirs:.1f} s"


def large_corpora(corpus: Corpus) -> Iterator[Row]:
    with corpus.home("--sessions", 3450) as home:
        yield _backfill(home, "ten times the sessions")[0]
    with corpus.home("--sessions", 1900) as home:
        _join_into_one_session(home)
        yield _backfill(home, "one session")[0]
    with corpus.home("--sessions", 2800, "--no-tools") as home:
        yield _backfill(home, "conversation only")[0]


def nothing_new(corpus: Corpus) -> Iterator[Row]:
    with corpus.home("--sessions", 10_000, "--turns", 1, "--no-tools") as home:
        home.run("lored", "backfill")
        logs = list(map(str, home.logs()))
        empty = Home(corpus.folder)
        empty.run("lored", "init", "--harness", "claude_code")
        # In turns, since the figure is a difference and a machine's speed drifts.
        rounds = [
            (
                timed(lambda: list(map(os.stat, logs))),
                *(each.run("lored", "backfill").seconds for each in (home, empty)),
            )
            for _ in range(21)
        ]
        stat, whole, start_up = map(median, zip(*rounds, strict=True))
        figure = f"{ms(whole)}: start-up + {(whole - start_up) / stat:.1f}x"
        yield "Backfill, nothing new in 10,000 sessions", figure, f"`stat` {ms(stat)}; start-up {ms(start_up)}"


def _backfill(home: Home, name: str, times: int = 1) -> tuple[Row, float]:
    runs: list[Run] = []
    scans: list[float] = []
    for _ in range(times):
        home.start_over()
        scans.append(home.run("python", "-c", SCAN).seconds)
        runs.append(home.run("lored", "backfill"))
    seconds, scan, peak = median(run.seconds for run in runs), median(scans), max(run.peak_mb for run in runs)
    size = (
        f"{sum(log.stat().st_size for log in home.logs()) / 1e6:,.0f} MB, {home.json('status')['messages']:,} messages"
    )
    figure = f"{seconds:.2f} s = {seconds / scan:.2f}x, peak {peak:.0f} MB"
    return (f"Backfill, {name}: {size}", figure, f"`json.loads` scan {scan:.2f} s"), seconds


def _agentsview(home: Home, program: str) -> float:
    home.run(Path(shutil.which("unshare") or "unshare"), "--net", "--map-root-user", "sh", "-c", PEER, program)
    start, end = map(float, (home.root / "times").read_text().split())
    return end - start


def _join_into_one_session(home: Home) -> None:
    first, *rest = home.logs()
    with first.open("ab") as joined:
        for log in rest:
            joined.write(log.read_bytes().replace(log.stem.encode(), first.stem.encode()))
            log.unlink()
    os.sync()
