"""One daemon under steady load: three harnesses writing, with hooks and MCP clients at once. Needs Linux.

usage: python -m support.soak [MINUTES]
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.database_logs import OpenCode1
from support.homes import Scratch
from support.jsonl_logs import codex, codex_said, rollout, uuid7
from support.logs import append, jsonl

TURNS_PER_SESSION = 40
PHRASES = [
    "From now on, target Node {version} in this project.",
    "记住：提交信息一律用英文。",
    "The import is slow again, can you look at the staging cluster?",
    "I changed the retry loop and the tests pass. " * 20,
    "Please rename the helper and update its callers.",
]
MOST_GROWTH = 1.15


class Soak:
    def __init__(self, scratch):
        self.scratch, self.stop = scratch, threading.Event()
        self.said, self.written, self.hooks, self.answered = [], [], itertools.count(), itertools.count()

    def turns(self, harness):
        """Numbered, so that each message can be accounted for."""
        chance = random.Random(harness)
        for number in itertools.count():
            if self.stop.wait(chance.uniform(0.02, 0.4)):
                return
            text = f"{chance.choice(PHRASES).format(version=chance.randrange(18, 26))}\n\n({harness} {number})"
            yield *divmod(number, TURNS_PER_SESSION), ("user", "assistant")[number % 2], text
            self.said.append(text)

    def claude_code(self):
        for session, _, role, text in self.turns("claude_code"):
            line, log = self.scratch.record(text, role, f"s{session}"), self.scratch.session_log(f"s{session}")
            append(log, line[:50])
            time.sleep(0.005)
            append(log, line[50:])

    def codex(self):
        for session, turn, role, text in self.turns("codex"):
            log = self.scratch.root / ".codex/sessions" / rollout(session)
            if not turn:
                append(log, jsonl(codex("session_meta", id=uuid7(session), cwd=str(self.scratch.project()))))
            append(log, jsonl(codex_said("user" if role == "user" else "agent", text, turn)))

    def opencode(self):
        database = OpenCode1(self.scratch.root / OpenCode1.root)
        for session, turn, role, text in self.turns("opencode"):
            database.db.execute("BEGIN")
            if not turn:
                database.open(f"ses_{session}")
            database.say(f"ses_{session}", role, text)
            database.db.execute("COMMIT")
        database.db.close()

    def hook(self):
        while not self.stop.wait(0.3):
            event = {"hook_event_name": "UserPromptSubmit", "session_id": str(next(self.hooks))}
            event |= {"cwd": str(self.scratch.project()), "prompt": "which Node version does this project target?"}
            if self.scratch.run("claude_code", program="lored-hook", stdin=json.dumps(event)).stdout:
                next(self.answered)

    def mcp(self, name):
        with self.scratch.spawn("mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

            def request(method, **params):
                print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
                server.stdin.flush()
                result = json.loads(server.stdout.readline())["result"]
                assert not result.get("isError"), result
                return result.get("structuredContent")

            client = {"name": name, "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
            for number in itertools.takewhile(lambda _: not self.stop.wait(0.2), itertools.count()):
                request("tools/call", name="history_search", arguments={"query": "slow import", "project": "*"})
                request("tools/call", name="memory_search", arguments={"query": "node", "project": "*"})
                if number % 20 == 0:
                    arguments = {
                        "text": "Sign every release tag",
                        "project": str(self.scratch.project(f"{name}{number}")),
                    }
                    self.written.append(request("tools/call", name="memory_write", arguments=arguments)["id"])
            server.stdin.close()

    def run(self, seconds):
        self.scratch.configure("claude_code", "codex", "opencode", each="poll_interval_seconds = 1")
        samples = []
        with self.scratch.daemon() as daemon, ThreadPoolExecutor(6) as pool:
            jobs = [pool.submit(job) for job in (self.claude_code, self.codex, self.opencode, self.hook)]
            jobs += [pool.submit(self.mcp, name) for name in ("first", "second")]
            try:
                for _ in range(200):
                    time.sleep(seconds / 200)
                    samples.append(_resources(daemon.pid))
            finally:
                self.stop.set()
            for job in jobs:
                job.result()
            self.scratch.run("flush")
            self.check(samples)

    def check(self, samples):
        stored, said = Counter(self.scratch.texts()), Counter(self.said)
        lost, extra = (said - stored).total(), (stored - said).total()
        missing = set(self.written) - {memory["id"] for memory in self.scratch.json("list")}
        print(f"{said.total():,} messages: {lost} lost, {extra} duplicated")
        print(f"{len(self.written):,} MCP writes: {len(missing)} lost")
        print(f"{next(self.hooks):,} hooks: {next(self.answered):,} given a memory")
        # The first quarter is the warm-up.
        quarters = [list(map(statistics.median, zip(*samples[at : at + 50], strict=True))) for at in (50, 100, 150)]
        for index, name in enumerate(("MB resident", "descriptors", "threads")):
            print(f"{name}, median of each later quarter: {', '.join(f'{each[index]:.0f}' for each in quarters)}")
        assert not (lost or extra or missing)
        assert all(last <= first * MOST_GROWTH + 2 for first, last in zip(quarters[0], quarters[-1], strict=True))
        assert "level=error" not in self.scratch.log.read_text(), self.scratch.log.read_text()


def _resources(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    counts = (len(os.listdir(f"/proc/{pid}/{folder}")) for folder in ("fd", "task"))
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6, *counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lored") as root:
        Soak(Scratch(root)).run(60 * float(sys.argv[1] if sys.argv[1:] else 20))
