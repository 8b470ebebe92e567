import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lored.daemon.hooks import HookEvent, format_reply, parse_event

HARNESSES = ["claude_code", "codex", "cursor", "gemini_cli", "hermes", "openclaw", "opencode", "pi"]
PROMPT = HookEvent(kind="prompt", session="s1", folder="/src/api", prompt="add a route")
START = HookEvent(kind="start", session="s1", folder="/src/api")


def parse(harness, name, **fields):
    payload = {"hook_event_name": name, "session_id": "s1", "cwd": "/src/api", "unknown": [1], **fields}
    return parse_event(harness, json.dumps(payload).encode())


def hermes(**turn):
    return parse("hermes", "pre_llm_call", extra={"user_message": "add a route", "conversation_history": [{}], **turn})


@pytest.mark.parametrize("harness", ["claude_code", "codex"])
def test_a_prompt_and_a_start_are_told_apart(harness):
    assert parse(harness, "UserPromptSubmit", prompt="add a route") == PROMPT
    assert parse(harness, "SessionStart", source="startup") == START
    assert parse(harness, "Stop") is None


@pytest.mark.parametrize("source", ["compact", "clear"])
def test_compacting_or_clearing_lets_memories_be_shown_again(source):
    assert parse("claude_code", "SessionStart", source=source).fresh_context


@pytest.mark.parametrize("source", ["resume", "fork"])
def test_a_conversation_that_still_holds_its_brief_gets_no_second(source):
    assert parse("codex", "SessionStart", source=source) is None


def test_machines_get_nothing_but_people_may_type_tags():
    assert parse("claude_code", "UserPromptSubmit", prompt="<task-notification>done</task-notification>") is None
    assert parse("codex", "UserPromptSubmit", prompt="review the diff", agent_id="a1") is None
    assert parse("openclaw", "UserPromptSubmit", prompt="[OpenClaw heartbeat poll]") is None
    assert hermes(platform="cron") is None
    assert parse("claude_code", "UserPromptSubmit", prompt="<div> needs an id").prompt == "<div> needs an id"


def test_what_is_not_stored_as_a_persons_words_gets_no_memories_either():
    assert parse("openclaw", "UserPromptSubmit", prompt="Pre-compaction memory flush. Save your notes.") is None
    assert parse("gemini_cli", "BeforeAgent", prompt="System: Please continue.") is None
    assert hermes(user_message="[Your active task list has two items]") is None


def test_a_prompt_that_only_opens_like_a_machines_gets_its_memories():
    assert parse("gemini_cli", "BeforeAgent", prompt="Please continue.") is None
    assert parse("gemini_cli", "BeforeAgent", prompt="Please continue. Then add a route.").kind == "prompt"
    assert hermes(user_message='[IMPORTANT: The "glaze" skill is loaded.]\n\nadd a route').kind == "prompt"


def test_gemini_gets_nothing_at_the_start_and_its_brief_again_after_resuming(open_service):
    service = open_service()
    service.memories.write("I am a potter.", "global", "cli", "identity")

    def answer(name):
        payload = {"hook_event_name": name, "session_id": "s1", "prompt": "hello", "source": "resume"}
        return b"potter" in service.hook.answer("gemini_cli", json.dumps(payload).encode())

    events = ["SessionStart", "BeforeAgent", "BeforeAgent", "SessionStart", "BeforeAgent"]
    assert list(map(answer, events)) == [False, True, False, False, True]


def test_what_other_hooks_told_gemini_is_no_part_of_the_prompt():
    event = parse("gemini_cli", "BeforeAgent", prompt="<hook_context>from another hook</hook_context>\n\nadd a route")
    assert (event.prompt, event.wants_brief) == ("add a route", True)


@pytest.mark.parametrize("harness", ["pi", "opencode", "openclaw"])
def test_a_plugin_says_when_its_context_is_fresh(harness):
    event = parse(harness, "UserPromptSubmit", prompt="add a route", fresh_context=True)
    assert (event.fresh_context, event.wants_brief) == (True, True)


def test_an_openclaw_bots_workspace_is_no_project():
    assert parse("openclaw", "UserPromptSubmit", prompt="add a route", cwd="/u/.openclaw/workspace").folder is None
    assert parse("openclaw", "UserPromptSubmit", prompt="add a route").folder == "/src/api"


def test_cursor_is_answered_once_although_it_also_runs_claude_codes_hooks():
    fields = {"conversation_id": "s1", "workspace_roots": ["/src/api"], "cursor_version": "3.2"}
    assert parse("cursor", "sessionStart", **fields) == START
    assert parse("cursor", "beforeSubmitPrompt", prompt="add a route", **fields) == PROMPT
    for name in ("beforeSubmitPrompt", "UserPromptSubmit"):
        assert parse("claude_code", name, prompt="add a route", **fields) is None


def test_hermes_has_a_project_only_at_its_command_line():
    assert hermes(platform="cli") == PROMPT
    event = hermes(platform="telegram", is_first_turn=True)
    assert (event.folder, event.wants_brief) == (None, True)


@pytest.mark.parametrize(
    ("harness", "event", "reply"),
    [
        ("codex", START, {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "记住"}}),
        ("pi", PROMPT, {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "记住"}}),
        ("gemini_cli", PROMPT, {"hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": "记住"}}),
        ("cursor", PROMPT, {"continue": True, "additional_context": "记住"}),
        ("hermes", PROMPT, {"context": "记住"}),
    ],
)
def test_each_harness_is_answered_in_its_own_shape(harness, event, reply):
    assert json.loads(format_reply(harness, event, "记住")) == reply
    assert format_reply(harness, event, "") == b""


@given(st.sampled_from([*HARNESSES, "unknown"]), st.binary())
def test_junk_is_no_event(harness, payload):
    assert parse_event(harness, payload) is None


@pytest.mark.parametrize("payload", [b'{"x":' + b"[" * 100_000, b'{"session_id":"\xff"}', b'{"session_id":7}'])
def test_malformed_json_is_no_event(payload):
    assert [parse_event(harness, payload) for harness in HARNESSES] == [None] * len(HARNESSES)
