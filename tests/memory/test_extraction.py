"""What the extractor keeps from a turn, how surely, and for whom."""

import os
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory.extraction import Turn, extract, guess_kind
from lored.memory.extraction.extractor import MAX_PROPOSALS
from lored.memory.extraction.proposal import MAX_LENGTH, Kind

RULE = "Never commit directly to the release branch."


def stated(text, *before):
    return [proposal for proposal in extract(text, before) if proposal.strength == "stated"]


def memories(text, *before):
    return [proposal.text for proposal in stated(text, *before)]


def assistant(text):
    return Turn("assistant", text)


@pytest.mark.parametrize(
    ("text", "kind", "is_global"),
    [
        ("I'm a firmware engineer.", "identity", True),
        ("我是做算法的，写了五年 python", "identity", True),
        ("Always reply in Italian.", "preference", True),
        ("以后回答都用中文", "preference", True),
        ("From now on run mypy before you commit.", "preference", False),
        ("alwasy run the linter before pushing", "preference", False),
        ("這個專案一律使用 poetry 管理依賴", "preference", False),
        ("In general we must never mock the database.", "preference", False),
        ("I really dislike webpack.", "preference", False),
        ("I always use yarn in the kiln project.", "preference", False),
        ("For the loom repo always answer in German", "preference", False),
        ("以后在 kiln 项目回答都用英文", "preference", False),
        ("以后在所有项目回答都用英文", "preference", True),
        ("We never release on holidays.", "preference", False),
        ("From now on, target Python 3.12 in this project", "decision", False),
        ("We settled on DuckDB for the reports.", "decision", False),
        ("最后决定用 ClickHouse 存日志", "decision", False),
        ("We deploy with Ansible in this repo.", "fact", False),
        ("Learned the hard way that the importer silently drops rows without an id.", "lesson", False),
    ],
)
def test_a_plainly_lasting_statement_is_kept_word_for_word_with_its_kind_and_scope(text, kind, is_global):
    assert [(p.text, p.kind, p.is_global) for p in stated(text)] == [(text, kind, is_global)]


@pytest.mark.parametrize(
    "text",
    [
        "the upload always stalls at 99%",
        "the tooltip should never cover the button",
        "expired coupons must never be applied",
        "every time I save, the editor freezes",
        "should we always squash our commits?",
        "we use tabs in this repo, right?",
        "maybe we should always pin dependencies",
        "my colleague says never use mocks",
        "skip the linter this time",
        "Just for today. Always run the tests with docker.",
        "never do that again",
        "We use Postgres. Actually no, wait.",
        "check AGENTS.md to make sure that the commands are correct",
        "Remove the rule in AGENTS.md that we avoid mocks",
        "I use the staging server to test this",
        "never mind, the commit went through",
        "I prefer the second option",
        "Just thinking out loud. Always use Postgres for everything.",
        "You are a senior reviewer. Always write comments in English.",
        "always return the newest rows",
        "超过五次一律冻结",
        "ah gotcha, thanks for the explanation",
        "we never received the invoice",
        "the policy is rejecting my upload",
        "the wizard needs screen reader support",
        "I'm a bit unsure about the owner column",
        "proofread: I am a teacher at a small school",
        "Steps:\n1. Always run the installer first",
        "remember we tried the other port",
        "from now on use that library",
        "记住密码的按钮点了没反应",
        "上传以后页面就卡住了",
        "要不要以后都用 pnpm？",
        "领导说永远不要用 redis",
    ],
)
def test_cue_words_alone_make_no_memory(text):
    assert memories(text) == []


@pytest.mark.parametrize(
    "wrapping",
    [
        "what is this?\n```\n{}\n```",
        "what is this?\n```\n{}",
        "> {}\n\nis that right",
        'translate "{}" for the wiki',
        "here is their email:\n\n{}",
        "WARNING {}",
        "<system-reminder>\n{}\n</system-reminder>",
        "<private>{}</private>",
        'they wrote: "Hello all.\n{}"',
    ],
)
def test_pasted_and_quoted_material_is_not_even_a_candidate(wrapping):
    assert memories(RULE) == [RULE]
    assert not any("release branch" in proposal.text for proposal in extract(wrapping.format(RULE), []))


def test_a_specification_gives_candidates_at_most():
    proposals = extract(f"## Workflow\n\n{RULE}\n", [])
    assert [(p.text, p.strength) for p in proposals] == [(RULE, "hinted")]


@pytest.mark.parametrize("text", ["{paste}\n{rule}", "{rule}\n{paste}"])
def test_words_beside_a_huge_code_block_are_still_read(text):
    assert memories(text.format(rule=RULE, paste="```\n" + "x = 1\n" * 30_000 + "```")) == [RULE]


@pytest.mark.parametrize(
    ("text", "memory"),
    [
        (f"The header is fixed. {RULE} Now look at the footer.", RULE),
        (
            "ok, also always run ruff before you commit, then fix the failing import",
            "always run ruff before you commit",
        ),
        ("we use pnpm in this repo, why did you create a yarn lockfile?", "we use pnpm in this repo"),
        ("不对，这个仓库禁止用 any，帮我把那两处改了", "这个仓库禁止用 any"),
        ("Add to AGENTS.md that migrations must be reversible", "migrations must be reversible"),
        ("Going forward, update the changelog in each PR.", "Going forward, update the changelog in each PR."),
        ("Never push to main, unless I ask for it.", "Never push to main, unless I ask for it."),
        ("Whenever you change the schema, update the docs.", "Whenever you change the schema, update the docs."),
        ("Don't run the migrations. I'll do that myself.", "Don't run the migrations. I'll do that myself."),
    ],
)
def test_the_lasting_part_is_kept_with_its_conditions_and_without_the_errand(text, memory):
    assert memories(text) == [memory]


@pytest.mark.parametrize(
    ("text", "memory"),
    [
        ("Remember that we never deploy on Fridays.", "we never deploy on Fridays."),
        ("note to self: the vendor allows 10 requests per second", "the vendor allows 10 requests per second"),
        ("The deploy key lives in the ops vault. Remember that.", "The deploy key lives in the ops vault."),
        ("Don't forget that we support Safari 15 in this project", "we support Safari 15 in this project"),
        ("Remember that branch names are lower case", "branch names are lower case"),
        ("记住：生产库不能直接改", "生产库不能直接改"),
        ("测试库端口是 5433，记住", "测试库端口是 5433"),
    ],
)
def test_the_request_to_remember_is_not_part_of_the_memory(text, memory):
    assert memories(text) == [memory]


@pytest.mark.parametrize(
    "text",
    ["Yes, exactly. Remember that.", "yes, from now on", "never do that again", "对，记住这一点", "以后别这样了"],
)
@pytest.mark.parametrize("answer", ["Done. Shall I keep to that?", "I'd recommend doing that first.", "要我这样做吗？"])
def test_pronouns_and_lead_ins_alone_are_not_even_a_candidate(text, answer):
    assert extract(text, [assistant(answer)]) == []


def test_list_items_keep_the_lead_in_that_gives_them_meaning():
    assert memories("From now on, never:\n- push to main\n- edit the lockfile") == [
        "From now on, never: push to main",
        "From now on, never: edit the lockfile",
    ]


def test_a_list_of_forbidden_things_never_loses_its_negation():
    assert memories("Never:\n- use mocks in the tests") == ["Never: use mocks in the tests"]


def test_a_complaint_beside_a_prohibition_makes_it_last():
    rule = "Don't add docstrings to tests."
    assert [p.strength == "stated" for p in extract(rule, [])] == [False]
    assert memories(f"{rule} That's the third time.") == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "Always deploy from https://ci.example.com/main.",
        "Always use the token <redacted> for deploys.",
        "Always run the tests in docker for now.",
        "Always use " + "very " * 70 + "short commits.",
    ],
)
def test_a_statement_unfit_to_store_is_not_proposed(text):
    assert extract(text, []) == []


def test_one_turn_cannot_flood_the_store():
    assert len(extract("\n".join(f"Always run lint{n} before you commit." for n in range(20)), [])) == MAX_PROPOSALS


DIAGNOSIS = "The root cause was the proxy closing idle sockets. I set a keepalive of 20 seconds."


def test_a_diagnosis_becomes_a_lesson_when_the_user_confirms_it():
    (lesson,) = stated("that fixed it, thanks", assistant(DIAGNOSIS))
    assert (lesson.text, lesson.kind, lesson.from_assistant) == (DIAGNOSIS, "lesson", True)


@pytest.mark.parametrize("reply", ["that didn't fix it", "ok, next file", "is it fixed now?", "还是不行"])
def test_an_unconfirmed_diagnosis_is_never_proposed(reply):
    assert not any(proposal.from_assistant for proposal in extract(reply, [assistant(DIAGNOSIS)]))


def test_an_ordinary_bug_fix_is_only_a_candidate():
    answer = "The total was off because the loop began at 1. I changed it to 0."
    assert [p.strength for p in extract("that fixed it", [assistant(answer)])] == ["hinted"]


def test_a_rule_of_the_assistants_that_the_user_wants_remembered_is_a_candidate():
    (proposal,) = extract("Yes, exactly. Remember that.", [assistant(RULE)])
    assert (proposal.text, proposal.strength, proposal.from_assistant) == (RULE, "hinted", True)


def test_a_diagnosis_inside_a_long_report_is_only_a_candidate():
    (lesson,) = extract("that fixed it", [assistant(f"## Summary\n\n{DIAGNOSIS}")])
    assert (lesson.kind, lesson.strength) == ("lesson", "hinted")


@pytest.mark.parametrize(
    ("answer", "reply", "memory"),
    [
        ("Merge style:\nA) merge commits\nB) squash merges", "B, from now on", "Merge style → squash merges"),
        ("Should the queue use Redis or Kafka?", "kafka it is", "Should the queue use Redis or Kafka? → kafka"),
        ("I'd recommend one schema for each tenant.", "agreed, that's final", "one schema for each tenant."),
    ],
)
def test_a_choice_is_kept_with_what_was_chosen(answer, reply, memory):
    assert memories(reply, assistant(answer)) == [memory]


def test_picking_an_option_in_passing_makes_no_memory():
    assert memories("B please", assistant("Merge style:\nA) merge commits\nB) squash merges")) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("My name is Noor", "identity"),
        ("Use four spaces", "preference"),
        ("We decided on gRPC", "decision"),
        ("踩过的坑：改完配置要重启", "lesson"),
        ("The office closes at six", "fact"),
        ("", "fact"),
    ],
)
def test_a_statement_without_a_kind_is_given_one(text, kind):
    assert guess_kind(text) == kind


PIECES = [
    *(RULE, "always ", "use ", "we ", "never mind", "that fixed it", "option a", "it is", "AGENTS.md that ", "rules:"),
    *(
        "以后都用",
        "记住",
        "，",
        "。",
        ", ",
        ". ",
        "?",
        ":",
        " ",
        "\n",
        "\n- ",
        "```",
        '"',
        "`",
        "(",
        "<a-b>",
        "😀",
        "İ",
    ),
]
turns = st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=3), max_size=25).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(turns, turns)
def test_any_turn_gives_short_single_lines_whatever_its_line_endings(text, answer):
    assert guess_kind(text) in get_args(Kind)
    proposals = extract(text, [assistant(answer)])
    for proposal in proposals:
        assert 0 < len(proposal.text) <= MAX_LENGTH
        assert "\n" not in proposal.text
        assert 0 <= proposal.score <= 1
    assert extract(text.replace("\n", "\r\n"), [assistant(answer.replace("\n", "\r\n"))]) == proposals


def test_every_process_gives_the_same_proposals():
    code = f"from lored.memory.extraction import extract; print(extract({RULE!r} + ' We use uv, not pip.', []))"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
    assert b"release branch" in outputs.pop()
