"""A scratch home folder, and the installed programs running in it."""

import json
import os
import re
import subprocess
import sysconfig
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from support.logs import append, jsonl

PROGRAMS = Path(sysconfig.get_path("scripts"))
QUICK = "poll_interval_seconds = 0.1\ncommit.commit_idle_seconds = 0.1\n"


def wait_until(condition, seconds=20):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.03)
    return value


class Scratch:
    def __init__(self, root):
        self.root = Path(root)
        self.env = {"HOME": str(root), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "UTC"}
        self.lored = self.root / ".lored"
        self.config = self.lored / "config.toml"
        self.index = self.lored / "memory/MEMORY.md"
        self.log = self.root / "daemon.log"

    def configure(self, *harnesses, ingest="", each=QUICK, rest=""):
        """Enable the harnesses, by default Claude Code. The keywords are TOML for [ingest], each one, and the end."""
        tables = (f"[ingest.harnesses.{name}]\nenabled = true\n{each}\n" for name in harnesses or ["claude_code"])
        self.lored.mkdir(mode=0o700, exist_ok=True)
        staged = self.config.with_suffix(".new")
        staged.write_text(f"[ingest]\nenabled = true\n{ingest}\n{''.join(tables)}{rest}")
        staged.replace(self.config)

    def project(self, name="kiln"):
        (folder := self.root / "src" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def session_log(self, session="s1", project="kiln"):
        return self.root / ".claude/projects" / re.sub(r"\W", "-", project) / f"{session}.jsonl"

    def record(self, text, role="user", session="s1", project="kiln", at=None):
        """One line of a Claude Code log. `at` is seconds since the epoch."""
        message = {"role": role, "content": text}
        if role == "assistant":
            message |= {"model": "sonnet", "content": [{"type": "text", "text": text}]}
        when = datetime.fromtimestamp(at or time.time(), UTC).isoformat()
        head = {"type": role, "message": message, "uuid": str(uuid.uuid4()), "sessionId": session}
        return jsonl(head | {"timestamp": when, "cwd": str(self.project(project))})

    def say(self, text, role="user", session="s1", project="kiln", at=None):
        append(self.session_log(session, project), self.record(text, role, session, project, at))

    def run(self, *args, exit=0, stdin="", cwd=None, program="lored", env=None):
        """`exit` is the status it must end with; None takes any."""
        done = subprocess.run(
            [PROGRAMS / program, *map(str, args)],
            env=self.env | (env or {}),
            cwd=cwd or self.root,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=100,
        )
        assert exit in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def messages(self):
        return [json.loads(line) for line in self.run("export").stdout.split("\n") if line]

    def texts(self):
        return [message["text"] for message in self.messages()]

    def markdown(self):
        return self.index.read_text() if self.index.exists() else ""

    def files_holding(self, text):
        """lored's files, the daemon's log among them, that hold `text` in any letter case."""
        files = (path for path in [*self.lored.rglob("*"), self.log] if path.is_file())
        return [path for path in files if text.lower().encode() in path.read_bytes().lower()]

    def spawn(self, *args, **options):
        with self.log.open("ab") as log:
            options = {"env": self.env, "cwd": self.root, "stdout": log, "stderr": log} | options
            return subprocess.Popen([PROGRAMS / "lored", *map(str, args)], **options)

    @contextmanager
    def daemon(self, *args, **options):
        def starts():
            return self.log.read_text().count("event=started")

        self.log.touch()
        before, process = starts(), self.spawn(*args or ["run"], **options)
        try:
            wait_until(lambda: starts() > before or process.poll() is not None)
            assert process.poll() is None, self.log.read_text()
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()
