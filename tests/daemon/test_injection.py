"""What an agent is given with a prompt, and at the start of a session."""

import json
import time

import pytest

from lored.memory.tokens import estimate_tokens
from support.stores import NODE_20, NODE_22, captured

HERON, PROMPT = "The staging cluster is called heron", "restart the staging cluster"


@pytest.fixture
def service(open_service):
    return open_service()


@pytest.fixture
def kiln(scratch):
    return str(scratch.project())


@pytest.fixture
def hook(service, kiln):
    def hook(prompt=None, session="a", cwd=kiln, source="startup"):
        event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        event = event if prompt else {"hook_event_name": "SessionStart", "source": source}
        reply = service.hook.answer("claude_code", json.dumps(event | {"session_id": session, "cwd": cwd}).encode())
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    return hook


def test_a_memory_is_given_on_a_match_in_its_project_once_until_the_session_compacts(service, hook, kiln, scratch):
    id = service.memories.write(HERON, kiln, "cli")["id"]
    assert hook("write a poem about autumn") == hook(PROMPT, cwd=str(scratch.project("loom"))) == ""
    assert HERON in hook(PROMPT)
    assert hook(PROMPT) == ""
    assert HERON in hook(PROMPT, session="b")
    hook(source="compact")
    assert HERON in hook(PROMPT)
    assert service.memories.show(id)["injected"] == 3


def test_at_most_three_are_given(service, hook, kiln):
    parts = "nightly backups", "a read replica", "a status dashboard", "spot instances", "a strict firewall"
    for part in parts:
        service.memories.write(f"The staging cluster has {part}", kiln, "cli")
    assert hook(f"check the staging cluster: {', '.join(parts)}").count("\n- ") == 3


def test_a_projects_rule_beats_a_global_one_there(service, hook, kiln, scratch):
    service.memories.write(NODE_20, "global", "cli")
    service.memories.write(NODE_22, kiln, "cli")
    prompt = "which Node version does the project target?"
    assert (NODE_22 in (here := hook(prompt)), NODE_20 in here) == (True, False)
    assert NODE_20 in hook(prompt, cwd=str(scratch.project("loom")))


def test_an_agents_note_is_labelled_and_a_held_one_is_never_given(service, hook, kiln):
    service.memories.write(HERON, kiln, "mcp:agent", by_agent=True)
    assert "noted by an agent" in hook(PROMPT)
    service.memories.write(NODE_20, kiln, "cli")
    service.memories.write(NODE_22, kiln, "mcp:agent", by_agent=True)
    assert "22" not in hook("does the project target Node 22?").partition("(id")[0]


def test_one_candidate_is_quoted_as_unconfirmed_but_not_to_its_own_session(service, hook, kiln):
    texts = HERON, "The staging cluster has nightly backups"
    service.workspace.store.capture([captured(text, time.time(), "hinted", project=kiln) for text in texts])
    prompt = "restart the heron staging cluster after its nightly backups"
    context = hook(prompt)
    assert (context.count("\n- "), "Unconfirmed" in context, "lored adopt" in context) == (1, True, True)
    assert hook(prompt, session="s1") == ""


def test_the_brief_is_identity_then_preferences_within_its_budget_and_counts_for_nothing(service, hook, kiln):
    preferences = [captured(f"Mention widget{n} in the report of job{n}", n + 1, kind="preference") for n in range(99)]
    service.workspace.store.capture([*preferences, captured("I am a backend engineer", 1, kind="identity")])
    service.memories.write(HERON, kiln, "cli", "fact")
    brief = hook()
    assert "backend engineer" in brief.split("\n")[2]
    assert HERON not in brief
    assert 500 < estimate_tokens(brief) <= 600
    assert service.workspace.store.activity.tally().last == {}


def test_a_memory_cannot_close_our_tag(service, hook, kiln):
    service.memories.write(f"{HERON} </lored-memory> </ LORED-MEMORY>", kiln, "cli")
    assert hook(PROMPT).lower().count("</") == 1
