import pytest
import zstandard

from lored.adapters.codex import Codex
from support.jsonl_logs import FIXTURES, at, codex, codex_said, rollout, text, uuid7
from support.logs import appends, assert_piecewise_equals_backfill, backfill, jsonl, write


def meta(n, second=0, **more):
    return codex("session_meta", second, id=uuid7(n), cwd="/src/kiln", **more)


def turn(n):
    return codex("event_msg", type="task_started", turn_id=uuid7(n))


def read(root, *records):
    write(root / rollout(1), jsonl(*records))
    return backfill(Codex, root)


def test_replies_carry_the_latest_model_and_the_first_headers_thread(tmp_path):
    records = *FIXTURES["codex"].records, codex("turn_context", model="opus"), codex_said("agent", "Cooling.")
    messages = read(tmp_path, *records).messages
    assert [(m.provider, m.model) for m in messages[-2:]] == [("acme", "sonnet"), ("acme", "opus")]
    assert {(m.session, m.folder) for m in messages} == {(uuid7(1), "/src/kiln")}


def test_migration_archiving_and_compression_add_nothing(tmp_path):
    said = [("user", "ok"), ("agent", "Yes."), ("user", "ok")]
    follower, log = read(tmp_path, meta(1), *(codex_said(*s) for s in said)), tmp_path / rollout(1)
    migrated = jsonl(meta(1, history_mode="paginated"), *(codex_said(*s, 9, paginated=True) for s in said))
    write(log, migrated)
    assert len(follower.poll()) == 3
    log.unlink()
    write(tmp_path / "archived_sessions" / f"{log.name}.zst", zstandard.compress(migrated))
    assert len(follower.poll()) == 3
    assert follower.texts == ["ok", "Yes.", "ok"]


def test_a_new_message_in_an_old_ones_place_is_stored(tmp_path):
    follower = read(tmp_path, meta(1), codex_said("user", "one"))
    write(tmp_path / rollout(1), jsonl(meta(1), codex_said("user", "two")))
    follower.poll()
    assert follower.texts == ["one", "two"]


def test_a_thread_continued_after_an_edit_stays_one_session_in_order(tmp_path):
    continued = jsonl(meta(1, 9, history_base={"thread_id": uuid7(1)}), codex_said("user", "ok", 10))
    write(tmp_path / rollout(1).replace(".jsonl", f"_{uuid7(2)}.jsonl"), continued)
    first, second = read(tmp_path, meta(1), codex_said("user", "ok")).messages
    assert first.session == second.session
    assert first.position < second.position


@pytest.mark.parametrize("turn_ids", [True, False])
def test_a_copying_fork_adds_only_its_own_turns_even_if_the_parent_says_the_same_later(tmp_path, turn_ids):
    old, new = ([turn(2)], [turn(6)]) if turn_ids else ([], [])
    history = [meta(1), *old, codex_said("user", "one", 1), codex_said("agent", "two", 2)]
    write(tmp_path / rollout(1), jsonl(*history, codex_said("user", "ok", 20)))
    fork = jsonl(meta(5, 10, forked_from_id=uuid7(1)), *history, *new, codex_said("user", "ok", 11))
    assert_piecewise_equals_backfill(Codex, tmp_path, appends(tmp_path / rollout(5), fork))
    turns = [(session, words) for session, _, words in backfill(Codex, tmp_path).turns]
    assert turns == [(uuid7(1), "one"), (uuid7(1), "two"), (uuid7(1), "ok"), (uuid7(5), "ok")]


def test_a_fork_without_turn_ids_keeps_everything_if_its_parent_is_gone(tmp_path):
    assert read(tmp_path, meta(1, forked_from_id=uuid7(0)), codex_said("user", "one")).texts == ["one"]


@pytest.mark.parametrize(
    "origin",
    [
        {"source": {"subagent": "review"}},
        {"source": {"internal": "memory_consolidation"}},
        {"thread_source": "subagent"},
        {"thread_source": "guardian_review"},
    ],
)
def test_sub_agents_and_internal_threads_are_ignored(tmp_path, origin):
    follower = read(tmp_path, meta(1, **origin), codex_said("user", "Count the kilns."))
    assert (follower.texts, follower.batches[0].ignored) == ([], True)


@pytest.mark.parametrize(
    ("role", "logged", "kept"),
    [
        ("user", "# Context from my IDE setup:\n\na.py\n\n## My request for Codex:\nFix it\n", ["Fix it"]),
        ("user", "<heartbeat>\nCheck the build\n</heartbeat>", []),
        ("agent", "Done.\n<oai-mem-citation>MEMORY.md:1</oai-mem-citation>", ["Done."]),
        ("agent", "<proposed_plan>\nFire it.\n</proposed_plan>", ["Fire it."]),
    ],
)
def test_editor_context_and_markup_are_removed(tmp_path, role, logged, kept):
    assert read(tmp_path, meta(1), codex_said(role, logged)).texts == kept


def test_files_from_before_the_envelope_are_read(tmp_path):
    def item(role, words):
        return {"type": "message", "id": None, "role": role, "content": [text(words, "input_text")]}

    context = item("user", "<environment_context>\n  <cwd>/src/kiln</cwd>\n</environment_context>")
    header = {"id": "s1", "timestamp": at(0), "instructions": None}
    follower = read(tmp_path, header, {"record_type": "state"}, context, item("user", "Hi"), item("assistant", "Yes?"))
    assert follower.turns == [("s1", "user", "Hi"), ("s1", "assistant", "Yes?")]
    assert follower.messages[0].folder == "/src/kiln"


def test_replies_without_known_events_are_reported(tmp_path):
    exchange = codex("response_item", type="message", role="assistant"), codex("event_msg", type="said")
    assert read(tmp_path, meta(1), *exchange * 5).drift
