"""Which project a folder belongs to, with real git repositories."""

import shutil
import subprocess

import pytest

from lored.daemon.checkouts import locate, remote_name
from support.crashes import RULES, backfill


def git(folder, *args):
    subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True)


def repository(folder, remote=None):
    git(folder, "init")
    git(folder, "config", "user.email", "dev@example.com")
    git(folder, "config", "user.name", "dev")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/kiln.git",
        "https://example.com/acme/kiln/",
        "https://user:p@ss@example.com/acme/kiln.git",
        "ssh://git@example.com:2222/acme/kiln.git",
    ],
)
def test_every_address_of_a_remote_gives_one_name_without_credentials(url):
    assert remote_name(url, "/") == "example.com/acme/kiln"


def test_subfolders_and_worktrees_belong_to_their_repository(scratch):
    kiln = repository(scratch.project())
    git(kiln, "commit", "--allow-empty", "-m", "first")
    git(kiln, "worktree", "add", "../branch")
    folders = kiln, scratch.project("kiln/api"), scratch.project("branch/api")
    assert {locate(str(folder)).project for folder in folders} == {str(kiln)}


def test_two_folders_of_one_name_are_two_projects_even_under_a_dotfiles_repository(scratch):
    repository(scratch.root, "git@example.com:me/dotfiles.git")
    folders = [str(scratch.project(name)) for name in ("a/api", "b/api")]
    assert [locate(folder).project for folder in folders] == folders


def test_a_project_keeps_its_memories_and_history_as_it_gains_and_changes_a_remote(scratch, open_service):
    scratch.configure()
    scratch.say(RULES[0])
    backfill(scratch)
    kiln, service = scratch.project(), open_service()
    steps = {
        str(kiln): lambda: repository(kiln),
        "example.com/me/kiln": lambda: git(kiln, "remote", "add", "origin", "git@example.com:me/kiln.git"),
        "example.com/acme/kiln": lambda: git(kiln, "remote", "set-url", "origin", "https://example.com/acme/kiln"),
    }
    for name, step in steps.items():
        step()
        hits = service.memories.search("pnpm", str(kiln)) + service.history.search("pnpm", str(kiln))
        assert [hit["project"] for hit in hits] == [name, name]
        assert f"## {name}\n" in scratch.markdown()
    assert scratch.markdown().count("pnpm") == 1


def test_another_repository_at_the_same_path_inherits_nothing(scratch, open_service):
    scratch.configure()
    repository(scratch.project(), "git@example.com:acme/kiln.git")
    scratch.say(RULES[0])
    backfill(scratch)
    shutil.rmtree(scratch.project())
    repository(scratch.project(), "git@example.com:other/thing.git")
    assert open_service().memories.search("pnpm", str(scratch.project())) == []


def test_a_folder_that_is_gone_keeps_its_project_and_the_git_identity_is_the_peer(scratch):
    scratch.configure(ingest='user = "me"')
    repository(scratch.project(), "git@example.com:acme/kiln.git")
    scratch.say("one")
    scratch.say("no repository", session="s2", project="loom")
    backfill(scratch)
    scratch.say("two", project="kiln/api", session="s3")
    shutil.rmtree(scratch.project())
    backfill(scratch)
    one, plain, two = scratch.messages()
    assert (one["peer_id"], plain["peer_id"]) == ("dev@example.com", "me")
    assert one["project"] == two["project"] == "example.com/acme/kiln"
