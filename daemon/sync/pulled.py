"""Takes over from a `git pull` that stopped at a conflict, so that sync can make that merge by its own rules."""

from ...memory.merge.copies import ARCHIVE, INDEX, META, Files, has_markers, without_markers
from ...memory.merge.text import merge_text
from .git import Repository
from .worktree import Worktree


def undo_conflicted_pull(repository: Repository, worktree: Worktree, head: str | None) -> None:
    """Unlike `git merge --abort`, this keeps the lines that were written since the pull."""
    if not (head and (pulled := repository.commit_id("MERGE_HEAD"))):
        return
    ours, theirs, base = map(worktree.committed, (head, pulled, repository.ask("merge-base", head, pulled)))
    now = worktree.read({*ours, *theirs})
    conflicted = {path for path, data in now.items() if data != ours.get(path) and has_markers(data)}
    if conflicted & {INDEX, META}:
        # The store has refused every write since, and its three files must go back together.
        conflicted |= {path for path in (INDEX, ARCHIVE, META) if path in now and theirs.get(path) != base.get(path)}
    rewound = {path: _rewind(path, now[path], ours, [theirs, base]) for path in conflicted}
    worktree.replace(now, now | rewound)
    repository.run("merge", "--quit")


def _rewind(path: str, now: bytes, ours: Files, others: list[Files]) -> bytes:
    """Our committed version, and the lines of `now` that no commit has."""
    if path == META:
        return ours.get(META, b"")
    committed = {line for files in (ours, *others) for line in files.get(path, b"").splitlines()}
    now = without_markers(now)
    as_pulled = b"".join(line for line in now.splitlines(keepends=True) if line.rstrip(b"\r\n") in committed)
    return merge_text(as_pulled, ours.get(path, b""), now)
