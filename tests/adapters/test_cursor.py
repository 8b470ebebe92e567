import json
import sqlite3
import sys
import time

import pytest

from lored.adapters.cursor import Cursor
from support.database_logs import FOLDER, START, CursorEditor, CursorStore, CursorTranscripts
from support.logs import Follower, jsonl, write


@pytest.fixture
def editor(tmp_path):
    log = CursorEditor(tmp_path)
    log.open("s1")
    return log


@pytest.fixture
def read(tmp_path):
    return Follower(Cursor, tmp_path)


def new_texts(read):
    return [message.text for message in read.poll()]


def workspace(root, items):
    folder = root / "workspaceStorage/ab12"
    write(folder / "workspace.json", jsonl({"folder": "file:///srv/my%20kiln"}))
    db = sqlite3.connect(folder / "state.vscdb", isolation_level=None)
    db.execute("CREATE TABLE ItemTable (key, value)")
    db.executemany("INSERT INTO ItemTable VALUES (?, ?)", [(key, json.dumps(value)) for key, value in items.items()])


def test_the_editor_is_under_application_support_on_macos(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert Cursor.default_roots()[0] == tmp_path / "Library/Application Support/Cursor/User"


def test_a_streaming_reply_waits_without_holding_up_other_conversations(editor, read):
    editor.say("s1", "user", "Heat it.")
    read.poll()
    name = editor.say("s1", "assistant", "Half")
    editor.change("s1", generatingBubbleIds=[name], status="generating")
    editor.open("s2")
    editor.say("s2", "user", "Meanwhile.")
    assert new_texts(read) == ["Meanwhile."]
    assert read.batches[-1].unfinished
    editor.say("s1", "assistant", "Half and whole.", name)
    editor.change("s1", generatingBubbleIds=[], status="completed")
    assert new_texts(read) == ["Half and whole."]


def test_a_reply_left_by_a_crash_is_taken_once_it_stops_changing(editor, read, monkeypatch):
    editor.say("s1", "user", "Heat it.")
    read.poll()
    editor.change("s1", status="generating")
    name, now = editor.say("s1", "assistant", "C"), time.time()
    for seconds, words, expected in [(0, "C", []), (100, "Cut", []), (200, "Cut", []), (230, "Cut", ["Cut"])]:
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now + seconds)
        editor.say("s1", "assistant", words, name)
        assert new_texts(read) == expected
    assert not read.batches[-1].unfinished


def test_a_bubble_listed_before_it_is_written_neither_blocks_nor_is_lost(editor, read):
    late = editor.list_bubble("s1", "user")
    editor.say("s1", "assistant", "After.")
    assert new_texts(read) == ["After."]
    editor.say("s1", "user", "Late.", late)
    read.poll()
    assert [message.text for message in sorted(read.messages, key=lambda one: one.position)] == ["Late.", "After."]


def test_an_edited_prompt_is_read_although_the_list_did_not_grow(editor, read):
    editor.talk("s1", "Fridays.", "Noted.")
    read.poll()
    editor.change("s1", fullConversationHeadersOnly=[])
    editor.talk("s1", "Tuesdays.", "Changed.")
    read.poll()
    assert read.texts == ["Fridays.", "Noted.", "Tuesdays.", "Changed."]


def test_leftovers_simulated_turns_sub_agents_and_broken_values_are_passed(editor, read, tmp_path):
    editor.say("s1", "user", "Leftover.", "unlisted")
    editor.say("s1", "user", "Simulated.", isSimulatedMsg=True)
    editor.put(f"bubbleId:s1:{editor.list_bubble('s1', 'user')}", b"{broken")
    editor.say("s1", "user", "", rawText="Raw.")
    editor.put("composerData:null", None)
    editor.open("subagent")
    editor.insert("composerHeaders", composerId="subagent", isSubagent=1)
    for log in (editor, CursorTranscripts(tmp_path)):
        log.talk("subagent", "Search.")
    assert (new_texts(read), read.skipped) == (["Raw."], 1)


def test_early_conversations_are_read_and_placed_by_their_workspace(editor, read, tmp_path):
    editor.put("composerData:inline", {"conversation": [{"type": 1, "text": "Inline."}], "createdAt": START * 1000})
    tab = {"tabId": "t1", "bubbles": [{"type": "user", "text": "Oldest."}, {"type": "ai", "rawText": "Reply."}]}
    listing = {"allComposers": [{"composerId": "inline"}]}
    workspace(
        tmp_path, {"composer.composerData": listing, "workbench.panel.aichat.view.aichat.chatdata": {"tabs": [tab]}}
    )
    assert new_texts(read) == ["Inline.", "Oldest.", "Reply."]
    assert {message.folder for message in read.messages} == {"/srv/my kiln"}
    assert read.poll() == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_conversation_in_all_three_stores_is_stored_once(order, read, tmp_path):
    for layout in [CursorEditor, CursorStore, CursorTranscripts][::order]:
        log = layout(tmp_path)
        log.open("s1")
        log.talk("s1", "yes", "One.", "yes", "Two.")
        read.poll()
    assert read.texts == ["yes", "One.", "yes", "Two."]
    assert [(one.model, one.folder) for one in Follower(Cursor, tmp_path).poll()][1::2] == [("sonnet", FOLDER)] * 2


def test_a_transcript_is_read_when_the_better_stores_are_empty(editor, read, tmp_path):
    workspace(tmp_path, {})
    CursorStore(tmp_path).open("s1")
    CursorTranscripts(tmp_path).talk("s1", "Only here.")
    (tmp_path / "srv-kiln").rename(tmp_path / "srv-my-kiln")
    assert [(one.text, one.time, one.folder) for one in read.poll()] == [("Only here.", START, "/srv/my kiln")]


def test_a_text_transcript_loses_its_thinking_and_tools(read, tmp_path):
    lines = ["user:", "<user_query>Hi.</user_query>", "assistant:", "[Thinking] Hm.", "  more", "", "Hello."]
    lines += ["[Tool call] Read", "  path: a", "[Tool result]", "user:", "<system_reminder>Be terse.</system_reminder>"]
    write(tmp_path / "kiln/agent-transcripts/s1.txt", "\r\n".join(lines).encode("utf-8-sig"))
    assert new_texts(read) == ["Hi.", "Hello."]


def test_a_store_is_read_from_its_latest_root_only(read, tmp_path):
    store = CursorStore(tmp_path)
    store.open("s1")
    store.talk("s1", "Kept.", "Stale.")
    reply = json.dumps({"role": "assistant", "content": "Nested."}).encode()
    node = store.listed[1] + b"\x0a\x20" + store.blob(b"\x22" + bytes([len(reply)]) + reply)
    store.set_root(b"\x12\x20" + store.blob(node))
    assert new_texts(read) == ["Kept.", "Nested."]


def test_changed_formats_are_drift(editor, read, tmp_path):
    editor.talk("s1", "Hi.")
    editor.put("composerData:s1", {"turns": ["elsewhere"]})
    store = CursorStore(tmp_path)
    store.open("s1")
    store.talk("s1", "Hi.")
    store.set_root(b"\x3a\x03new")
    write(tmp_path / "kiln/agent-transcripts/s2.jsonl", jsonl({"role": "user", "parts": []}))
    assert (read.poll(), len(read.drift)) == ([], 3)
