"""The branch on the other side, and the only two steps that use the network."""

from ...memory.errors import LoredError
from .git import Repository


class Remote:
    def __init__(self, repository: Repository, name: str, branch: str) -> None:
        self.name = name
        self._repository = repository
        self._local = branch.removeprefix("refs/heads/")
        upstream = repository.ask("config", f"branch.{self._local}.merge") or branch
        self._branch = upstream.removeprefix("refs/heads/")

    @classmethod
    def of(cls, repository: Repository, branch: str) -> "Remote | None":
        """The branch's own remote, else `origin`, else the only one."""
        names = repository.run("remote").decode(errors="replace").split()
        own = repository.ask("config", f"branch.{branch.removeprefix('refs/heads/')}.remote")
        if name := next((name for name in (own, "origin") if name in names), None):
            return cls(repository, name, branch)
        if len(names) > 1:
            raise LoredError(f"{repository.path} has several remotes; name the one to sync with `origin`")
        return cls(repository, names[0], branch) if names else None

    def __str__(self) -> str:
        return f"{self.name}/{self._branch}"

    def fetch(self) -> str | None:
        """The latest commit there, or None if the remote is empty."""
        tracking = f"refs/remotes/{self.name}/"
        options = "--quiet", "--prune", "--no-tags", "--no-recurse-submodules"
        self._repository.run("fetch", *options, "--", self.name, f"+refs/heads/*:{tracking}*")
        listing = self._repository.ask("for-each-ref", "--format=%(refname) %(objectname)", tracking) or ""
        tips = dict(line.removeprefix(tracking).split() for line in listing.split("\n") if line)
        tips.pop("HEAD", None)
        if tips and self._branch not in tips:
            # One machine's git begins on `main` and another's on `master`; they must still meet.
            if len(tips) > 1:
                raise LoredError(
                    f"{self.name} has several branches but no {self._branch}; "
                    f"choose one with `git branch --set-upstream-to {self.name}/BRANCH` in {self._repository.path}"
                )
            (self._branch,) = tips
        return tips.get(self._branch)

    def push(self, commit: str) -> None:
        options = "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"
        self._repository.run("push", *options, "--", self.name, f"{commit}:refs/heads/{self._branch}")
