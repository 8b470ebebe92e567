"""What a folder on disk is part of: its repository, the project's name, and who works there."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_ORIGIN_URL = re.compile(r'^[ \t]*\[remote "origin"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)', re.M | re.I)
_URL = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/:]*@)?([^/:]+):(?!//))([^?#]*)")
# Hosts whose SSH and HTTPS addresses differ by more than the scheme.
_SPELLINGS = re.compile(r"^(?:ssh|altssh|www)\.|(?<=dev\.azure\.com)/v3(?=/)|/_git(?=/)|/scm(?=/[^/]+/[^/]+$)")


class Checkout(NamedTuple):
    root: str
    project: str
    birthmark: str
    """Tells this repository from another one cloned to the same path later. Empty outside a repository."""


def locate(folder: str) -> Checkout:
    """The project of a folder: its origin remote, else its repository, else the folder itself."""
    path = os.path.realpath(folder)
    for parent in _upwards(path):
        if os.path.exists(f"{parent}/.git") and (git := _git_folder(Path(parent))):
            # People keep dotfiles in a repository at home; that must not make one project of everything.
            if _holds_home(parent, path):
                break
            root = str(git.parent if git.name == ".git" else git)
            url = _ORIGIN_URL.search(_read(git / "config"))
            return Checkout(_printable(root), _printable(remote_name(url[1], root) if url else root), _birthmark(git))
    return Checkout(_printable(path), _printable(path), "")


def remote_name(url: str, root: str) -> str:
    """One name for a remote's SSH and HTTPS addresses, without credentials."""
    url = url.strip()
    if found := _URL.match(url):
        name = f"{found[1] or found[2]}/{found[3].strip('/')}".lower().removesuffix(".git")
        return _SPELLINGS.sub("", name)
    return os.path.realpath(os.path.join(root, url.removeprefix("file://"))).removesuffix("/.git")


def git_identity(root: str) -> str | None:
    """`user.email`, else `user.name`. Git is asked because an include can set them from anywhere."""
    command = ["git", "-C", root, "config", "--null", "--get-regexp", r"^user\.(email|name)$"]
    try:
        output = subprocess.run(command, capture_output=True, timeout=5, stdin=subprocess.DEVNULL).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    entries = (entry.partition("\n") for entry in output.decode(errors="replace").split("\0"))
    values = {key: value for key, _, value in entries}
    return values.get("user.email") or values.get("user.name")


def _upwards(path: str) -> Iterator[str]:
    """A folder and its parents. This runs with every prompt, and pathlib would take five times as long."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _holds_home(repository: str, folder: str) -> bool:
    """Whether the way from `folder` up to `repository` meets the home folder."""
    home = os.path.realpath(os.path.expanduser("~"))
    return home in _upwards(folder) and len(repository) <= len(home)


def _git_folder(folder: Path) -> Path | None:
    """The git folder that all of a repository's worktrees share."""
    git = folder / ".git"
    if os.path.isfile(git):
        own = folder / _read(git).removeprefix("gitdir:").strip()
        return Path(os.path.realpath(own / _read(own / "commondir").strip()))
    return git if os.path.isdir(git) else None


def _birthmark(git: Path) -> str:
    # Git writes `description` once, when it makes the repository, and a move keeps its inode and time.
    try:
        status = (git / "description").stat()
    except OSError:
        return _printable(str(git))
    return f"{status.st_ino}:{status.st_mtime_ns}"


def _printable(name: str) -> str:
    """A project's name must survive as a Markdown heading."""
    if not name.isprintable() or "`" in name:
        name = "".join(char if char.isprintable() and char != "`" else "?" for char in name)
    return f"{name}/" if name.endswith(" ") else name


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    except OSError:
        return ""
