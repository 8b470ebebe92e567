"""Homes that sync through a bare repository, with real git."""

import subprocess

from lored.daemon.home import Home
from lored.daemon.settings import load_settings
from lored.daemon.sync.syncer import sync
from lored.daemon.workspace import Workspace
from support.machines import files_in
from support.stores import active

KILN, GLAZES, FIRINGS = "The kiln is in Leeds", "Glazes are mixed by weight", "Firings are on Mondays"


def git(folder, *args, check=True):
    command = ["git", "-C", folder, "-c", "user.name=owner", "-c", "user.email=owner@example.org", *args]
    return subprocess.run(command, capture_output=True, text=True, check=check).stdout.strip()


class Machine:
    """A home that began alone, with no git identity."""

    def __init__(self, root, remote, branch="main"):
        home = Home(root)
        self.workspace = Workspace(home, load_settings(home))
        self.store = self.workspace.store
        self.folder, self.index = self.store.folder.path, self.store.folder.index
        self.folder.mkdir(parents=True)
        git(self.folder, "init", "--template=", "-b", branch)
        git(self.folder, "remote", "add", "origin", remote)

    def remember(self, text):
        return self.store.write(text, via="cli").memory.id

    def append(self, path, text):
        (self.folder / path).parent.mkdir(exist_ok=True)
        with (self.folder / path).open("a") as file:
            file.write(text)

    def sync(self):
        return sync(self.workspace)


def converged(*machines):
    for each in (*machines, *machines[:-1]):
        each.sync()
    assert all(files_in(each.folder) == files_in(machines[0].folder) for each in machines)
    assert not any(git(each.folder, "status", "--porcelain") for each in machines)
    return active(machines[0].store)
