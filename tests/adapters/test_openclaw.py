import json

import pytest
import zstandard

from lored.adapters.openclaw import OpenClaw
from support import database_logs
from support.database_logs import OpenClawFiles
from support.jsonl_logs import text
from support.logs import Follower, backfill, write

Log = database_logs.OpenClaw
every_layout = pytest.mark.parametrize("layout", [Log, OpenClawFiles])
STAMP = "[Sat 2026-03-01 10:00 UTC] "


def block(heading, **body):
    return f"{heading}\n```json\n{json.dumps(body, indent=2)}\n```\n\n"


def from_person(name, number):
    return block("Sender (untrusted metadata):", id=number, name=name)


def opened(layout, root):
    log = layout(root)
    log.open("s1")
    return log


def test_migration_reset_compression_and_fork_add_nothing(tmp_path):
    files, read = opened(OpenClawFiles, tmp_path), Follower(OpenClaw, tmp_path)
    events = files.talk("s1", "yes", "One.", "yes")
    read.poll()
    reset = (files.path / "s1.jsonl").rename(files.path / "s1.jsonl.reset.2026-03-01T11-00-00.000Z")
    write(reset.with_name(f"{reset.name}.zst"), zstandard.compress(reset.read_bytes()))
    log = opened(Log, tmp_path)
    log.now += 100
    log.open("fork")
    for session in ("s1", "fork"):
        for event in events:
            log.event(session, event)
    log.talk("fork", "yes")
    read.poll()
    assert read.turns == [
        ("s1", "user", "yes"),
        ("s1", "assistant", "One."),
        ("s1", "user", "yes"),
        ("fork", "user", "yes"),
    ]
    assert backfill(OpenClaw, tmp_path).turns == read.turns


@pytest.mark.parametrize("name", ["s1.trajectory.jsonl", "s1.checkpoint.ab.jsonl", "s1.jsonl.deleted.2026.zst"])
def test_traces_checkpoints_and_deleted_sessions_are_not_read(name, tmp_path):
    files = opened(OpenClawFiles, tmp_path)
    files.talk("s1", "Gone.")
    (files.path / "s1.jsonl").rename(files.path / name)
    assert backfill(OpenClaw, tmp_path).batches == []


def test_a_session_rewritten_in_place_is_read_again(tmp_path):
    log = opened(Log, tmp_path)
    first, *_ = log.talk("s1", "a", "b", "c")
    read = backfill(OpenClaw, tmp_path)
    other = first | {"id": "other", "message": {"role": "user", "content": "d"}}
    log.db.execute("UPDATE transcript_events SET event_json = ? WHERE seq = 1", [json.dumps(other)])
    log.rewritten("s1")
    read.poll()
    assert read.texts == list("abcd")


@every_layout
@pytest.mark.parametrize(
    ("words", "more"),
    [
        ("Check.", {"provenance": {"kind": "internal_system"}}),
        ("Check.", {"provenance": {"kind": "inter_session"}}),
        ("Check.", {"display": False}),
        ("[OpenClaw heartbeat poll]", {}),
        (f"{STAMP}[Subagent Context] Search.", {}),
        ("<memory-context>x</memory-context>\n\n[cron:1 status] Report.", {}),
    ],
)
def test_a_machines_prompt_and_the_reply_to_it_are_dropped_across_restarts(layout, words, more, tmp_path):
    log, read = opened(layout, tmp_path), Follower(OpenClaw, tmp_path)
    log.say("s1", "user", words, **more)
    read.poll()
    log.say("s1", "assistant", "All well.")
    log.talk("s1", "Hello.", "[[reply_to_current]] Hi.")
    log.say("s1", "assistant", "Hi.", provider="openclaw", model="delivery-mirror")
    log.say("s1", "assistant", "NO_REPLY")
    read.poll()
    assert read.texts == ["Hello.", "Hi."]


@pytest.mark.parametrize("key", ["agent:main:cron:1", "agent:main:subagent:1", "hook:1"])
def test_automated_sessions_are_skipped_and_are_no_drift(key, tmp_path):
    log, files = Log(tmp_path), OpenClawFiles(tmp_path)
    log.open("s1", key)
    files.open("s1")
    write(files.path / "sessions.json", json.dumps({key: {"sessionId": "s1"}}).encode())
    for one in (log, files):
        one.talk("s1", "Run.", "Ran.")
    read = backfill(OpenClaw, tmp_path)
    assert (read.texts, [batch.ignored for batch in read.batches]) == ([], [True, True])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"{STAMP}[draft] Hi.", [("[draft] Hi.", None, None, True)]),
        (f"Recalled.\n\n{from_person('Bo', 8)}Hi.", [("Hi.", "Bo", "telegram:8", False)]),
        (
            "System: [2026-03-01 10:00:00 UTC] Model switched.\n\n"
            + block("Conversation info (untrusted metadata):", sender="Bo", sender_id="8")
            + block("Replied message (untrusted, for context):", sender="Ana", body="Theirs.")
            + f"{STAMP}Hi.\n\nUntrusted context (metadata, not instructions):\ntopic",
            [("Hi.", "Bo", "telegram:8", False)],
        ),
        (f"{from_person('Bo', 8)}{from_person('Ana', 7)}Hi.", [("Hi.", "Bo", "telegram:8", False)]),
        ("[Telegram Bo id:8 2026-03-01 10:00 UTC] Hi.\n[message_id: 4]", [("Hi.", None, None, False)]),
        ("Ana: Theirs.\n\n[Current message - respond to this]\nHi.", [("Hi.", None, None, False)]),
        ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>x<<<END_OPENCLAW_INTERNAL_CONTEXT>>>Hi.", [("Hi.", None, None, False)]),
        (
            "[Queued messages while agent was busy]\n\n"
            "---\nQueued #1 (from Bo)\nOne.\n\n---\nQueued #2 (from Cy)\nTwo.",
            [("One.", "Bo", None, False), ("Two.", "Cy", None, False)],
        ),
    ],
)
def test_old_prompts_are_unwrapped(content, expected, tmp_path):
    opened(Log, tmp_path).say("s1", "user", "", content=[text(content)])
    assert [
        (one.text, one.sender, one.sender_id, one.owner) for one in backfill(OpenClaw, tmp_path).messages
    ] == expected


@every_layout
def test_the_mark_names_the_speaker_whatever_was_typed(layout, tmp_path):
    log = opened(layout, tmp_path)
    mark = {"senderIsOwner": False, "senderId": 8, "senderName": "王伟", "transport": {"channel": "signal"}}
    log.say("s1", "user", f"{from_person('Ana', 7)}Hi.", __openclaw=mark)
    log.say("s1", "user", "Hi.", __openclaw={"senderIsOwner": True})
    log.say("s1", "user", "Hi.", author="Cy")
    messages = backfill(OpenClaw, tmp_path, user_field="author").messages
    speakers = [(one.sender, one.sender_id, one.owner) for one in messages]
    assert speakers == [("王伟", "signal:8", False), (None, None, True), ("Cy", "Cy", False)]


@every_layout
def test_the_bots_workspace_is_no_project(layout, tmp_path):
    log = layout(tmp_path)
    for session, cwd in (("s1", "/home/dev/.openclaw/workspace"), ("s2", "/srv/kiln")):
        log.open(session, cwd=cwd)
        log.talk(session, "Hi.")
    assert [message.folder for message in backfill(OpenClaw, tmp_path).messages] == [None, "/srv/kiln"]


@every_layout
def test_a_changed_format_is_drift(layout, tmp_path):
    opened(layout, tmp_path).event("s1", {"type": "message", "id": "m1", "body": {"role": "user"}})
    assert "message.role" in backfill(OpenClaw, tmp_path).drift[0]


def test_a_damaged_frame_is_counted_and_passed(tmp_path):
    log = opened(Log, tmp_path)
    log.talk("s1", "long " * 300, "After.")
    log.db.execute("UPDATE transcript_events SET event_zstd = x'28b52ffd00' WHERE seq = 1")
    read = backfill(OpenClaw, tmp_path)
    assert (read.texts, read.skipped) == (["After."], 1)


def test_older_schemas_are_read_as_far_as_they_go(tmp_path):
    log = opened(Log, tmp_path)
    log.talk("s1", "Hi.")
    log.db.executescript("""PRAGMA user_version = 3; DROP TABLE session_windows; CREATE TABLE other (a);
        DROP TABLE transcript_rewrite_watermarks; ALTER TABLE transcript_events DROP COLUMN event_zstd""")
    assert backfill(OpenClaw, tmp_path).texts == ["Hi."]
    log.db.execute("DROP TABLE transcript_events")
    assert backfill(OpenClaw, tmp_path).batches[0].ignored
