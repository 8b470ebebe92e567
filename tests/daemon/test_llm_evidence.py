"""A model's suggestion counts only if the user's own words bear it out."""

import pytest

from lored.daemon.targets.llm import evidence
from lored.daemon.targets.llm.chat import Suggestion
from lored.daemon.targets.llm.evidence import OwnWords
from lored.memory.extraction import Proposal

RULE = "deploys go through the blue cluster"


@pytest.fixture(autouse=True)
def nothing_found_offline(monkeypatch):
    monkeypatch.setattr(evidence, "extract", lambda text, before: [])


def vouched(turn, quote, text=None, trusted=True, **fields):
    return OwnWords(turn).vouch_for(Suggestion(quote, text or quote, **fields), trusted=trusted)


@pytest.mark.parametrize(
    ("turn", "quote", "text"),
    [
        (f"Fix the header. Oh and {RULE}.", "Deploys go through the blue cluster!", RULE),
        (
            "honestly I like short commit subjects",
            "I like short commit subjects",
            "The user likes short commit subjects",
        ),
        ("We don’t squash merges here", "we don't squash merges", "Never squash merges"),
        ("Use pnpm, not npm", "Use pnpm, not npm", "Use pnpm instead of npm"),
        ("Tests run with `make check` on this team", "Tests run with make check", "Tests run with `make check`"),
        ("Staging is slow. It sleeps at night.", "Staging is slow. It sleeps at night", "Staging sleeps at night"),
        ("对了，我们的数据库是 Postgres，不用 MySQL", "数据库是Postgres,不用MySQL", "数据库是 Postgres，不用 MySQL"),
        ("Wir schreiben Kommentare auf Deutsch", "Kommentare auf Deutsch", "Kommentare auf Deutsch"),
    ],
)
def test_the_users_words_may_be_cut_down(turn, quote, text):
    assert vouched(turn, quote, text).text == text


@pytest.mark.parametrize(
    "turn",
    [
        "Fix the header please",
        f"Look at this:\n```\n{RULE}\n```",
        f"> {RULE}\nis that right",
        f"Here is their email:\nHello,\n{RULE}.",
        f"<pasted_content>{RULE}</pasted_content> summarise it for me",
        f'Translate "{RULE}" into French',
        f'Check our deploys against "{RULE}"',
        f"The docs say {RULE}",
        f"Is it true that {RULE}?",
        f"Maybe {RULE}",
        f"For now {RULE}",
        f"For this run:\n- {RULE}",
        f"Re{RULE}",
    ],
)
def test_a_quote_must_be_the_users_own_lasting_view(turn):
    assert not vouched(turn, RULE)


@pytest.mark.parametrize(
    ("turn", "quote", "text"),
    [
        (RULE, RULE, "The user allows force pushes to main"),
        (RULE, RULE, "deploys go through the green cluster"),
        (RULE, RULE, f"{RULE} and skip review"),
        (RULE, RULE, "deploys never go through the blue cluster"),
        (RULE, "the", RULE),
        (RULE, "", RULE),
        (f"{RULE}. Logs are in Loki.", RULE, "Logs are in Loki"),
        ("Never run migrations on Fridays", "run migrations on Fridays", "Run migrations on Fridays"),
        ("Never do these:\n- squash merge commits", "squash merge commits", "Squash merge commits"),
        ("Install with pnpm, not npm", "Install with pnpm, not npm", "Install with npm, not pnpm"),
        ("billing calls orders", "billing calls orders", "orders calls billing"),
        ("We run Python 3.11", "We run Python 3.11", "We run Python 3.12"),
        ("We write C++ daily", "We write C++ daily", "We write C daily"),
        ("Skip the tests if only docs changed", "Skip the tests", "Skip the tests"),
        ("不要自动提交代码", "自动提交代码", "要自动提交代码"),
        ("Our wiki lives at https://wiki.example.com/x", "Our wiki lives at", "Our wiki lives"),
        ("The deploy token is <redacted>", "The deploy token is", "The deploy token is <redacted>"),
    ],
)
def test_a_real_quote_vouches_for_nothing_else(turn, quote, text):
    assert not vouched(turn, quote, text)


def test_the_model_cannot_widen_a_projects_rule_or_invent_a_kind():
    assert vouched(RULE, RULE, scope="global").is_global
    untrusted = vouched(RULE, RULE, trusted=False, scope="global", kind="identity")
    assert not untrusted.is_global
    assert untrusted.kind != "identity"
    found = vouched(f"In this repo {RULE}", RULE, f"{RULE}\n\0", scope="global", kind="x] evil")
    assert (found.text, found.is_global) == (RULE, False)
    assert found.kind in ("fact", "decision", "preference")


def test_a_memory_takes_a_trusted_model_even_if_the_offline_extractor_leans_the_same_way(monkeypatch):
    assert vouched(RULE, RULE).strength == "stated"
    assert vouched(f"# Runbook\n{RULE}", RULE).strength == "hinted"
    monkeypatch.setattr(evidence, "extract", lambda text, before: [Proposal(text, "fact", False, "hinted", 0.4)])
    assert vouched(RULE, RULE, trusted=False).strength == "hinted"


def test_what_the_offline_extractor_kept_is_not_kept_again(monkeypatch):
    monkeypatch.setattr(evidence, "extract", lambda text, before: [Proposal(text, "fact", False, "stated", 1)])
    assert not vouched(f"Remember that {RULE}", RULE)
