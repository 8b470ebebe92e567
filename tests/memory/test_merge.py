"""The merge of two copies of a memory folder, with a dictionary of files in place of a git remote."""

import os
import time

import pytest

from lored.memory.merge import merge_copies
from lored.memory.merge.copies import TOMBSTONES, edited_copy, saved_copy
from lored.memory.store import Store
from support.machines import Story, captured_now, files_in, rewrite, ticking_clock
from support.stores import active


class Hub:
    def __init__(self, root):
        self.root, self.files, self.bases = root, {}, {}

    def store(self, name):
        return Store(self.root / name / "memory", self.root / name / "state")

    def pull(self, store):
        store.memories()
        if TOMBSTONES in self.files:
            store.tombstones.merge(self.files[TOMBSTONES].decode())
        base, ours = self.bases.get(store, {}), files_in(store.folder.path)
        theirs = edited_copy(self.files, base, time.time())
        merged = merge_copies(saved_copy(base), saved_copy(ours), theirs, store.tombstones.cover_event).files
        for path in ours.keys() - merged.keys():
            (store.folder.path / path).unlink()
        for path, data in merged.items() - ours.items():
            (store.folder.path / path).parent.mkdir(parents=True, exist_ok=True)
            (store.folder.path / path).write_bytes(data)
        return merged

    def sync(self, *stores):
        for store in stores:
            self.files = self.bases[store] = self.pull(store)


def words_of(files):
    return {path: set(data.split()) for path, data in files.items()}


@pytest.fixture
def hub(scratch, monkeypatch):
    ticking_clock(monkeypatch)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return Hub(scratch.root)


@pytest.fixture
def pair(hub):
    """Two stores that share one memory, and its id."""
    one, two = hub.store("one"), hub.store("two")
    id = one.write("The kiln is in Leeds", via="cli").memory.id
    hub.sync(one, two)
    return one, two, id


@pytest.mark.parametrize("seed", range(40))
def test_machines_that_change_apart_converge_without_loss_or_return(hub, seed):
    def sync(store):
        # A sync that dies before it records its merge makes that merge again.
        if story.random.random() < 0.2:
            assert words_of(hub.pull(store)) == words_of(hub.pull(store))
        hub.sync(store)

    story = Story(seed, [hub.store(str(number)) for number in range(2 + seed % 2)], sync)
    story.play(40)
    story.check()


def test_the_later_of_two_edits_keeps_the_id_and_the_other_is_archived(hub, pair):
    one, two, id = pair
    rewrite(two.folder.index, "Leeds", "York")
    two.memories()
    rewrite(one.folder.index, "Leeds", "Hull")
    hub.sync(one, two, one)
    assert active(one) == [one.get(id).text] == ["The kiln is in Hull"]
    assert [each.text for each in one.earlier_versions(one.get(id))] == ["The kiln is in York", "The kiln is in Leeds"]
    assert "York" in one.folder.archive.read_text()


def test_forgetting_a_line_also_forgets_its_earlier_edit_elsewhere(hub, pair):
    one, two, id = pair
    one.edit(id, "Firings are on Mondays", via="cli")
    two.forget(id, via="cli")
    hub.sync(one, two, one)
    assert active(one) == active(two) == []


def test_a_memory_forgotten_on_one_machine_is_not_revived_by_a_backfill_on_another(hub):
    one, two, capture = hub.store("one"), hub.store("two"), captured_now("Glazes are mixed by weight", "s1")
    (memory,) = one.capture([capture])
    one.forget(memory.id, via="cli")
    two.capture([capture])
    hub.sync(one, two, one)
    assert active(one) == active(two) == []


def test_what_reprocessing_dropped_stays_dropped_unless_someone_adopted_it(hub):
    one, two = hub.store("one"), hub.store("two")
    captures = [captured_now("Glazes are mixed by weight", "s1"), captured_now("Firings are on Mondays", "s1")]
    one.capture(captures)
    hub.sync(one, two)
    one.recapture([], {capture.event.source.key for capture in captures})
    two.adopt(next(each.id for each in two.memories() if "Mondays" in each.text), via="cli")
    hub.sync(two, one, two)
    assert [each.text for each in one.memories()] == active(two) == ["Firings are on Mondays"]


def test_a_purge_reaches_what_only_the_other_machine_had_and_its_details(hub, pair):
    one, two, _ = pair
    two.write("Glazes are mixed by weight", via="mcp:bot", by_agent=True, details="Tenmoku takes iron.")
    one.purge({("via", "mcp"): time.time()})
    hub.sync(two, one, two)
    assert active(two) == ["The kiln is in Leeds"]
    assert not any(b"Glazes" in data or b"Tenmoku" in data for data in files_in(two.folder.path).values())


def test_forgetting_follows_a_project_that_was_renamed_elsewhere(hub):
    one, two = hub.store("one"), hub.store("two")
    id = one.write("Firings are on Mondays", via="cli", project="/src/kiln").memory.id
    hub.sync(one, two)
    one.rename_project("/src/kiln", "example.org/kiln", keep_old=False)
    two.forget(id, via="cli")
    hub.sync(one, two)
    assert [(each.id, each.project, each.reason) for each in two.memories()] == [(id, "example.org/kiln", "forgotten")]


def test_injections_on_both_machines_add_up(hub, pair):
    one, two, id = pair

    def inject(store, times):
        def count(ledger):
            ledger.statements[id].injected += times
            ledger.touch(ledger.statements[id])

        store.keeper.change(count)

    for times in (2, 3):
        inject(one, times)
        inject(two, 10 * times)
        hub.sync(one, two, one)
    assert one.get(id).statements[0].injected == 55


def test_two_unrelated_lines_that_were_given_one_id_both_stay(hub):
    one, two = hub.store("one"), hub.store("two")
    for store, text in ((one, "Firings are on Mondays"), (two, "Glazes are mixed by weight")):
        store.folder.path.mkdir(parents=True)
        store.folder.index.write_text(f"- [fact] {text} <!-- mine -->\n")
    hub.sync(one, two, one)
    assert active(one) == ["Firings are on Mondays", "Glazes are mixed by weight"]


def test_plain_bullets_keep_their_bytes_and_their_project(hub, pair):
    one, two, _ = pair
    with one.folder.index.open("a") as file:
        file.write("## example.org/loom\n* Warps are wound wet\n")
    with two.folder.index.open("a") as file:
        file.write("* Firings are on Mondays\n")
    hub.sync(one, two, one)
    scopes = {memory.text: memory.project for memory in one.memories()}
    assert (scopes["Warps are wound wet"], scopes["Firings are on Mondays"]) == ("example.org/loom", None)
    assert "\n* Warps are wound wet\n" in one.folder.index.read_text()


def test_a_heading_that_names_a_folder_on_one_machine_keeps_its_project_on_the_other(hub):
    one = Store(hub.root / "one/memory", hub.root / "one/state", lambda name: name.replace("~/src", "example.org"))
    two = hub.store("two")
    one.folder.path.mkdir(parents=True)
    one.folder.index.write_text("## ~/src/kiln\n- [fact] Firings are on Mondays\n")
    one.memories()
    hub.files = files_in(one.folder.path)
    hub.sync(two)
    assert [(each.project, each.standing) for each in two.memories()] == [("example.org/kiln", "active")]


@pytest.mark.parametrize("damage", [{"MEMORY.md": b""}, {"MEMORY.md": b"\n"}, {".meta.json": b"{"}, None])
def test_a_copy_that_lost_a_file_deletes_nothing(hub, pair, damage):
    one, _, id = pair
    before = one.get(id)
    hub.files = hub.files | damage if damage else {}
    hub.sync(one)
    assert one.get(id) == before
    assert "Leeds" in one.folder.index.read_text()


def test_a_change_outlives_a_deletion_and_both_versions_of_a_binary_file_stay(hub, pair):
    one, two, _ = pair
    for name in ("changed.md", "deleted.md"):
        (one.folder.path / name).write_text("old\n")
    hub.sync(one, two)
    for name in ("changed.md", "deleted.md"):
        (one.folder.path / name).unlink()
    (two.folder.path / "changed.md").write_text("new\n")
    (one.folder.path / "plan.png").write_bytes(b"\0one")
    (two.folder.path / "plan.png").write_bytes(b"\0two")
    hub.sync(one, two, one)
    files = files_in(one.folder.path)
    assert files["changed.md"] == b"new\n"
    assert "deleted.md" not in files
    assert {data for path, data in files.items() if path.endswith(".png")} == {b"\0one", b"\0two"}
