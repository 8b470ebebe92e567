"""The LLM extractor: what it sends, what it may spend, and that a bad reply loses nothing."""

import threading
import time

import pytest

from lored.daemon.backfill import Backfill, Request
from lored.daemon.targets import foreground
from lored.daemon.targets.llm import budget, evidence
from lored.memory.errors import BadInput
from support.fake_http import Reply
from support.fake_llm import FakeLlm, completion, echoed
from support.homes import wait_until

FACTS = ["Glazes cure overnight", "Kilns cool slowly", "Clay ships monthly"]
THEN = 1_750_000_000


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.setattr(foreground, "FIRST_BACKOFF_SECONDS", 0.01)
    monkeypatch.setattr(evidence, "extract", lambda text, before: [])
    yield (llm := FakeLlm())
    llm.stop()


@pytest.fixture
def configure(scratch, llm):
    def configure(more="", ingest="retry_seconds = 5", trusted="true"):
        more += f"\ntrusted = {trusted}"
        scratch.configure(
            ingest=ingest, rest=f'[llm]\nenabled = true\nurl = "{llm.url}/v1/"\nmodel = "tiny:1b"\n{more}'
        )

    configure()
    return configure


@pytest.fixture
def backfill(configure, open_service):
    def backfill(**options):
        job = Backfill(open_service().workspace, Request(["claude_code"], **options), lambda *_: None)
        job.run()
        return job.send(lambda note: None)["llm"]

    return backfill


@pytest.fixture
def learned(open_service):
    def learned(standing="active"):
        memories = open_service().workspace.store.memories()
        return sorted(each.text for each in memories if each.via == "llm:tiny:1b" and each.standing == standing)

    return learned


def tell(scratch, texts=FACTS, **options):
    for number, text in enumerate(texts):
        scratch.say(text, at=THEN + number, **options)


def test_only_the_owners_own_redacted_words_are_sent(scratch, llm, configure, backfill, open_service):
    tell(scratch, ["A client's matter stays here"], session="s2", project="secret")
    scratch.configure()
    scratch.run("backfill")
    configure('api_key = "k-1"\nextra = { temperature = "", top_k = 1 }', ingest='exclude = ["~/src/secret"]')
    tell(scratch, [f"{FACTS[0]}\n```\npasted log\n```", "ok", "my plan is <private>to resign</private>"])
    scratch.say("The assistant's opinion", "assistant")
    assert backfill(dry_run=True)["messages"] == 2
    assert not llm.requests
    assert backfill()["waiting"] == 0
    assert llm.asked == [[FACTS[0], "my plan is <redacted>"]]
    [request] = llm.requests
    assert (request.headers["Authorization"], request.body["top_k"]) == ("Bearer k-1", 1)
    assert "temperature" not in request.body
    [memory] = open_service().workspace.store.memories()
    assert (memory.text, memory.via, memory.created) == (FACTS[0], "llm:tiny:1b", THEN)
    assert (memory.project, memory.sources[0].session) == (str(scratch.project()), "s1")


def test_another_speakers_turn_is_not_sent(scratch, llm, backfill, open_service):
    tell(scratch)
    Backfill(workspace := open_service().workspace, Request(["claude_code"]), lambda *_: None).run()
    with workspace.journal.writing() as db:
        db.execute("UPDATE messages SET owner = false WHERE seq > 1")
    backfill()
    assert llm.asked == [FACTS[:1]]


def test_its_memories_outlive_reprocess_and_a_purge_lasts(scratch, llm, backfill, learned, open_service):
    tell(scratch)
    backfill()
    open_service().maintenance.reprocess()
    assert learned() == sorted(FACTS)
    open_service().maintenance.purge("via", "llm", apply=True)
    backfill(reset=True)
    assert (learned(), len(llm.requests)) == ([], 1)


def test_the_statement_last_said_wins(scratch, backfill, learned):
    tell(scratch, ["indentation: 2 spaces", "indentation: 4 spaces"])
    backfill()
    assert "indentation: 4 spaces" in scratch.markdown()
    assert "2 spaces" not in scratch.markdown()


def test_a_model_that_is_not_trusted_gives_only_candidates(scratch, configure, backfill, learned):
    configure(trusted="false")
    tell(scratch)
    backfill()
    assert (learned(), learned("candidate")) == ([], sorted(FACTS))


@pytest.mark.parametrize(
    "reply",
    [
        completion("I could not say."),
        completion(None),
        completion('{"memories": "none"}'),
        completion(echoed(FACTS)[:-30]),
        completion(echoed(FACTS[:1]), finish="length"),
        completion('{"memories": ' + "[" * 100_000 + "}"),
        Reply(200, {"choices": []}),
        Reply(200, b"<html>"),
        Reply(400),
        Reply(500),
        None,
    ],
    ids=range(11),
)
def test_a_bad_reply_loses_nothing(scratch, llm, backfill, learned, reply):
    tell(scratch)
    llm.replies = [reply]
    assert not backfill()["error"]
    assert learned() == sorted(FACTS)


def test_json_is_found_among_reasoning_and_fences(scratch, llm, backfill, learned):
    tell(scratch)
    llm.replies = [completion(f"<think>{{hm}}</think>Here:\n```json\n{echoed(FACTS)}\n```")]
    backfill()
    assert (learned(), len(llm.requests)) == (sorted(FACTS), 1)


@pytest.mark.parametrize("reply", [completion("no"), Reply(400), Reply(500)], ids=["malformed", "400", "500"])
def test_a_turn_that_always_fails_is_set_aside_until_the_next_backfill(scratch, llm, backfill, learned, reply):
    tell(scratch)
    working, llm.model = llm.model, lambda turns: reply if FACTS[0] in turns else working(turns)
    assert "1 of the messages" in backfill()["error"]
    assert (learned(), sum(FACTS[0] in turns for turns in llm.asked)) == (sorted(FACTS[1:]), 3)
    assert "1 of the messages" in backfill()["error"]
    llm.model = working
    assert not backfill()["error"]
    assert learned() == sorted(FACTS)


def test_retry_after_is_honoured_across_commands(scratch, llm, backfill, learned):
    tell(scratch)
    llm.replies, started = [Reply(429, headers=(("Retry-After", "1"),))], time.monotonic()
    assert not backfill()["error"]
    assert time.monotonic() - started >= 1
    scratch.say("Wheels spin left")
    llm.replies = [Reply(429, headers=(("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"),))]
    assert "429" in backfill()["error"]
    assert "429" in backfill()["error"]
    assert len(llm.requests) == 3


def test_the_daily_cap_is_never_passed_and_the_rest_waits(scratch, llm, configure, backfill, learned, monkeypatch):
    def costliest(turns):
        prompt = sum(len(message["content"].encode()) for message in llm.requests[-1].body["messages"])
        spent.append(prompt + llm.requests[-1].body["max_tokens"])
        return completion(echoed(turns), tokens=spent[-1])

    configure("daily_tokens = 6000")
    spent, llm.model = [], costliest
    for number, fact in enumerate(FACTS):
        tell(scratch, [fact], session=f"s{number}")
    for _ in range(2):
        report = backfill()
        assert (report["waiting"], report["error"], len(spent)) == (1, None, 2)
        assert f"{sum(spent):,} of today's 6,000" in report["detail"]
    monkeypatch.setattr(budget, "today", lambda: "2100-01-01")
    backfill()
    assert learned() == sorted(FACTS)


def test_a_cap_that_no_request_fits_is_an_error(scratch, llm, configure, backfill):
    configure("daily_tokens = 100")
    tell(scratch)
    assert "raise llm.daily_tokens" in backfill()["error"]
    assert not llm.requests


@pytest.mark.parametrize("reply", [None, completion(echoed([]), tokens=None)], ids=["cut", "no usage"])
def test_a_request_of_unknown_cost_is_charged_in_full(scratch, llm, configure, backfill, reply):
    configure("daily_tokens = 4000")
    tell(scratch, FACTS[:1]), tell(scratch, FACTS[1:], session="s2")
    llm.model = lambda turns: reply
    assert backfill()["waiting"]
    assert len(llm.requests) == 1


def test_a_reply_is_not_lost_while_the_markdown_is_blocked(scratch, llm, backfill, learned, open_service):
    tell(scratch, FACTS[:1])
    backfill()
    good = scratch.markdown()
    scratch.index.write_text(f"<<<<<<< ours\n{good}=======\n>>>>>>> theirs\n")
    scratch.say(FACTS[1])
    assert "conflict" in backfill()["error"]
    scratch.index.write_text(good)
    backfill()
    assert learned() == FACTS[:2]


def test_an_error_repeats_nothing_that_the_endpoint_said(scratch, llm, configure, backfill):
    configure('api_key = "sk-hunter2"')
    tell(scratch)
    llm.replies = [Reply(401, {"error": f"bad key sk-hunter2 for {FACTS}"})]
    assert backfill()["error"] == f"{llm.url}/v1 answered 401 Unauthorized; check api_key"


@pytest.mark.parametrize(
    ("section", "named"),
    [("enabled = true", "url"), ('enabled = true\nurl = "http://localhost"', "model"), ("extra.n = 2", "extra")],
)
def test_incomplete_settings_are_refused(scratch, open_service, section, named):
    scratch.configure(rest=f"[llm]\n{section}")
    with pytest.raises(BadInput, match=f"llm: {named}"):
        open_service()


def test_the_daemon_sends_no_earlier_history_and_a_slow_model_holds_up_nothing(scratch, llm, configure):
    release, working = threading.Event(), llm.model
    llm.model = lambda turns: release.wait(60) and working(turns)
    tell(scratch, FACTS[:2])
    with scratch.daemon():
        scratch.say(FACTS[2])
        wait_until(lambda: llm.requests)
        scratch.say(rule := "From now on, always use pnpm, never npm.")
        wait_until(lambda: "pnpm" in scratch.markdown())
        release.set()
        wait_until(lambda: len(llm.requests) == 2)
    assert llm.asked == [FACTS[2:], [rule]]
    assert FACTS[2] in scratch.markdown()
