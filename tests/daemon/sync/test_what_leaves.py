"""`lored sync` shares no secret, and nothing that is not the memory folder's own."""

import math
import shutil

import pytest

from lored.daemon.sync import sync_status
from lored.memory.errors import LoredError
from support.machines import rewrite
from support.syncing import GLAZES, KILN, converged, git

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

TOKEN = "ghp_" + "k3F9a2Qx7Lm0Zr8Tb5Wc1Yd4Ne6Hs2Ju9PvA"


def test_a_password_in_a_former_heading_does_not_leave_in_the_metadata(pair):
    one, _ = pair
    one.store.write(GLAZES, via="my-app", project="https://owner:s3cr3tpw@example.org/kiln")
    rewrite(one.index, "https://owner:s3cr3tpw@", "")
    with pytest.raises(LoredError, match="the project of memory"):
        one.sync()
    one.store.purge({("project", "https://owner:s3cr3tpw@example.org/kiln"): math.inf})
    assert one.sync()["memories"] == 2
    assert "s3cr3tpw" not in git(one.folder, "log", "-p")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", f"- [fact] The deploy token is {TOKEN}\n"),
        ("Lore/deploy.md", f"export GITHUB_TOKEN={TOKEN}\n"),
        ("Lore/deploy.md", f"<private>\n{TOKEN[4:14]}\n</private>\n"),
    ],
)
def test_a_typed_secret_is_named_by_line_and_never_reaches_git(pair, path, text):
    one, two = pair
    one.append(path, "Some prose.\n")
    clean = (one.folder / path).read_text()
    one.append(path, text)
    with pytest.raises(LoredError, match=f"{path} line {clean.count(chr(10)) + 1} holds") as refusal:
        one.sync()
    assert sync_status(one.workspace)["last_error"] == str(refusal.value)
    (one.folder / path).write_text(clean)
    assert converged(one, two) == [KILN]
    assert TOKEN[4:14] not in str(refusal.value) + git(one.folder, "log", "-p")
    assert git(one.folder, "fsck", "--unreachable") == ""
    assert sync_status(one.workspace)["last_error"] is None


def test_a_secret_committed_by_hand_is_not_pushed_and_the_remedy_works(pair, remote):
    one, two = pair
    one.append("notes.txt", f"{TOKEN}\n")
    git(one.folder, "add", ".")
    git(one.folder, "commit", "-m", "Notes")
    (one.folder / "notes.txt").write_text("It is in the vault.\n")
    two.remember(GLAZES)
    two.sync()
    with pytest.raises(LoredError, match=r"notes\.txt line 1") as refusal:
        one.sync()
    git(one.folder, *str(refusal.value).split("`")[1].split()[1:])
    assert converged(one, two) == [GLAZES, KILN]
    assert TOKEN not in git(remote, "log", "-p")


def test_temporary_damaged_ignored_and_linked_files_are_not_committed(scratch, pair, remote):
    one, _ = pair
    for name in (
        ".meta.json.damaged-1",
        ".MEMORY.md.swp",
        "MEMORY.md~",
        "Lore/.a.md.0a1b.tmp",
        "own.md",
        'Lore/é "x".md',
    ):
        one.append(name, "text\n")
    one.append(".gitignore", "own.md\n.meta.json\n")
    (scratch.root / "outside.md").write_text("text\n")
    (one.folder / "link.md").symlink_to(scratch.root / "outside.md")
    one.sync()
    committed = git(remote, "ls-tree", "-rz", "--name-only", "main").split("\0")[:-1]
    assert committed == [".gitignore", ".meta.json", 'Lore/é "x".md', "MEMORY.md"]


def test_nothing_is_written_through_a_link(scratch, pair):
    one, two = pair
    (outside := scratch.root / "outside").mkdir()
    (two.folder / "Lore").symlink_to(outside)
    one.append("Lore/a.md", "text\n")
    one.sync()
    with pytest.raises(LoredError, match="link"):
        two.sync()
    assert not any(outside.iterdir())


def test_a_repository_that_encrypts_through_a_filter_is_refused(pair):
    one, _ = pair
    one.append(".gitattributes", "*.md filter=git-crypt\n")
    with pytest.raises(LoredError, match="filter git-crypt"):
        one.sync()
