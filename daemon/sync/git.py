"""The git repository of a memory folder. Git stores and carries the files; it never merges or writes them."""

import os
import re
import signal
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from ...memory.errors import LoredError
from ...memory.merge.copies import Files
from ...memory.privacy import redact

TIMEOUT_SECONDS = 120

_SETTINGS = ("credential.interactive=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=30")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "LC_ALL": "C"}
# A git hook that runs `lored sync` has these set for another repository.
_ELSEWHERE = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+|NAMESPACE|PREFIX)")
_URL_SECRETS = re.compile(r"(?<=://)(?:\S*@)?([^\s?#'@]*)(?:[?#][^\s']*)?|(?<!\S)[^\s/]*@")
_FILE_MODES = (b"100644", b"100755")


class GitError(LoredError):
    """A git command failed."""


class Blob(NamedTuple):
    mode: bytes
    id: str


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._contents: dict[str, bytes] = {}
        self._trees: dict[str | None, dict[str, Blob]] = {None: {}}

    def run(self, *args: str, input: bytes = b"") -> bytes:
        command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *args]
        env = {name: value for name, value in os.environ.items() if not _ELSEWHERE.fullmatch(name)} | _NO_PROMPTS
        pipe = subprocess.PIPE
        # In a session of its own, ssh has no terminal to ask on, and git leaves no lock file if we are killed.
        with subprocess.Popen(
            command, cwd=self.path, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        ) as git:
            try:
                output, errors = git.communicate(input, TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise LoredError(f"git {args[0]} did not finish in {TIMEOUT_SECONDS} s; nothing was lost") from None
            finally:
                if git.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(git.pid, signal.SIGTERM)
        if git.returncode:
            raise GitError(f"git {args[0]} failed: {_cause(errors)}")
        return output

    def ask(self, *args: str) -> str | None:
        """The answer of a command that fails when there is none."""
        try:
            return os.fsdecode(self.run(*args)).strip() or None
        except GitError:
            return None

    def paths(self, *args: str, input: bytes = b"") -> list[str]:
        return os.fsdecode(self.run(*args, input=input)).split("\0")[:-1]

    def commit_id(self, name: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def tree(self, commit: str | None) -> dict[str, Blob]:
        """The plain files of a commit. Links and submodules are left out."""
        if commit and commit not in self._trees:
            rows = (row.split(b"\t", 1) for row in self.run("ls-tree", "-rz", commit).split(b"\0")[:-1])
            self._trees[commit] = {
                os.fsdecode(path): Blob(about[:6], about.split()[2].decode())
                for about, path in rows
                if about[:6] in _FILE_MODES
            }
        return self._trees[commit]

    def read(self, commit: str | None, paths: Iterable[str]) -> Files:
        ids = {path: self.tree(commit)[path].id for path in paths}
        if unread := set(ids.values()) - self._contents.keys():
            output = BytesIO(self.run("cat-file", "--batch", input="".join(f"{id}\n" for id in unread).encode()))
            for header in output:
                id, kind, *size = header.decode().split()
                if kind != "blob":
                    raise GitError(f"the repository lacks the object {id}; clone it again")
                self._contents[id] = output.read(int(size[0]) + 1)[:-1]
        return {path: self._contents[id] for path, id in ids.items()}

    def commit(self, branch: str, parents: Sequence[str], message: str, changes: dict[str, bytes | None]) -> str:
        """Commit exactly these changes to the first parent, whatever the folder holds by now. None deletes."""
        tree = self.tree(parents[0] if parents else None)
        identity = self.ask("var", "GIT_COMMITTER_IDENT")
        stream = [
            b"commit %b\nmark :1\n" % os.fsencode(branch),
            b"committer %b> now\n" % os.fsencode(identity.rpartition(">")[0] if identity else "lored <lored@localhost"),
            _data(message.encode()),
            *(b"%b %b\n" % (b"merge" if place else b"from", id.encode()) for place, id in enumerate(parents)),
        ]
        for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
            name, mode = _quoted(path), tree[path].mode if path in tree else _FILE_MODES[0]
            stream.append(b"D %b\n" % name if data is None else b"M %b inline %b\n%b" % (mode, name, _data(data)))
        options = "--quiet", "--done", "--date-format=now"
        return self.run("fast-import", *options, input=b"".join([*stream, b"\nget-mark :1\ndone\n"])).decode().strip()


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))


def _cause(errors: bytes) -> str:
    """What git said, on one line, without the credentials that a URL may hold."""
    lines = [line.strip() for line in errors.decode(errors="replace")[:4000].splitlines()]
    said = " ".join([line.removeprefix("fatal: ") for line in lines if line and not line.startswith("hint:")][:3])
    return redact(_URL_SECRETS.sub(r"\1", said))
