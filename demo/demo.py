"""Runs the real daemon on the sample logs beside this file, in a temporary home."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
SAMPLES = {
    "claude_code.jsonl": ".claude/projects/orchard/5f0c2a7e-1d34-4b8a-9c61-0a7d3e5b9f12.jsonl",
    "codex.jsonl": ".codex/sessions/2026/11/09/rollout-2026-11-09T14-02-00-019a6b10-3c00-7000-8000-5d1e0f7a2b34.jsonl",
}
LIVE_RULE = "Remember that we never deploy on Fridays."
LATER_PROMPT = "Can we deploy this on Friday?"
QUICK = {
    "LORED_INGEST__HARNESSES__CLAUDE_CODE__POLL_INTERVAL_SECONDS": "0.5",
    "LORED_INGEST__HARNESSES__CLAUDE_CODE__COMMIT__COMMIT_IDLE_SECONDS": "0.5",
}


class Demo:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.memory_file = home / ".lored/memory/MEMORY.md"
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **QUICK}

    def play(self) -> None:
        self.lay_out_logs()
        self.run("lored", "init", "--yes")
        heading("Importing the sample logs of Claude Code and Codex")
        print(self.run("lored", "backfill"))
        heading(f'Starting the daemon, and typing "{LIVE_RULE}" to Claude Code')
        with subprocess.Popen([PROGRAMS / "lored", "run"], env=self.env, stderr=subprocess.DEVNULL) as daemon:
            try:
                wait_until(lambda: json.loads(self.run("lored", "status", "--json"))["running"], "start")
                self.append_live_turn()
                wait_until(lambda: "Fridays" in self.memory_file.read_text(encoding="utf-8"), "pick up the new line")
                print(self.run("lored", "status"))
                heading(f'What a later prompt, "{LATER_PROMPT}", is given')
                print(self.recalled(), end="\n\n")
            finally:
                daemon.terminate()
        heading("MEMORY.md")
        print(self.memory_file.read_text(encoding="utf-8"))

    def lay_out_logs(self) -> None:
        for project in ("orchard", "kiln"):
            (git := self.home / "src" / project / ".git").mkdir(parents=True)
            (git / "config").write_text(f'[remote "origin"]\n\turl = git@example.com:acme/{project}.git\n')
        for sample, place in SAMPLES.items():
            (log := self.home / place).parent.mkdir(parents=True)
            log.write_bytes(Path(__file__).with_name(sample).read_bytes().replace(b"$HOME", bytes(self.home)))

    def append_live_turn(self) -> None:
        log = self.home / SAMPLES["claude_code.jsonl"]
        record = json.loads(log.read_bytes().splitlines()[0])
        record |= {"uuid": "live", "timestamp": datetime.now(UTC).isoformat()}
        record["message"]["content"] = LIVE_RULE
        with log.open("a") as file:
            print(json.dumps(record), file=file)

    def recalled(self) -> str:
        folder = str(self.home / "src/orchard")
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "later", "cwd": folder, "prompt": LATER_PROMPT}
        reply = self.run("lored-hook", "codex", stdin=json.dumps(event))
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"]

    def run(self, program: str, *args: str, stdin: str = "") -> str:
        return subprocess.check_output([PROGRAMS / program, *args], env=self.env, input=stdin, encoding="utf-8")


def heading(text: str) -> None:
    print(f"== {text}\n", flush=True)


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"the daemon did not {what} within 30 s")
        time.sleep(0.1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lored") as folder:
        Demo(Path(folder)).play()
