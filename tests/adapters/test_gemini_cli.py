import hashlib
import json

import pytest

from lored.adapters import document
from lored.adapters.base import SourceError
from lored.adapters.gemini_cli import GeminiCli
from support.jsonl_logs import gemini
from support.logs import assert_piecewise_equals_backfill, backfill, jsonl, write

HEADER = {"sessionId": "s1"}
SUMMARY = gemini("user", "summary", "<state_snapshot>So far.</state_snapshot>", 10)


def read(root, *records, project="kiln"):
    write(root / f"tmp/{project}/chats/session-1.jsonl", jsonl(*records))
    return backfill(GeminiCli, root)


def write_document(root, *turns):
    return write(root / "tmp/kiln/chats/session-1.json", json.dumps(HEADER | {"messages": turns}, indent=2).encode())


@pytest.mark.parametrize(
    ("parts", "typed"),
    [
        (["<hook_context>notes</hook_context>\n\nFix it", "<hook_context>more</hook_context>"], ["Fix it"]),
        (["Read @a", "\n--- Content from referenced files ---", "text of a"], ["Read @a"]),
        (["User steering update:\n<user_input>\nUse clay\n</user_input>\nReplan."], ["Use clay"]),
        (["I ran the following shell command:\nls"], []),
        (["Here is the user's editor context as JSON"], []),
        (["Please continue."], []),
        (["Please continue. And use clay."], ["Please continue. And use clay."]),
        (["What is <state_snapshot>?"], ["What is <state_snapshot>?"]),
    ],
)
def test_only_what_the_person_typed_is_kept(tmp_path, parts, typed):
    assert read(tmp_path, HEADER, gemini("user", "1", [{"text": part} for part in parts])).texts == typed


def test_a_compaction_that_was_cut_short_does_not_swallow_later_turns(tmp_path):
    records = SUMMARY, gemini("user", "1", "copy", 10), gemini("user", "2", "new", 60)
    assert read(tmp_path, HEADER, *records).texts == ["new"]


def test_a_restated_list_adds_only_what_is_new(tmp_path):
    one, two = gemini("user", "1", "one"), gemini("user", "2", "two")
    lists = [{"$set": {"messages": turns}} for turns in ([one, two], [SUMMARY, gemini("user", "3", "two", 10)])]
    records = one, *lists, {"$rewindTo": "1"}, gemini("user", "4", "three", 11)
    assert read(tmp_path, HEADER, *records).texts == ["one", "two", "three"]


def test_ids_are_unique_only_within_a_session(tmp_path):
    read(tmp_path, {"sessionId": "s2"}, gemini("user", "1", "ok"), project="other")
    assert read(tmp_path, HEADER, gemini("user", "1", "ok")).texts == ["ok", "ok"]


def test_a_sub_agent_is_ignored(tmp_path):
    assert read(tmp_path, HEADER | {"kind": "subagent"}, gemini("user", "1", "Count.")).texts == []


def test_an_old_document_is_followed_and_its_resumed_copy_adds_nothing(tmp_path):
    turns = [gemini("user", str(n), f"turn {n}") for n in range(1002)]
    steps = [lambda count=count: write_document(tmp_path, *turns[:count]) for count in (0, 1, 1001)]
    assert_piecewise_equals_backfill(GeminiCli, tmp_path, steps)
    follower = read(tmp_path, HEADER, *turns)
    assert follower.texts == [turn["content"] for turn in turns]
    assert follower.poll() == []


def test_a_half_written_document_is_retried(tmp_path):
    path = write_document(tmp_path, gemini("user", "1", "ok"))
    write(path, path.read_bytes()[:-5])
    with pytest.raises(SourceError, match="not a whole JSON document"):
        backfill(GeminiCli, tmp_path)


def test_an_oversized_document_is_skipped_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_DOCUMENT_BYTES", 10)
    write_document(tmp_path, gemini("user", "1", "ok"))
    follower = backfill(GeminiCli, tmp_path)
    assert (follower.texts, follower.skipped) == ([], 1)


@pytest.mark.parametrize(
    ("project", "path", "content"),
    [
        ("kiln", "tmp/kiln/.project_root", b"/src/kiln\n"),
        ("kiln", "projects.json", b'{"projects": {"/src/other": "other", "/src/kiln": "kiln"}}'),
        (hashlib.sha256(b"/src/kiln").hexdigest(), "trustedFolders.json", b'{"/src/kiln": "TRUST_FOLDER"}'),
    ],
)
def test_the_project_folder_is_found_beside_the_logs(tmp_path, project, path, content):
    write(tmp_path / path, content)
    assert read(tmp_path, HEADER, gemini("user", "1", "ok"), project=project).messages[0].folder == "/src/kiln"


def test_replies_of_an_unknown_type_are_reported(tmp_path):
    assert read(tmp_path, HEADER, gemini("model", "1", "Hello", model="sonnet")).drift
