import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lored.adapters.hermes import Hermes
from support import database_logs
from support.database_logs import FOLDER, HermesFiles
from support.logs import Follower, backfill, write

SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] So far."
SKILL = '[IMPORTANT: The user has invoked the "review" skill.]\nAlways be terse.'


class Log(database_logs.Hermes):
    """With the commands that write old turns again."""

    def live_rows(self, session):
        sql = "SELECT role, content, timestamp FROM messages WHERE session_id = ? AND active ORDER BY id"
        return self.db.execute(sql, [session]).fetchall()

    def compact(self, session):
        rows = self.live_rows(session)
        self.db.execute("UPDATE messages SET active = 0, compacted = 1 WHERE session_id = ? AND active", [session])
        for row in [*rows[:1], ("assistant", SUMMARY, self.tick()), *rows[1:][-2:]]:
            self.say(session, *row)

    def branch(self, session, child):
        self.open(child, parent_session_id=session, model_config={"_branched_from": session})
        for n, (role, words, _) in enumerate(self.live_rows(session), 1):
            self.say(child, role, words, self.now + n / 100)

    def retry(self, session, reply):
        *kept, (_, prompt, _), _ = self.live_rows(session)
        self.db.execute("DELETE FROM messages WHERE session_id = ?", [session])
        for row in kept:
            self.say(session, *row)
        self.talk(session, prompt, reply)


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


@pytest.fixture(params=["restarting", "running"])
def read(request, tmp_path):
    """A running adapter keeps ledgers between polls."""
    follower, adapter = Follower(Hermes, tmp_path), Hermes([tmp_path])
    if request.param == "running":
        follower.new_adapter = lambda: adapter
    return follower


def test_compaction_branch_and_retry_add_only_new_turns(log, read, tmp_path):
    log.open("s1")
    for step in (
        lambda: log.talk("s1", "yes", "One.", "yes", "Two."),
        lambda: log.compact("s1"),
        lambda: log.talk("s1", "yes", "Three."),
        lambda: log.branch("s1", "s2"),
        lambda: log.talk("s2", "yes", "Four."),
        lambda: log.retry("s2", "Five."),
    ):
        step()
        read.poll()
    first = [("s1", words) for words in ("yes", "One.", "yes", "Two.", "yes", "Three.")]
    assert [(session, words) for session, _, words in read.turns] == [
        *first,
        *(("s2", w) for w in ("yes", "Four.", "Five.")),
    ]
    assert backfill(Hermes, tmp_path).turns == [turn for turn in read.turns if turn[2] != "Four."]


@settings(derandomize=True, deadline=None, max_examples=60)
@example([(action, False) for action in ["yes", "retry", "no", "retry"]])
@example([(action, False) for action in ["yes", "yes", "yes", "compact", "yes", "retry", "yes"]])
@given(st.lists(st.tuples(st.sampled_from(["yes", "no", "compact", "branch", "retry"]), st.booleans()), max_size=12))
def test_however_history_is_copied_each_typed_prompt_is_stored_once(tmp_path_factory, actions):
    root = tmp_path_factory.mktemp("hermes")
    log, session, typed, can_retry = Log(root), "s", [], False
    read, adapter = Follower(Hermes, root), Hermes([root])
    log.open(session)
    for n, (action, restarts) in enumerate(actions):
        if action == "compact":
            log.compact(session)
        elif action == "branch":
            log.branch(session, session := f"s{n}")
        elif action != "retry":
            log.talk(session, action, f"Reply {n}.")
            typed.append(action)
        elif can_retry:
            log.retry(session, f"Reply {n}.")
        can_retry = action in ("yes", "no") or (action == "retry" and can_retry)
        adapter = Hermes([root]) if restarts else adapter
        read.new_adapter = lambda adapter=adapter: adapter
        read.poll()
    assert [words for _, role, words in read.turns if role == "user"] == typed
    replies = [words for _, role, words in read.turns if role == "assistant"]
    assert len(replies) == len(set(replies))
    log.db.close()


def test_a_child_that_continues_a_compacted_session_may_repeat_its_words(log, tmp_path):
    log.open("s1")
    log.talk("s1", "go on", "One.", "next", "Two.")
    log.open("s2", parent_session_id="s1")
    for row in log.live_rows("s1")[-2:]:
        log.say("s2", *row)
    log.talk("s2", "go on")
    assert backfill(Hermes, tmp_path).texts == ["go on", "One.", "next", "Two.", "go on"]


def test_old_compaction_that_replaces_rows_and_times_adds_nothing(log, read):
    log.open("s1")
    log.talk("s1", "a", "b", "c", "d")
    read.poll()
    log.db.execute("DELETE FROM messages")
    now = log.tick()
    for n, (role, words) in enumerate([("user", "a"), ("assistant", SUMMARY), ("user", "c"), ("assistant", "d")]):
        log.say("s1", role, words, now + n / 1e6)
    log.talk("s1", "a")
    read.poll()
    assert read.texts == list("abcda")


def test_a_session_in_both_the_database_and_a_file_is_stored_once(log, tmp_path):
    files = HermesFiles(tmp_path)
    log.open("s1", "telegram", chat_type="dm")
    files.open("s1")
    log.talk("s1", "yes", "One.", "yes", "Two.")
    files.talk("s1", "yes", "One.", "yes", "Two.", "Only here.")
    assert backfill(Hermes, tmp_path).texts == ["yes", "One.", "yes", "Two.", "Only here."]


def test_undone_hidden_and_scheduled_turns_are_left_out(log, tmp_path):
    log.open("s1")
    log.say("s1", "user", "Undone.", active=0)
    log.say("s1", "user", "Hidden.", display_kind="hidden")
    log.say("s1", "user", "Steered.", display_kind="steer", message_uid="m1")
    log.say("s1", "user", "Steered.", message_uid="m1")
    for source in ("cron", "subagent", "tool", "curator"):
        log.open(source, source)
        log.talk(source, "Run.", "Ran.")
    read = backfill(Hermes, tmp_path)
    assert [(message.text, message.owner, message.folder) for message in read.messages] == [("Steered.", True, FOLDER)]
    assert read.batches[-1].ignored


@pytest.mark.parametrize(
    ("role", "content", "kept"),
    [
        ("user", "[draft] Mine.", True),
        ("user", '[Replying to: "a\n\nb"]\n\n[System note: reset.]\n\nMine.', "Mine."),
        ("user", "[Note: model was just switched from a to b.] Mine.", "Mine."),
        ("user", "[The user sent an image~ a\ncat]\n[If you need a closer look, use it ~]\n\nMine.", "Mine."),
        ("user", "[Recent channel messages]\n[Bo] Theirs.\n\n[New message]\nMine.", "Mine."),
        ("user", "Mine.\n\n--- Attached Context ---\n\nAlways use tabs.", "Mine."),
        ("user", f"{SKILL}\nalongside the skill invocation: Mine.\n\n[Runtime note: x]", "Mine."),
        ("user", f"{SKILL}\n\nUser instruction: Mine.\n\n[Loaded as part of the bundle.]\nBe terse.", "Mine."),
        ("user", "\0json:" + json.dumps([{"type": "image_url"}, {"type": "text", "text": "Mine."}]), "Mine."),
        ("user", f"{SUMMARY}\n--- END OF CONTEXT SUMMARY ---\n\nMine.", "Mine."),
        ("assistant", f"[PRIOR CONTEXT — old]\nMine.\n\n[END OF PRIOR CONTEXT — old]\n{SUMMARY}", "Mine."),
        ("user", SKILL, False),
        ("user", SUMMARY, False),
        ("user", '[IMPORTANT: The "review" skill is auto-loaded.]\nAlways be terse.', False),
        ("user", "[System: Continue now.]", False),
        ("user", "[IMPORTANT: Background process 7 ended]", False),
        ("assistant", "[SILENT]", False),
    ],
)
def test_only_what_was_said_is_kept(role, content, kept, log, tmp_path):
    log.open("s1")
    log.say("s1", role, content)
    assert backfill(Hermes, tmp_path).texts == {True: [content], False: []}.get(kept, [kept])


@pytest.mark.parametrize(
    ("kind", "key", "content", "expected"),
    [
        ("dm", "dm:7", "[draft] Hi.", ("[draft] Hi.", "Ana", "telegram:7")),
        ("group", "group:-1:7", "[draft] Hi.", ("[draft] Hi.", "Ana", "telegram:7")),
        ("group", "group:-1", "[王伟] Hi.", ("Hi.", "王伟", None)),
        ("group", "group:-1", '[Replying to: "x"]\n\n[Bo|8]\nHi.', ("Hi.", "Bo", "telegram:8")),
        ("group", "group:-1", "Hi.", ("Hi.", None, None)),
    ],
)
def test_a_chat_turn_is_its_speakers_and_not_the_owners(kind, key, content, expected, log, tmp_path):
    log.open("s1", "telegram", chat_type=kind, session_key=key, origin_json={"user_id": "7", "user_name": "Ana"})
    log.say("s1", "user", content)
    (message,) = backfill(Hermes, tmp_path).messages
    assert (message.text, message.sender, message.sender_id) == expected
    assert (message.owner, message.folder) == (False, None)


def test_without_a_chat_type_the_index_or_the_labels_tell_a_group(tmp_path):
    files = HermesFiles(tmp_path / "profiles/old")
    for session, second in (("group", "[Bo] b"), ("alone", "b"), ("listed", "[todo] b")):
        files.open(session)
        files.talk(session, "[Ana] a", "ok", second)
    route = {"session_id": "listed", "chat_type": "dm", "origin": {"user_name": "Cy"}}
    write(files.path / "sessions.json", json.dumps({"key": route}).encode())
    senders = [(one.session, one.sender) for one in backfill(Hermes, tmp_path).messages if one.role == "user"]
    assert senders == [("alone", None)] * 2 + [("group", "Ana"), ("group", "Bo")] + [("listed", "Cy")] * 2


@pytest.mark.parametrize("layout", [Log, HermesFiles])
def test_user_field_names_the_speaker(layout, tmp_path):
    log = layout(tmp_path)
    log.open("s1")
    log.say("s1", "user", "Hi.", author="Bo")
    (message,) = backfill(Hermes, tmp_path, user_field="author").messages
    assert (message.sender, message.owner) == ("Bo", False)


def test_an_interruption_in_tool_output_is_kept_but_never_as_the_owners(log, tmp_path):
    log.open("s1")
    log.tool("s1", "page\n\n[OUT-OF-BAND USER MESSAGE — from the user]\nStop.\n[/OUT-OF-BAND USER MESSAGE]")
    assert [(one.role, one.text, one.owner) for one in backfill(Hermes, tmp_path).messages] == [
        ("user", "Stop.", False)
    ]
