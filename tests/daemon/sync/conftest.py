import pytest

from support.syncing import KILN, Machine, git


@pytest.fixture
def remote(scratch):
    git(scratch.root, "init", "--bare", "-b", "main", "remote.git")
    return scratch.root / "remote.git"


@pytest.fixture
def machine(scratch, remote):
    made = []

    def machine(name, **options):
        made.append(Machine(scratch.root / name, remote, **options))
        return made[-1]

    yield machine
    for each in made:
        each.workspace.journal.close()


@pytest.fixture
def pair(machine):
    one, two = machine(".lored"), machine("two")
    one.remember(KILN)
    one.sync()
    two.sync()
    return one, two
