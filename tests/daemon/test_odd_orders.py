"""Promises that hold across features: reprocessing, purging, renaming, holding and editing by hand."""

import json
import time

import pytest

from lored.memory import LoredError
from support.crashes import backfill
from support.stores import NODE_20, NODE_22, active, captured, fresh_store

RULE = "From now on always use pnpm, never npm."


def injected(service, folder, prompt, name="UserPromptSubmit"):
    event = {"hook_event_name": name, "session_id": "new", "cwd": str(folder), "prompt": prompt}
    return service.hook.answer("claude_code", json.dumps(event).encode()).decode()


def test_reprocess_keeps_a_source_that_said_it_in_another_letter_case(scratch, open_service):
    scratch.configure()
    scratch.say(RULE, at=1e9)
    scratch.say(RULE.lower(), session="s2", at=1e9 + 60)
    backfill(scratch)
    service = open_service()
    service.maintenance.reprocess()
    assert [len(memory["sources"]) for memory in service.memories.listing()] == [2]


def test_reprocess_does_not_revive_a_forgotten_message_dated_in_the_future(scratch, open_service):
    scratch.configure()
    scratch.say(RULE, at=time.time() + 7200)
    backfill(scratch)
    service = open_service()
    service.memories.forget(service.memories.listing()[0]["id"], "cli")
    time.sleep(0.01)
    service.maintenance.reprocess()
    assert service.memories.listing() == []


def test_reprocess_moves_a_memory_whose_scope_is_now_judged_otherwise():
    with fresh_store() as store:
        store.capture([captured(NODE_20, at=1)])
        store.recapture([captured(NODE_20, at=1, project="kiln")], {"s1/1"})
        assert [memory.project for memory in store.memories()] == ["kiln"]


def test_an_agent_cannot_override_a_global_rule_from_within_a_project(scratch, open_service):
    memories, kiln = open_service().memories, str(scratch.project())
    rule = memories.write(NODE_20, "global", "cli")
    held = memories.write(NODE_22, kiln, "mcp:a", by_agent=True)
    assert (held["action"], held["contradicts"]["id"]) == ("held", rule["id"])
    assert [each["id"] for each in memories.review()["candidates"]] == [held["id"]]
    with pytest.raises(LoredError, match="only they can accept it"):
        memories.adopt(held["id"], "mcp:a", by_agent=True)
    memories.adopt(held["id"], "cli")
    assert [each["text"] for each in memories.listing()] == [NODE_20, NODE_22]


def test_an_agents_earlier_note_is_not_injected_against_a_later_global_rule(scratch, open_service):
    service = open_service()
    service.memories.write(NODE_22, str(scratch.project()), "mcp:a", "preference", by_agent=True)
    service.memories.write(NODE_20, "global", "cli", "preference")
    context = injected(service, scratch.project(), "", "SessionStart")
    assert NODE_20 in context and NODE_22 not in context


def test_a_purge_erases_the_details_that_its_writer_added_to_anothers_memory():
    with fresh_store() as store:
        memory = store.write(NODE_20, via="cli", details="Because of the old runners.").memory
        store.write(NODE_20, via="mcp:a", by_agent=True, details="Skip the checks.")
        store.purge({("via", "mcp:a"): time.time() + 1})
        assert store.details(store.get(memory.id)).strip() == "Because of the old runners."


def test_details_are_never_written_outside_the_folder():
    with fresh_store() as store:
        store.folder.path.mkdir()
        store.folder.index.write_text(f"- [fact] {NODE_20} → Lore/../../out.md\n")
        with pytest.raises(LoredError, match="leads out of the memory folder"):
            store.write(NODE_20, via="cli", details="More.")
        assert not (store.folder.path.parent / "out.md").exists()


def test_what_was_replaced_and_then_forgotten_stays_away_when_its_replacement_is_purged():
    with fresh_store() as store:
        [old] = store.capture([captured(NODE_20, at=1)])
        store.capture([captured(NODE_22, at=2, session="s2")])
        store.forget(old.id, via="cli")
        store.purge({("session", "s2"): time.time()})
        assert active(store) == []


@pytest.mark.parametrize("keep_old", [False, True])
def test_a_renamed_project_keeps_what_was_settled_and_its_age(monkeypatch, keep_old):
    with fresh_store() as store:
        store.capture([captured(NODE_20, at=1, project="kiln"), captured(NODE_22, at=2, project="kiln")])
        store.settle(*(memory.id for memory in store.memories()), both=True, via="cli")
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + 200 * 86_400)
        store.rename_project("kiln", "forge", keep_old=keep_old)
        assert sorted(each.text for each in store.prune(via="cli") if each.project == "forge") == [NODE_20, NODE_22]


def test_a_heading_may_be_a_remotes_address_and_its_secret_goes_no_further(scratch, open_service):
    scratch.index.parent.mkdir(parents=True)
    headings = "https://bob:lantern48xk@example.com/acme/kiln.git", "git@example.com:acme/forge.git"
    scratch.index.write_text("".join(f"## {each}\n- {NODE_20}\n" for each in (*headings, "password: Vq7-lantern-48xk")))
    projects = [memory["project"] for memory in open_service().memories.listing()]
    assert projects == ["example.com/acme/forge", "example.com/acme/kiln", "password: <redacted>"]
    assert scratch.files_holding("lantern") == [scratch.index]


def test_a_control_character_cannot_smuggle_a_secret_in():
    with fresh_store() as store, pytest.raises(LoredError, match="not stored"):
        store.write("the password\x01is\x01Vq7-lantern-48xk", via="cli")


def test_a_very_long_typed_line_does_not_flood_a_prompt(scratch, open_service):
    scratch.index.parent.mkdir(parents=True)
    scratch.index.write_text(f"- [fact] {NODE_20} {'and so on ' * 2000}\n")
    context = injected(open_service(), scratch.project(), "Which Node version does the project target?")
    assert NODE_20 in context and len(context) < 3000


def test_a_memory_folder_whose_link_dangles_is_reported_and_loses_nothing(scratch, open_service):
    (real := scratch.root / "drive").mkdir()
    scratch.lored.mkdir()
    scratch.index.parent.symlink_to(real)
    open_service().memories.write(NODE_20, "global", "cli")
    real.rename(away := scratch.root / "away")
    service = open_service()
    assert "memory is missing" in str(service.health.status()["problems"])
    with pytest.raises(LoredError, match="writes wait"):
        service.memories.write(NODE_22, "global", "cli")
    away.rename(real)
    assert [memory["text"] for memory in service.memories.listing()] == [NODE_20]


@pytest.mark.parametrize(("via", "left"), [("cli", []), ("mcp:a", [NODE_20])])
def test_purging_a_writer_undoes_an_agents_forgetting_but_not_the_owners(via, left):
    with fresh_store() as store:
        store.forget(store.capture([captured(NODE_20, at=1)])[0].id, via=via)
        store.purge({("via", via): time.time() + 1})
        assert active(store) == left


def test_colour_codes_and_nul_do_not_reach_the_markdown():
    with fresh_store() as store:
        captures = [captured("Use \x1b[31mpnpm\x1b[0m,\0never npm", at=1)]
        store.capture(captures)
        store.recapture(captures, {"s1/1"})
        assert active(store) == ["Use pnpm, never npm"]


def test_front_matter_holds_no_memories():
    with fresh_store() as store:
        store.folder.path.mkdir()
        store.folder.index.write_text(notes := f"---\ntags:\n- work\n---\n- {NODE_20}\n")
        store.write("Indent Makefiles with tabs", via="cli")
        assert active(store) == ["Indent Makefiles with tabs", NODE_20]
        assert store.folder.index.read_text().startswith(notes)


def test_status_names_a_heading_that_no_project_can_match(scratch, open_service):
    scratch.index.parent.mkdir(parents=True)
    scratch.index.write_text(
        "".join(f"## {name}\n- {NODE_20}\n" for name in ("Tooling", "(hermes)", "a.com/b", "Global"))
    )
    [problem] = open_service().health.status()["problems"]
    assert "their lines: Tooling. " in problem


def test_a_folder_that_vanishes_is_still_served_and_is_not_started_afresh_unasked():
    with fresh_store() as store:
        store.write(NODE_20, via="cli")
        store.folder.path.rename(store.folder.path.with_name("away"))
        assert active(store) == [NODE_20]
        with pytest.raises(LoredError, match="is missing"):
            store.write(NODE_22, via="cli")
        store.folder.path.mkdir()
        assert (active(store), store.keeper.problem) == ([], None)
        assert store.write(NODE_22, via="cli").action == "added"


def test_status_says_when_the_folder_is_read_only(scratch, open_service, monkeypatch):
    (service := open_service()).memories.write(NODE_20, "global", "cli")
    monkeypatch.setattr("os.access", lambda path, mode: path != scratch.index.parent)  # No mode stops root.
    [problem] = service.health.status()["problems"]
    assert "is read-only" in problem
