"""The Markdown is the truth, and nothing that a person wrote is ever lost."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory import Store, folder
from lored.memory.errors import StoreBlocked
from support.stores import NODE_20, NODE_22, active, archived, captured, fresh_store

TABS, HERON, PORT = "Indent Makefiles with tabs", "The staging cluster is called heron", "The API listens on port 8080"


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "memory", tmp_path / "state")
    store.capture([captured(TABS, at=1), captured(PORT, at=2, project="kiln")])
    return store


def edit(store, old, new):
    text = store.folder.index.read_bytes().decode()
    assert old in text
    store.folder.index.write_bytes(text.replace(old, new).encode())


def line_of(store, text):
    return next(line for line in store.folder.index.read_text().splitlines(keepends=True) if text in line)


def named(store, text):
    return next(memory for memory in store.memories() if memory.text == text and memory.reason != "moved")


def test_a_new_line_gets_an_id_and_the_scope_of_its_heading(store):
    edit(store, "## kiln\n", f"## kiln\n- [lesson] {HERON}\n")
    memory = named(store, HERON)
    assert (memory.kind, memory.project, memory.via) == ("lesson", "kiln", "hand")
    assert line_of(store, HERON) == f"- [lesson] {HERON} <!-- {memory.id} -->\n"


def test_a_reworded_line_keeps_its_id_and_sources_and_the_old_words_do_not_return(store):
    before = named(store, PORT)
    edit(store, "8080", "9090")
    store.capture([captured(PORT, at=2, project="kiln")])
    after = store.get(before.id)
    assert (after.text, after.sources) == (PORT.replace("8080", "9090"), before.sources)
    assert archived(store) == [PORT]


def test_a_line_moved_to_another_heading_changes_scope(store):
    before, line = named(store, PORT), line_of(store, PORT)
    edit(store, line, "")
    edit(store, "## Global\n", f"## Global\n{line}")
    assert store.get(before.id).project is None
    store.capture([captured(PORT, at=2, project="kiln")])
    assert active(store) == [TABS, PORT]


def test_a_deleted_line_is_archived_stays_gone_and_is_restored_if_it_returns(store):
    before = store.folder.index.read_bytes()
    edit(store, line_of(store, TABS), "")
    store.capture([captured(TABS, at=1)])
    assert (active(store), archived(store)) == ([PORT], [TABS])
    assert TABS in store.folder.archive.read_text()
    store.folder.index.write_bytes(before)
    assert (active(store), archived(store)) == ([TABS, PORT], [])


def test_a_typed_line_replaces_an_outdated_one(store):
    store.write(NODE_20, via="cli")
    edit(store, "## Global\n", f"## Global\n- [fact] {NODE_22}\n")
    assert archived(store) == [NODE_20]


def test_other_text_survives_byte_for_byte(store):
    notes = "Prose.  \n\n### A heading\n```\n- [fact] only an example\n```\n- [ ] a task\n    - a note\n<!-- x -->\n"
    edit(store, "## kiln\n", f"## kiln\n{notes}")
    store.write(HERON, via="cli", project="kiln")
    store.forget(named(store, PORT).id, via="cli")
    assert notes in store.folder.index.read_text()
    assert active(store) == [TABS, HERON]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("- [", "* ["),
        lambda text: text.replace("[fact]", "[Fact]").replace("Global", "GLOBAL"),
        lambda text: text.replace("[fact]", "[事实]").replace("Global", "全局"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.rstrip(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(store, saved):
    before = {(memory.id, memory.text, memory.kind, memory.project) for memory in store.memories()}
    text = saved(store.folder.index.read_text())
    store.folder.index.write_bytes(text.encode())
    assert {(memory.id, memory.text, memory.kind, memory.project) for memory in store.memories()} == before
    store.write(HERON, via="cli", project="kiln")
    lines = store.folder.index.read_bytes().decode().splitlines(keepends=True)
    assert "".join(line for line in lines if HERON not in line).rstrip() == text.rstrip()
    assert len({line.endswith("\r\n") for line in lines}) == 1


def test_an_index_with_details_and_any_tags_but_no_ids_is_taken_in(tmp_path):
    (tmp_path / "Lore").mkdir()
    (tmp_path / "MEMORY.md").write_text(
        "# MEMORY.md（索引）\n- [项目] 搬家：首选城东 → Lore/项目.md\n- [身份] 我是后端工程师\n"
    )
    (tmp_path / "Lore/项目.md").write_text("- 预算有限\n")
    (tmp_path / ".meta.json").write_text('{"entries": {"a": {"injected": 3}}}')
    store = Store(tmp_path, tmp_path / "state")
    assert {(m.kind, m.text, m.project, store.details(m)) for m in store.memories()} == {
        ("项目", "搬家：首选城东", None, "- 预算有限\n"),
        ("identity", "我是后端工程师", None, ""),
    }
    assert [file.read_text() for file in store.folder.set_aside()] == ['{"entries": {"a": {"injected": 3}}}']


@pytest.mark.parametrize("damage", [None, b"", b'{"version":1,"statements":[{"id"', b"\0\xff"])
def test_lost_metadata_loses_no_memory_no_scope_and_no_forgetting(store, damage):
    store.forget(named(store, TABS).id, via="cli")
    before = {(memory.id, memory.text, memory.project, memory.standing) for memory in store.memories()}
    store.folder.meta.unlink()
    if damage is not None:
        store.folder.meta.write_bytes(damage)
    store.capture([captured(TABS, at=1)])
    assert {(memory.id, memory.text, memory.project, memory.standing) for memory in store.memories()} == before
    assert [file.read_bytes() for file in store.folder.set_aside()] == ([] if damage is None else [damage])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "missing or empty"),
        (b"\n", "missing or empty"),
        (b"<<<<<<< HEAD\n- [fact] a\n=======\n- [fact] b\n>>>>>>> theirs\n", "conflict markers"),
        ("- [fact] 中文".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_in_trouble_deletes_nothing_and_writes_wait(store, content, cause):
    good = store.folder.index.read_bytes()
    store.folder.index.unlink()
    if content is not None:
        store.folder.index.write_bytes(content)
    with pytest.raises(StoreBlocked, match=cause):
        store.write(HERON, via="cli")
    assert active(store) == [TABS, PORT]
    assert cause in store.keeper.problem
    store.folder.index.write_bytes(good)
    store.write(HERON, via="cli")
    assert (active(store), store.keeper.problem) == ([TABS, PORT, HERON], None)


def test_a_vanished_file_can_be_written_again(store):
    good = store.folder.index.read_bytes()
    store.folder.index.unlink()
    store.keeper.rewrite_index()
    assert store.folder.index.read_bytes() == good


@pytest.mark.parametrize("moment", ["write_synced", "sync_folder"])
@pytest.mark.parametrize("by_rename", [False, True])
def test_an_editor_that_saves_during_our_write_loses_nothing(store, monkeypatch, moment, by_rename):
    """It saves what it loaded, plus a line: once before our rename, and once just after it."""
    index, step = store.folder.index, getattr(folder, moment)
    saved = index.read_bytes() + f"- [fact] {HERON}\n".encode()
    with index.open("r+b", buffering=0) as opened_earlier:

        def save_then_go_on(*args):
            monkeypatch.setattr(folder, moment, step)
            if by_rename:
                index.with_name("swap").write_bytes(saved)
                os.replace(index.with_name("swap"), index)
            else:
                opened_earlier.write(saved)
            step(*args)

        monkeypatch.setattr(folder, moment, save_then_go_on)
        store.write(NODE_20, via="cli")
    assert {HERON, TABS, PORT} <= set(active(store))
    # A stale copy saved after our write deletes our line, which is then in the archive.
    assert NODE_20 in (archived(store) if by_rename and moment == "sync_folder" else active(store))


def test_a_secret_typed_into_the_file_stays_there_and_goes_nowhere_else(store):
    edit(store, "## kiln\n", "## kiln\n- [fact] the database password is Vq7-lantern-48xk\n")
    store.write(HERON, via="cli")
    assert "the database password is <redacted>" in active(store)
    assert [file.name for file in store.folder.path.iterdir() if b"lantern" in file.read_bytes()] == ["MEMORY.md"]


PIECES = [
    "\n",
    "\n",
    "\r\n",
    "- ",
    "\n- [fact] ",
    "\n## ",
    "\n# ",
    "```",
    "<!--",
    "-->",
    " <!-- abcd -->",
    "→ Lore/a.md",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, "one", "two ", "中", "[", "]", "\t", "\\", "\0", "\u2028"]), max_size=25))
def test_any_file_settles_at_once_and_takes_a_write(pieces):
    with fresh_store() as store:
        store.folder.path.mkdir()
        store.folder.index.write_bytes("".join(pieces).encode())
        before = active(store)
        store.write(HERON, via="cli", project="kiln")
        files = {file: file.read_bytes() for file in store.folder.path.iterdir()}
        reopened = Store(store.folder.path, store.folder.path.parent / "other")
        assert active(reopened) == sorted([*before, HERON])
        assert {file: file.read_bytes() for file in store.folder.path.iterdir()} == files
