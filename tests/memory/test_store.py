"""The store's rules, through its public methods."""

import json
import multiprocessing
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory import LoredError, Recall, Store
from lored.memory.ageing import DAY, usage
from lored.memory.errors import BadInput
from support.stores import NODE_20, NODE_22, NODE_24, active, archived, captured, fresh_store

TABS = "Indent Makefiles with tabs"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "memory", tmp_path / "state")


def test_a_write_is_one_line_under_its_scope(store):
    rule = store.write(TABS, via="cli", kind="偏好").memory
    fact = store.write("The API listens on port 8080", via="cli", project="example.com/acme/kiln").memory
    assert store.folder.index.read_text().split("\n")[2:] == [
        "## Global",
        f"- [preference] {TABS} <!-- {rule.id} -->",
        "",
        "## example.com/acme/kiln",
        f"- [fact] The API listens on port 8080 <!-- {fact.id} -->",
        "",
        "",
    ]


def test_a_write_is_added_a_duplicate_or_a_replacement(store):
    actions = [store.write(text, via="cli").action for text in (NODE_20, f"{NODE_20.upper()}.", NODE_22)]
    assert actions == ["added", "duplicate", "replaced"]
    assert (active(store), archived(store)) == ([NODE_22], [NODE_20])
    assert NODE_20 in store.folder.archive.read_text()
    assert NODE_20 not in store.folder.index.read_text()


def test_projects_do_not_replace_each_other(store):
    store.write(NODE_20, via="cli", project="a")
    assert store.write(NODE_22, via="cli", project="b").action == "added"
    assert store.write(NODE_24, via="cli").action == "added"


def test_the_statement_last_said_wins_whatever_the_order_of_import(store):
    store.capture([captured(NODE_22, at=200)])
    store.capture([captured(NODE_20, at=100)])
    assert active(store) == [NODE_22]
    store.capture([captured(NODE_20, at=300)])
    assert active(store) == [NODE_20]


def test_saying_it_in_another_message_counts_as_adoption_but_a_replay_does_not(store):
    for at in (1, 1, 2, 2):
        store.capture([captured(TABS, at=at)])
    [memory] = store.memories()
    assert (memory.adopted, len(memory.sources), memory.created, memory.said) == (1, 2, 1, 2)


def test_a_candidate_stays_out_of_the_file_until_another_session_repeats_it(store):
    store.capture([captured(TABS, at=1, act="likely"), captured(TABS, at=2, act="likely")])
    assert active(store) == []
    assert TABS not in store.folder.read_text(store.folder.index)
    store.capture([captured(TABS, at=3, act="likely", session="other")])
    assert active(store) == [TABS]


def test_a_candidate_replaces_a_memory_only_once_adopted(store):
    store.capture([captured(NODE_20, at=1), captured(NODE_22, at=2, act="hinted")])
    [(older, newer)] = store.conflicts()
    assert (older.standing, newer.standing) == ("active", "candidate")
    assert store.adopt(newer.id, via="cli").action == "replaced"
    assert active(store) == [NODE_22]


def test_an_agent_cannot_overwrite_the_owners_rule(store):
    rule = store.write(NODE_20, via="cli").memory
    outcome = store.write(NODE_22, via="mcp:agent", by_agent=True)
    assert (outcome.action, active(store)) == ("held", [NODE_20])
    with pytest.raises(LoredError, match="only they can accept"):
        store.adopt(outcome.memory.id, via="mcp:agent", by_agent=True)
    store.settle(outcome.memory.id, rule.id, both=False, via="cli")
    assert active(store) == [NODE_22]


def test_an_agent_may_correct_an_agent(store):
    store.write(NODE_20, via="mcp:one", by_agent=True)
    assert store.write(NODE_22, via="mcp:two", by_agent=True).action == "replaced"


def test_settling_with_both_keeps_both_for_good(store):
    rule = store.write(NODE_20, via="cli").memory
    held = store.write(NODE_22, via="mcp:agent", by_agent=True).memory
    store.settle(held.id, rule.id, both=True, via="cli")
    assert (active(store), store.conflicts()) == ([NODE_20, NODE_22], [])


def test_what_was_forgotten_does_not_return_with_older_imports_but_does_when_said_again(store):
    store.capture([captured(TABS, at=100)])
    store.forget(store.memories()[0].id, via="cli")
    store.capture([captured(TABS, at=100), captured(TABS, at=200, session="other")])
    assert active(store) == []
    store.write(TABS, via="cli")
    assert active(store) == [TABS]


def test_forgetting_a_replacement_does_not_revive_the_outdated_fact(store):
    store.write(NODE_20, via="cli")
    store.forget(store.write(NODE_22, via="cli").memory.id, via="cli")
    assert active(store) == []


def test_restoring_a_replaced_memory_archives_its_replacement(store):
    old = store.write(NODE_20, via="cli").memory
    store.write(NODE_22, via="cli")
    assert store.restore(old.id, via="cli").action == "replaced"
    assert (active(store), archived(store)) == ([NODE_20], [NODE_22])


def test_an_edit_keeps_the_id_and_the_earlier_version(store):
    first = store.write(TABS, via="cli").memory
    edited = store.edit(first.id, "Indent shell scripts with two spaces", via="ui")
    assert edited.id == first.id
    assert [memory.text for memory in store.earlier_versions(edited)] == [TABS]


def test_a_purge_brings_back_what_it_replaced_and_keeps_what_has_another_source(store):
    store.capture([captured(NODE_20, at=1), captured(TABS, at=2)])
    poisoned = [captured(NODE_22, at=3, session="bad"), captured(TABS, at=4, session="bad")]
    store.capture(poisoned)
    store.purge({("session", "bad"): time.time()})
    store.capture(poisoned)
    assert active(store) == [TABS, NODE_20]
    assert not any(NODE_22.encode() in file.read_bytes() for file in store.folder.path.iterdir())


@pytest.mark.parametrize(
    ("kind", "adopted", "days", "state"),
    [
        ("fact", False, 89, "active"),
        ("fact", False, 91, "dormant"),
        ("fact", True, 119, "active"),
        ("fact", True, 121, "dormant"),
        ("fact", True, 181, "due"),
        ("identity", False, 9999, "active"),
    ],
)
def test_ageing_counts_from_import(store, kind, adopted, days, state):
    store.capture([captured(TABS, at=1, kind=kind)])
    if adopted:
        store.adopt(store.memories()[0].id, via="cli")
    assert usage(store.memories()[0], store.activity.tally(), time.time() + days * DAY).state == state


def test_only_prune_archives_and_an_injection_keeps_a_memory_alive(store, monkeypatch):
    unused, used = (store.write(text, via="cli").memory for text in (TABS, NODE_20))
    later = time.time() + 200 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    store.activity.note("injected", [used.id])
    assert len(active(store)) == 2
    assert [memory.id for memory in store.prune(via="cli")] == [unused.id]
    store.restore(unused.id, via="cli")
    assert store.prune(via="cli") == []


def test_counters_reach_the_shared_folder_once_a_day(store, monkeypatch):
    memory = store.write(TABS, via="cli").memory
    before = store.folder.meta.read_bytes()
    store.activity.note("injected", [memory.id, memory.id])
    store.fold_activity()
    assert store.folder.meta.read_bytes() == before
    later = time.time() + DAY + 1
    monkeypatch.setattr(time, "time", lambda: later)
    store.fold_activity()
    assert json.loads(store.folder.meta.read_text())["statements"][0]["injected"] == 2
    assert usage(store.get(memory.id), store.activity.tally(), later).injected == 2


def test_details_go_to_a_file_under_lore(store):
    memory = store.write(TABS, via="cli", details="make rejects spaces.").memory
    assert store.details(memory) == "make rejects spaces.\n"
    assert f"→ Lore/{memory.id}.md" in store.folder.index.read_text()


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (" \n", BadInput, "no text"),
        ("word " * 1000, BadInput, "limit is 2,000"),
        ("the database password is Vq7-lantern-48xk", LoredError, "say where the secret is kept"),
    ],
)
def test_a_bad_write_is_refused_with_its_cause(store, text, error, message):
    with pytest.raises(error, match=message):
        store.write(text, via="cli")
    assert not store.folder.path.exists()


@given(st.lists(st.sampled_from([*"ab[]-#`\\\n\r\u2028\x85→中", " ", "<!--", "-->", " Lore/x.md", "abcd", "<<<<<<< "])))
def test_any_text_survives_in_the_markdown_alone(pieces):
    with fresh_store() as store:
        written = store.write(f"x{''.join(pieces)}", via="cli", project="kiln").memory
        store.folder.meta.unlink()
        [read] = Store(store.folder.path, store.folder.path.parent / "other").memories()
        assert (read.id, read.text, read.project, read.details) == (written.id, written.text, "kiln", None)


CAPTURES = st.builds(
    captured,
    st.sampled_from([NODE_20, NODE_20.lower(), NODE_22, NODE_24, TABS, "Use pnpm", "Use yarn", "Never use yarn"]),
    at=st.integers(1, 8),
    act=st.sampled_from(["stated", "likely", "hinted"]),
    session=st.sampled_from("ab"),
    project=st.sampled_from([None, "kiln"]),
)


@settings(max_examples=60)
@given(st.lists(CAPTURES, min_size=2, max_size=8, unique_by=lambda each: each.event.source), st.randoms())
def test_any_order_of_import_gives_the_same_store(captures, random):
    def contents(batches):
        with fresh_store() as store:
            for batch in batches:
                store.capture(batch)
            memories = {(m.id, m.text, m.standing, m.created, m.said, m.adopted, *m.sources) for m in store.memories()}
            files = (store.folder.read_text(file) for file in (store.folder.index, store.folder.archive))
            return memories, [text.split("\n")[2:] if "- [" in text else [] for text in files]

    shuffled = random.sample(captures * 2, len(captures) * 2)
    assert contents([captures]) == contents([[capture] for capture in shuffled])


def write_many(folder, writer):
    store = Store(folder / "memory", folder / "state")
    for number in range(15):
        store.write(TABS, via="cli", project=f"project-{writer}-{number}")


def test_many_processes_writing_at_once_lose_nothing(store, tmp_path):
    context = multiprocessing.get_context("fork")
    writers = [context.Process(target=write_many, args=(tmp_path, writer)) for writer in range(6)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(active(store)) == store.folder.index.read_text().count(TABS) == 90


def test_metadata_from_a_newer_release_is_left_alone(store):
    store.write(TABS, via="cli")
    newer = store.folder.meta.read_text().replace('"version":1', '"version":99')
    store.folder.meta.write_text(newer)
    with pytest.raises(LoredError, match="newer lored"):
        store.write(NODE_20, via="cli")
    assert store.folder.meta.read_text() == newer


def test_a_rival_is_found_in_a_crowded_topic(store):
    store.write("The billing service listens on port 8080", via="cli")
    store.capture([captured(f"The billing service listens to queue{n} on port {n}", at=n + 1) for n in range(100)])
    store.capture([captured(f"The shop{n} service listens on port 8080", at=n + 1) for n in range(100)])
    [replaced] = store.write("The billing service listens on port 9090", via="cli").replaced
    assert replaced.text == "The billing service listens on port 8080"


def test_search_follows_other_writers_and_edits_to_details(store, tmp_path):
    recall, other = Recall(store), Store(tmp_path / "memory", tmp_path / "state")
    memory = other.write(TABS, via="cli", details="make rejects spaces").memory
    assert recall.search("rejects")
    (store.folder.path / memory.details).write_text("an old habit")
    assert (len(recall.search("rejects")), len(recall.search("habit"))) == (0, 1)
    other.forget(memory.id, via="cli")
    assert recall.search("habit tabs") == []
    other.restore(memory.id, via="cli")
    assert recall.search("habit")
