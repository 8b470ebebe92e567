"""One sync: commit, fetch, merge, push.

The store's lock is held only to read and replace files, never while git runs. The folder changes before the branch
does, so a sync that dies leaves at worst a merge to make again, which adds nothing twice.
"""

import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import TypeVar

from typing_extensions import TypedDict

from ...memory.errors import BadInput, LoredError, StoreBlocked
from ...memory.folder import EditedMeanwhile, encode_meta
from ...memory.lock import locked
from ...memory.merge import merge_copies
from ...memory.merge.copies import INDEX, META, TOMBSTONES, Files, document, edited_copy, saved_copy
from ..projects import project_named
from ..workspace import Workspace
from .git import GitError, Repository
from .pulled import undo_conflicted_pull
from .record import record_failure, record_success
from .remote import Remote
from .secrets import refuse_secrets
from .worktree import Worktree

T = TypeVar("T")

PUSH_ATTEMPTS = 8
EDITOR_ATTEMPTS = 10
UNLOCKED_ATTEMPTS = 2
LOCK_SECONDS = 10
_TAKE_IT_OUT = "take it out and sync again"


class SyncResult(TypedDict):
    remote: str | None
    committed: bool
    pulled: bool
    pushed: bool
    memories: int


def sync(workspace: Workspace) -> SyncResult:
    folder = workspace.store.folder.path
    if not (folder / ".git").exists():
        raise BadInput(
            f"{folder} is not a git repository of its own; run `git init` there, then `git remote add origin URL`"
        )
    if workspace.home.state.resolve().is_relative_to(folder.resolve()):
        raise BadInput(f"{folder} holds lored's state, which must not be shared; set memory.dir to a folder of its own")
    with locked(workspace.home.state / "sync.lock", LOCK_SECONDS):
        try:
            return _Sync(workspace).run()
        except (LoredError, OSError) as error:
            record_failure(workspace.home, str(error))
            raise


class _Sync:
    def __init__(self, workspace: Workspace) -> None:
        self._home, self._store = workspace.home, workspace.store
        self._git = Repository(self._store.folder.path)
        self._worktree = Worktree(self._store, self._git)
        # With a damaged .git, git would go on to a repository further up.
        if self._git.run("rev-parse", "--show-prefix").strip():
            raise LoredError(f"{self._git.path}/.git is not a git repository; remove it and run `git init` there")
        if not (branch := self._git.ask("symbolic-ref", "--quiet", "HEAD")):
            raise LoredError(f"{self._git.path} is on no branch; run `git rebase --abort` or `git switch BRANCH` there")
        self._branch, self._head = branch, self._git.commit_id("HEAD")
        self._checked: set[str | None] = set()
        """Commits whose files have been searched for secrets."""
        self._pulled = self._pushed = False

    def run(self) -> SyncResult:
        _patiently(lambda _: undo_conflicted_pull(self._git, self._worktree, self._head))
        committed = self._commit()
        if remote := Remote.of(self._git, self._branch):
            self._exchange(remote)
        self._update_index()
        name = str(remote) if remote else None
        files = self._worktree.committed(self._head)
        record_success(self._home, name, files)
        memories = len(list(document(INDEX, files.get(INDEX, b"")).entries()))
        return SyncResult(remote=name, committed=committed, pulled=self._pulled, pushed=self._pushed, memories=memories)

    def _commit(self) -> bool:
        last = self._worktree.committed(self._head)
        paths = self._worktree.listing(last)
        files = _patiently(lambda _: self._worktree.snapshot(paths))
        if files != last:
            refuse_secrets(files, [last], _TAKE_IT_OUT)
            self._advance([self._head] if self._head else [], "Update memories", files)
        return files != last

    def _exchange(self, remote: Remote) -> None:
        tip = remote.fetch()
        for _ in range(PUSH_ATTEMPTS):
            base = self._head and tip and self._git.ask("merge-base", self._head, tip)
            if tip and tip != base:
                self._merge(base, tip)
            if not self._head or self._head == tip:
                return
            self._refuse_secrets_in_history(self._head, tip, remote)
            try:
                remote.push(self._head)
            except GitError:
                # Only another machine's push is worth a new try.
                if tip == (tip := remote.fetch()):
                    raise
            else:
                self._pushed = True
                return
        raise LoredError(f"{remote} changed {PUSH_ATTEMPTS} times during this sync; nothing was lost, so sync again")

    def _merge(self, base_id: str | None, tip: str) -> None:
        store, worktree = self._store, self._worktree
        base, last, arrived = map(worktree.committed, (base_id, self._head, tip))
        old, newer = saved_copy(base), arrived
        if base_id and arrived.get(META) == base.get(META):
            # No lored wrote there since. The base may then hold edits too, and those must not count as made again.
            old = edited_copy(base, {}, self._edited_at(base_id), project_named)
            newer = arrived | {META: encode_meta(old.statements)}
        theirs = edited_copy(newer, base, self._edited_at(tip), project_named)
        paths = worktree.listing(last, arrived)
        if TOMBSTONES in arrived:
            with store.keeper.exclusive():
                store.tombstones.merge(arrived[TOMBSTONES].decode(errors="replace"))

        def merge(attempt: int) -> Files:
            nonlocal old, theirs
            # Writers are kept out only if they would otherwise never let us finish.
            with nullcontext() if attempt < UNLOCKED_ATTEMPTS else store.keeper.exclusive():
                ours = saved_copy(worktree.snapshot(paths))
                refuse_secrets(ours.files, [last, arrived], _TAKE_IT_OUT)
                store.tombstones.refresh()
                merged = merge_copies(old, ours, theirs, store.tombstones.cover_event, project_named)
                # If the folder has changed meanwhile, the next attempt has only that change to merge.
                old, theirs = ours, merged
                worktree.replace(ours.files, merged.files)
                return merged.files

        merged = _patiently(merge)
        self._pulled = True
        if self._head and self._head != base_id:
            self._advance([tip, self._head], "Merge memories", merged)
        elif merged != arrived:
            self._advance([tip], "Update memories", merged)
        else:
            self._git.run("update-ref", self._branch, tip, self._head or "")
            self._head = tip

    def _edited_at(self, commit: str) -> float:
        last_edit = self._git.ask("rev-list", "-1", "--timestamp", commit, "--", INDEX) or "0"
        return min(time.time(), float(last_edit.split()[0]))

    def _advance(self, parents: list[str], message: str, files: Files) -> None:
        last = self._worktree.committed(parents[0] if parents else None)
        changes = {path: files.get(path) for path in files.keys() | last.keys() if files.get(path) != last.get(path)}
        self._head = self._git.commit(self._branch, parents, message, changes)
        self._checked.add(self._head)
        self._update_index()

    def _update_index(self) -> None:
        """Only for the sake of `git status`, so an index that another program has locked can wait."""
        with suppress(GitError):
            self._git.run("read-tree", "--reset", self._head or "--empty")

    def _refuse_secrets_in_history(self, head: str, tip: str | None, remote: Remote) -> None:
        """A push also carries the commits that a person made by hand."""
        unpushed = self._git.run("rev-list", "--reverse", head, *([f"^{tip}"] if tip else [])).decode().split()
        for commit in (commit for commit in unpushed if commit not in self._checked):
            versions = (self._git.commit_id(f"{commit}^"), tip)
            undo = f"git reset --soft {commit[:10]}^" if versions[0] else "git update-ref -d HEAD"
            refuse_secrets(
                self._git.read(commit, self._git.tree(commit)),
                [self._git.read(each, self._git.tree(each)) for each in versions],
                f"that is in commit {commit[:10]}, which {remote} lacks; `{undo}` undoes it and keeps the files",
            )
            self._checked.add(commit)


def _patiently(step: Callable[[int], T]) -> T:
    for attempt in range(EDITOR_ATTEMPTS):
        with suppress(EditedMeanwhile):
            return step(attempt)
    raise StoreBlocked("the memory folder keeps changing; sync again when the other program is done")
