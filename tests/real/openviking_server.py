"""lored against a real OpenViking server, whose models are mocked: faults, a takeover, and timing.

    PYTHONPATH=tests python tests/real/openviking_server.py VENV [CHECK...]

VENV has `openviking` installed. The server and its importer get an empty environment and a scratch home.
Run this where there is only a loopback interface, as `make openviking` does.
"""

import json
import os
import random
import resource
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx

from support.fake_http import FakeServer, Reply
from support.homes import Scratch, wait_until

THEN = 1_750_000_000
DIMENSION = 64


class Models(FakeServer):
    """Every chat ends with nothing to remember."""

    def answer(self, request):
        usage = {"model": "mock", "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
        if request.path.endswith("/embeddings"):
            count = len(texts) if isinstance(texts := request.body["input"], list) else 1
            return Reply(200, usage | {"data": [{"index": n, "embedding": [0.125] * DIMENSION} for n in range(count)]})
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "sdk.commit()"}}
        return Reply(200, usage | {"id": "mock", "object": "chat.completion", "created": 0, "choices": [choice]})


class RealServer:
    def __init__(self, venv, folder, *, auto_commit):
        self.program, self.folder, self.auto_commit = (
            Path(venv).absolute() / "bin/openviking-server",
            folder,
            auto_commit,
        )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=120)
        self.models = Models()

    def start(self):
        model = {"provider": "openai", "api_key": "mock", "api_base": f"{self.models.url}/v1", "model": "mock"}
        settings = {
            "server": {"host": "127.0.0.1", "port": self.port, "auth_mode": "dev"},
            "storage": {"workspace": str(self.folder / "data")},
            "embedding": {"dense": model | {"dimension": DIMENSION, "input": "text"}},
            "vlm": model,
            "memory": {"session_auto_commit": {"enabled": self.auto_commit}},
        }
        (path := self.folder / "server.conf").write_text(json.dumps(settings))
        with (self.folder / "server.log").open("ab") as log:
            options = {"env": bare_environment(self.folder), "cwd": self.folder, "stdout": log, "stderr": log}
            self.process = subprocess.Popen([self.program, "--config", path], stdin=subprocess.DEVNULL, **options)
        self.pid = self.process.pid
        wait_until(self._is_up, 300)

    def kill(self):
        os.kill(self.pid, 9)
        self.process.wait()

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def messages(self, session):
        """Those that were committed. This shares no code with lored's own reading back."""
        about = self.client.get(f"/api/v1/sessions/import__claude_code__{session}").json()["result"]
        files = [f"history/archive_{number:03}/messages.jsonl" for number in range(1, about["commit_count"] + 2)]
        answers = (self.client.get("/api/v1/content/download", params={"uri": f"{about['uri']}/{f}"}) for f in files)
        return [json.loads(line) for each in answers if each.is_success for line in each.text.split("\n") if line]

    def assert_holds(self, said):
        for session, texts in said.items():
            found = [message["parts"][0]["text"] for message in self.messages(session)]
            assert found == texts, f"{session}: {len(found)} committed, {len(set(found))} distinct, {len(texts)} said"
        return f"{sum(map(len, said.values())):,} messages, each once, in order and committed"

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "server.log").read_text()[-2000:]
        with suppress(httpx.TransportError):
            return self.client.get("/health").is_success


class Cutter(FakeServer):
    """A proxy that cuts a share of the writes: before the server has them, while it works, or on the way back."""

    def __init__(self, server, share):
        self.server, self.share, self.cuts, self.chance = server, share, 0, random.Random(1)
        super().__init__()

    def answer(self, request):
        def forward():
            with suppress(httpx.TransportError):
                answer = self.server.client.request(
                    request.method, request.path, params=request.query, json=request.body
                )
                return Reply(answer.status_code, answer.content)

        if request.method != "POST" or self.chance.random() >= self.share:
            return forward()
        self.cuts += 1
        self.chance.choice([lambda: None, threading.Thread(target=forward).start, forward])()
        return None


def bare_environment(home):
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


@contextmanager
def world(venv, *, auto_commit=False):
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        server = RealServer(venv, Path(folder), auto_commit=auto_commit)
        server.start()
        try:
            yield Scratch(home), server
        finally:
            server.kill()


def talk(scratch, said, sessions, count):
    for session in (f"s{number}" for number in range(sessions)):
        texts = said.setdefault(session, [])
        for number in range(len(texts), len(texts) + count):
            texts.append(f"Turn {number} of {session}:" + " the kiln is fired again" * 15)
            scratch.say(texts[-1], ("user", "assistant")[number % 2], session, at=THEN + number)
    return said


def configure(scratch, url):
    ingest = {"enabled": True, "server_url": url, "harnesses": {"claude_code": {"enabled": True}}}
    (path := scratch.root / "ov.conf").write_text(json.dumps({"ingest": ingest}))
    scratch.env["LORED_CONFIG"] = str(path)


def our_backfill(scratch, *flags):
    assert scratch.spawn("backfill", *flags).wait() == 0, scratch.log.read_text()


def their_backfill(scratch, server):
    env = bare_environment(scratch.root) | {"OPENVIKING_CONFIG_FILE": scratch.env["LORED_CONFIG"]}
    subprocess.run([server.program, "ingest", "backfill"], env=env, cwd=scratch.root, capture_output=True, check=True)


def faults(venv):
    with world(venv, auto_commit=True) as (scratch, server):
        cutter, said = Cutter(server, share=0.15), talk(scratch, {}, sessions=24, count=450)
        configure(scratch, cutter.url)
        for victim in ("lored", "lored", "server", "lored", "lored", "server", "lored"):
            process, goal = scratch.spawn("backfill"), len(cutter.requests) + 30
            wait_until(lambda: len(cutter.requests) >= goal or process.poll() is not None, 400)  # noqa: B023
            assert process.poll() is None, f"it ended before it could be killed: {scratch.log.read_text()}"
            if victim == "server":
                server.kill()
                server.start()
            process.kill()
            process.wait()
        our_backfill(scratch)
        yield f"{cutter.cuts} cuts, 5 kills of lored, 2 of the server: {server.assert_holds(said)}"


def takeover(venv):
    with world(venv) as (scratch, server):
        configure(scratch, server.url)
        said = talk(scratch, {}, sessions=4, count=130)
        their_backfill(scratch, server)
        talk(scratch, said, sessions=6, count=20)
        assert scratch.json("backfill", "--dry-run")["targets"]["openviking"]["messages"] == 120
        our_backfill(scratch)
        yield f"after their importer: {server.assert_holds(said)}"
        assert len({(message["role"], message["peer_id"]) for message in server.messages("s0")}) == 2
        for file in [*scratch.lored.glob("state/state.db*"), *scratch.root.glob(".openviking/ingest/state.db*")]:
            file.unlink()
        talk(scratch, said, sessions=6, count=2)
        our_backfill(scratch)
        yield f"with both state files lost: {server.assert_holds(said)}"
        our_backfill(scratch, "--reset")
        yield f"after --reset: {server.assert_holds(said)}"
        # No adapter lets a text past the server's limit through, so it is put in the journal directly.
        scratch.say("oversized", session="s0", at=THEN + 999)
        scratch.run("backfill", env={"LORED_INGEST__TARGETS": '["local"]'})
        with closing(sqlite3.connect(scratch.lored / "state/state.db")) as db, db:
            db.execute("UPDATE messages SET text = ? WHERE text = 'oversized'", ("word " * 900_000,))
        talk(scratch, said, sessions=1, count=2)
        assert "1 of the messages" in scratch.run("backfill", exit=1).stderr
        yield f"around a message that the server rejects: {server.assert_holds(said)}"


def timing(venv, sessions=100, count=34, repeats=3):
    senders = {"lored": lambda scratch, _: our_backfill(scratch), "their importer": their_backfill}
    runs = {name: [] for name in senders}
    for name in [*senders] * repeats:
        with world(venv) as (scratch, server):
            configure(scratch, server.url)
            said = talk(scratch, {}, sessions, count)
            before = clocks(server)
            senders[name](scratch, server)
            runs[name].append([now - then for now, then in zip(clocks(server), before, strict=True)])
            server.assert_holds(said)
    for name, figures in runs.items():
        wall, own, servers = map(statistics.median, zip(*figures, strict=True))
        each = ", ".join(f"{run[0]:.1f}" for run in figures)
        yield f"{name}: {wall:.1f} s ({each}); CPU {own:.1f} s, and {servers:.1f} s in the server"


def clocks(server):
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic(), children.ru_utime + children.ru_stime, server.cpu_seconds()


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    checks = {check.__name__: check for check in (takeover, faults, timing)}
    for name in sys.argv[2:] or checks:
        for line in checks[name](sys.argv[1]):
            print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
