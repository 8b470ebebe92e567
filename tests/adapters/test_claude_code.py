import json
import os

import pytest

from lored.adapters.claude_code import ClaudeCode
from support.jsonl_logs import at, claude, text
from support.logs import appends, assert_piecewise_equals_backfill, backfill, write


def compact(*records):
    """As Claude Code writes them, which is the form that is skipped at a glance."""
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()


def read(root, *records):
    write(root / "project/s1.jsonl", compact(*records))
    return backfill(ClaudeCode, root)


@pytest.mark.parametrize(
    "flags",
    [
        {"isSidechain": True},
        {"isMeta": 1},
        {"isCompactSummary": True},
        {"isVisibleInTranscriptOnly": True},
        {"origin": {"kind": "task-notification"}},
        {"promptSource": "system"},
    ],
)
def test_flagged_user_records_are_not_human(tmp_path, flags):
    assert read(tmp_path, claude("user", "1", "no", **flags), claude("user", "2", "yes")).texts == ["yes"]


@pytest.mark.parametrize(
    ("content", "typed"),
    [
        ("<command-name>/model</command-name><command-args>opus</command-args>", []),
        ("<command-message>init</command-message>\n<command-name>/init</command-name>", []),
        (
            "<command-message>a</command-message><command-name>/audit</command-name><command-args>kiln</command-args>",
            ["/audit kiln"],
        ),
        ("<local-command-stdout>Done</local-command-stdout>", []),
        ("<bash-input>ls</bash-input>", []),
        ([text("[Request interrupted by user for tool use]")], []),
        ("<session-start-hook>notes</session-start-hook>", []),
        ('<teammate-message from="a">hi</teammate-message>', []),
        ([{"type": "tool_result", "content": "output"}, text("Tool loaded.")], []),
        ([text("<ide_opened_file>a.py</ide_opened_file>"), {"type": "image"}, text("Fix it")], ["Fix it"]),
        ("<system-reminder>Plan mode</system-reminder>\nFix it", ["Fix it"]),
        ("<div> and <bash-input> are tags", ["<div> and <bash-input> are tags"]),
        ('<pasted_content id="1">log</pasted_content id="1">', ['<pasted_content id="1">log</pasted_content id="1">']),
    ],
)
def test_only_what_the_person_typed_is_kept(tmp_path, content, typed):
    assert read(tmp_path, claude("user", "1", content)).texts == typed


@pytest.mark.parametrize("more", [{"commandMode": "task-notification"}, {"origin": {"kind": "peer"}}])
def test_queued_commands_of_machines_are_not_prompts(tmp_path, more):
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": "hello"} | more
    assert read(tmp_path, {"type": "attachment", "uuid": "1", "attachment": attachment}).texts == []


def test_a_chosen_answer_is_the_persons_and_its_question_the_agents(tmp_path):
    result = [{"type": "tool_result", "content": "Answered."}]
    data = compact(
        claude("assistant", "1", [{"type": "tool_use", "name": "AskUserQuestion"}]),
        claude("user", "2", result, toolUseResult={"answers": {"Which clay?": "Porcelain"}}),
    )
    assert_piecewise_equals_backfill(ClaudeCode, tmp_path, appends(tmp_path / "project/s1.jsonl", data))
    assert backfill(ClaudeCode, tmp_path).turns == [("s1", "assistant", "Which clay?"), ("s1", "user", "Porcelain")]


def test_a_reply_is_not_lost_to_tool_input_that_looks_like_bulk(tmp_path):
    content = [text("Sending."), {"type": "tool_use", "input": {"type": "progress"}}]
    assert read(tmp_path, claude("assistant", "1", content)).texts == ["Sending."]


def test_oddly_typed_fields_do_not_lose_the_message(tmp_path):
    record = claude("user", "1", [7, text("hello")], cwd=["a"], timestamp={}, toolUseResult=3)
    assert read(tmp_path, record).texts == ["hello"]


SNAPSHOT = {"type": "file-history-snapshot"}


@pytest.mark.parametrize(
    ("above", "mark"),
    [
        ([{"type": "queue-operation", "timestamp": at(30)}], {}),
        ([SNAPSHOT, SNAPSHOT], {}),
        ([], {"forkedFrom": {"sessionId": "z"}}),
    ],
    ids=["headless", "interactive", "branch"],
)
@pytest.mark.parametrize("opening", [SNAPSHOT, {"type": "queue-operation", "timestamp": at(0)}])
def test_copied_turns_are_credited_to_the_original_whatever_the_file_times(tmp_path, opening, above, mark):
    write(tmp_path / "project/z.jsonl", compact(opening, claude("user", "1", "old", 1, "z")))
    turns = claude("user", "1", "old", 1, "a", **mark), claude("user", "2", "new", 31, "a")
    os.utime(write(tmp_path / "project/a.jsonl", compact(*above, *turns)), (1, 1))
    assert backfill(ClaudeCode, tmp_path).turns == [("z", "user", "old"), ("a", "user", "new")]


@pytest.mark.parametrize("root", ["", "projects", "projects/kiln"])
def test_sub_agents_and_the_prompt_history_are_never_read(tmp_path, root):
    for path in ("projects/kiln/s1/subagents/a.jsonl", "projects/kiln/agent-1.jsonl", "history.jsonl"):
        write(tmp_path / path, compact(claude("user", "1", "hello")))
    assert backfill(ClaudeCode, tmp_path / root).texts == []


@pytest.mark.parametrize("change", [{"type": "human"}, {"message": {"role": "user", "parts": ["hello"]}}])
def test_turns_of_an_unknown_shape_are_reported(tmp_path, change):
    assert read(tmp_path, claude("user", "1", "hello") | change).drift
