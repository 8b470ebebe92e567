"""Scratch homes with generated logs and memories, and ways to time the installed programs in them."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median
from typing import NamedTuple

from lored.memory import Store
from lored.memory.model import Capture, Event

PROGRAMS = Path(sys.executable).parent
PROJECTS = 20
WORDS = sorted({word for text in topics.values() for word in re.findall(r"\b[a-z]{5,12}\b", text)})
SENTENCES = [
    "The {} {} service keeps its {} in the {} table",
    "Always run the {} {} check before changing {} {}",
    "Never put {} {} logic in the {} {} module",
    "The {} {} job fails when the {} {} is missing",
    "{} {} 模块的配置放在 {} {} 目录里",
]

Row = tuple[str, str, str]
"""The work, its figure, and the yardstick from the same run."""


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    """Of the largest process."""


class Corpus(NamedTuple):
    tool: Path
    seed: int
    folder: Path

    @contextmanager
    def home(self, *options: object) -> Iterator["Home"]:
        """A home with Claude Code logs made with these options of the tool, and that harness enabled."""
        home = Home(self.folder / "home")
        try:
            command = [sys.executable, self.tool, home.root, "--seed", str(self.seed), *map(str, options)]
            subprocess.run(command, check=True)
            home.run("lored", "init", "--harness", "claude_code")
            os.sync()
            yield home
        finally:
            shutil.rmtree(home.root)


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.project = root / "src/project0"
        self.env = {"HOME": str(root), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

    def logs(self) -> list[Path]:
        return list(self.root.glob(".claude/projects/*/*.jsonl"))

    def start_over(self) -> None:
        for name in ("state", "memory"):
            shutil.rmtree(self.root / ".lored" / name, ignore_errors=True)

    def run(self, program: str | Path, *args: object, stdin: str = "") -> Run:
        started = time.perf_counter()
        with self.spawn(program, *args, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            process.stdin.write(stdin.encode())
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{program} {args} failed")
        return Run(time.perf_counter() - started, usage.ru_maxrss / 1000)

    def spawn(self, program: str | Path, *args: object, **options) -> subprocess.Popen:
        folder = self.project if self.project.exists() else self.root
        return subprocess.Popen([PROGRAMS / program, *map(str, args)], env=self.env, cwd=folder, **options)

    def json(self, *args: str):
        with self.spawn("lored", *args, "--json", stdout=subprocess.PIPE) as process:
            return json.load(process.stdout)

    def add_memories(self, count: int) -> list[str]:
        """A tenth are global, and the rest are spread over the projects."""
        chance = random.Random(count)
        texts = [sentence(chance) for _ in range(count)]
        scopes = [str(self.root / f"src/project{n % PROJECTS}") if n % 11 else None for n in range(count)]
        kinds = ("fact", "preference", "decision", "lesson")
        captures = [
            Capture(text, chance.choice(kinds), scope, Event(1.7e9 + n, "told", "cli"))
            for n, (text, scope) in enumerate(zip(texts, scopes, strict=True))
        ]
        Store(self.root / ".lored/memory", self.root / ".lored/state").capture(captures)
        return [text for text, scope in zip(texts, scopes, strict=True) if scope in (None, str(self.project))]

    @contextmanager
    def daemon(self) -> Iterator[subprocess.Popen]:
        with self.spawn("lored", "run", stderr=subprocess.DEVNULL) as process:
            try:
                while not self.json("status")["running"]:
                    time.sleep(0.1)
                yield process
            finally:
                process.terminate()


def sentence(chance: random.Random) -> str:
    return chance.choice(SENTENCES).format(*chance.sample(WORDS, 4))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[], object], times: int) -> float:
    return median(timed(work) for _ in range(times))


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.001 else 1 if seconds < 0.02 else 0}f} ms"
