"""What the hook injects is never captured again."""

import json
from types import SimpleNamespace

import pytest

from lored.adapters.text import without_injections
from lored.memory.recall import prompt_context

LESSON = "The docker build fails because the cache mount is stale; the fix is to prune the builder first."
REPEATED = {
    "whole": lambda lines: lines,
    "without its tags": lambda lines: [line for line in lines if "lored-memory" not in line],
    "quoted": lambda lines: [f"> {line}" for line in lines if line.startswith("- ")],
}


@pytest.mark.parametrize("manner", REPEATED)
def test_an_injection_that_the_assistant_repeats_is_neither_history_nor_a_source(scratch, open_service, manner):
    scratch.configure()
    service = open_service()
    service.memories.write(LESSON, "global", "cli", "lesson")
    service.memories.write("I am a potter.", "global", "mcp", "identity", by_agent=True)
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "Why does the docker build fail?"}
    context = json.loads(service.hook.answer("pi", json.dumps(event).encode()))["hookSpecificOutput"]
    injected = context["additionalContext"]
    assert LESSON in injected and "potter" in injected

    scratch.say("\n".join(["My notes:", *REPEATED[manner](injected.splitlines())]), "assistant")
    scratch.say("That fixed it, thanks!")
    scratch.run("backfill")
    assert scratch.texts() == ["My notes:", "That fixed it, thanks!"]
    assert [memory.sources for memory in service.workspace.store.memories()] == [[], []]


def test_a_quoted_candidate_is_known_without_its_tags():
    candidate = SimpleNamespace(standing="candidate", said=0, text="We deploy on Fridays.", id="abcd2345")
    assert without_injections("\n".join(prompt_context([candidate]).splitlines()[1:-1])) == ""
