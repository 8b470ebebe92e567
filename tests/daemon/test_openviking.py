"""What reaches an OpenViking server, and that it does so exactly once."""

import random
import shutil
import subprocess
import sys
import threading
import time

import pytest

from lored.daemon.backfill import Backfill, Request
from lored.daemon.service.arguments import parse_date
from lored.daemon.targets import foreground
from lored.daemon.targets.openviking import names
from lored.daemon.targets.outbox import Outgoing, Session
from support.fake_http import Reply
from support.fake_openviking import PEER, FakeOpenViking, error
from support.homes import QUICK, wait_until
from support.logs import append

JANUARY = parse_date("2025-01-15")
PATIENT = "poll_interval_seconds = 0.1\ncommit.commit_idle_seconds = 600\n"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(foreground, "FIRST_BACKOFF_SECONDS", 0.01)
    yield (server := FakeOpenViking())
    server.stop()


@pytest.fixture
def configure(scratch, server):
    def configure(more="", *harnesses, each=QUICK, url=server.url, retry=5, settle=0.3):
        waits = f"retry_seconds = {retry}\nsettle_seconds = {settle}"
        ingest = f'targets = ["local", "openviking"]\nserver_url = "{url}"\n{waits}\n{more}'
        scratch.configure(*harnesses, ingest=ingest, each=each)

    configure()
    return configure


@pytest.fixture
def backfill(configure, open_service):
    def backfill(harnesses=("claude_code",), **options):
        job = Backfill(open_service().workspace, Request(list(harnesses), **options), lambda *_: None)
        job.run()
        return job.send(lambda note: None)["openviking"]

    return backfill


def talk(scratch, count, session="s1", start=0, **options):
    texts = [f"turn {number} of {session}" for number in range(start, start + count)]
    for number, text in enumerate(texts, start):
        scratch.say(text, ("user", "assistant")[number % 2], session, **{"at": JANUARY + number} | options)
    return texts


def hang_up_after(carry_out):
    carry_out()


def test_a_backfill_creates_appends_in_hundreds_and_commits(scratch, server, configure):
    configure('account = "acme"\nuser = "ada"\napi_key = "k-1"\nmemory_policy = { peer = { enabled = false } }')
    texts = talk(scratch, 230)
    assert scratch.json("backfill")["targets"]["openviking"]["messages"] == 230
    session = server.session(user="ada", account="acme")
    assert server.texts(user="ada", account="acme") == texts
    assert [len(call.body["messages"]) for call in server.calls("/batch")] == [100, 100, 30]
    assert (len(session.archives), session.live) == (1, [])
    assert session.created_with["auto_commit_policy"] is None
    assert session.created_with["memory_policy"] == {"peer": {"enabled": False}}
    assert [message["peer_id"] for message in session.messages[:2]] == ["ada", "claude_code__sonnet"]
    assert parse_date(session.messages[1]["created_at"]) == JANUARY + 1
    assert {request.headers["X-API-Key"] for request in server.requests} == {"k-1"}
    server.requests.clear()
    scratch.run("backfill")
    assert [request.path for request in server.requests] == ["/health"]


@pytest.mark.parametrize(
    ("role", "peer", "model", "expected"),
    [
        ("assistant", "opencode/ark/doubao:1.5", "doubao:1.5", "opencode__ark__doubao-1.5"),
        ("assistant", "pi/router/meta/llama", "meta/llama", "pi__router__meta-llama"),
        ("assistant", "codex/unknown", None, "codex__unknown"),
        ("assistant", "pi/a@b/c@d", "c@d", "pi__a-b__c-d"),
        ("user", "a+b@c.d", None, "a-b@c.d"),
        ("user", "ext-5byg5LiJ", None, "ext-5byg5LiJ"),
        ("user", "..", None, "ext-Li4"),
        ("user", "a@b@c", None, "ext-YUBiQGM"),
    ],
)
def test_peer_ids_keep_to_the_servers_alphabet(role, peer, model, expected):
    assert names.peer_id(Outgoing("", "", role, 0, "", peer, model)) == expected
    assert PEER.fullmatch(expected)


def test_ids_that_clean_to_the_same_name_get_sessions_of_their_own(scratch, server, backfill):
    assert names.session_id("import", Session(1, "pi", "-a: --b/.")) == "import__pi__a-b"
    talk(scratch, 2, "甲"), talk(scratch, 2, "乙")
    backfill()
    assert [len(session.messages) for session in server.sessions.values()] == [2, 2]


def test_only_redacted_conversation_is_sent(scratch, server, backfill):
    scratch.say(f"the key is ghp_{'a1B2c3' * 6} <private>my salary</private>")
    scratch.say("<system-reminder>boilerplate</system-reminder>")
    append(scratch.session_log(), scratch.record("half X pair\u2028").replace(b"X", rb"\ud83d")[:-1])
    assert not backfill()["error"]
    assert server.texts() == ["the key is <redacted> <redacted>", "half \ufffd pair"]


def test_since_harness_and_exclude_hold_for_history_that_is_already_stored(scratch, server, configure, backfill):
    talk(scratch, 2, "old")
    recent = talk(scratch, 1, "recent") + talk(scratch, 1, "recent", start=1, at=parse_date("2026-07-01"))
    talk(scratch, 2, "client", project="secret", at=parse_date("2026-07-01"))
    scratch.configure()
    scratch.run("backfill")
    configure('exclude = ["~/src/secret"]', "claude_code", "codex")
    assert backfill(["codex"])["messages"] == 0
    assert backfill(since=parse_date("2026-06-01"))["messages"] == 2
    assert (server.texts("recent"), len(server.sessions)) == (recent, 1)
    assert backfill()["messages"] == 2
    assert not server.session("client")


def test_what_is_excluded_or_purged_while_it_waits_is_never_sent(scratch, server, configure, backfill, open_service):
    kept = talk(scratch, 2)
    talk(scratch, 2, "regretted"), talk(scratch, 2, "client", project="secret")
    configure(retry=0)
    server.fault = lambda request, carry_out: carry_out() if request.path == "/health" else None
    assert backfill()["waiting"] == 6
    open_service().maintenance.purge("session", "regretted", apply=True)
    assert not scratch.files_holding("import__claude_code__regretted")
    configure('exclude = ["~/src/secret"]')
    server.fault = lambda request, carry_out: carry_out()
    assert backfill()["waiting"] == 0
    assert (server.texts(), len(server.sessions)) == (kept, 1)


def test_a_purge_in_the_middle_of_a_session_stops_its_upload(scratch, server, backfill, open_service):
    def purge_meanwhile(carry_out):
        open_service().maintenance.purge("session", "s1", apply=True)
        return carry_out()

    talk(scratch, 103)
    server.fail_once("/batch", purge_meanwhile)
    assert not backfill()["error"]
    assert len(server.texts()) == 100


def test_copied_truncated_rewritten_and_reprocessed_logs_repeat_and_lose_nothing(
    scratch, server, backfill, open_service
):
    texts, log = talk(scratch, 4), scratch.session_log()
    backfill()
    shutil.copy(log, log.with_suffix(".copy")).replace(log)
    append(scratch.session_log(project="other"), log.read_bytes())
    backfill()
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:2]))
    backfill()
    log.write_bytes(b"")
    texts += talk(scratch, 8, start=4)
    open_service().maintenance.reprocess()
    backfill()
    assert server.texts() == texts


@pytest.mark.parametrize("auto_commit", [False, True])
@pytest.mark.parametrize(
    "fault",
    [
        lambda carry_out: None,
        hang_up_after,
        lambda carry_out: threading.Timer(0.1, carry_out).start(),
        lambda carry_out: carry_out() and error(500, "INTERNAL"),
        lambda carry_out: threading.Timer(0.1, carry_out).start() or Reply(504),
        lambda carry_out: Reply(200, b"<html>Sign in to the network</html>"),
    ],
    ids=["lost", "answer lost", "lands late", "stored then 500", "gateway timeout", "captive portal"],
)
def test_an_append_of_unknown_outcome_lands_exactly_once(scratch, server, configure, backfill, fault, auto_commit):
    configure(settle=0.6)
    texts, server.auto_commit = talk(scratch, 2), auto_commit
    backfill()
    texts += talk(scratch, 150, start=2)
    server.fail_once("/batch", fault)
    report = backfill()
    assert (report["messages"], report["waiting"], report["error"]) == (150, 0, None)
    assert (server.texts(), server.session().live) == (texts, [])


@pytest.mark.parametrize("seed", range(3))
def test_faults_on_any_request_change_nothing_in_the_end(scratch, server, configure, backfill, seed):
    chance = random.Random(seed)

    def unreliable(request, carry_out):
        server.auto_commit = chance.random() < 0.3
        faults = [lambda: None, lambda: hang_up_after(carry_out), lambda: error(503, "UNAVAILABLE")]
        return chance.choice(faults)() if chance.random() < 0.15 else carry_out()

    configure(settle=0.05, retry=30)
    server.fault, said = unreliable, {f"s{number}": [] for number in range(5)}
    for turn in range(3):
        for name, texts in said.items():
            texts += talk(scratch, chance.choice([1, 7, 120]), name, start=len(texts))
        assert not backfill(reset=turn == 1)["error"]
    assert {name: server.texts(name) for name in said} == said
    assert not any(session.live for session in server.sessions.values())


@pytest.mark.parametrize(("ending", "lands"), [("/batch", True), ("/batch", False), ("/commit", False)])
def test_a_kill_during_a_request_loses_and_repeats_nothing(scratch, server, backfill, ending, lands):
    def kill(carry_out):
        process.kill()
        if lands:
            carry_out()

    texts = talk(scratch, 150)
    server.fail_once(ending, kill)
    process = scratch.spawn("backfill")
    assert process.wait(60) == -9
    assert not backfill()["error"]
    assert (server.texts(), server.session().live) == (texts, [])


def test_a_damaged_journal_sends_nothing_twice(scratch, server, backfill):
    texts = talk(scratch, 3)
    backfill()
    texts += talk(scratch, 2, start=3)
    for file in scratch.lored.glob("state/state.db*"):
        file.unlink()
    (scratch.lored / "state/state.db").write_bytes(b"not a database" * 100)
    scratch.run("backfill", exit=None)
    assert not backfill()["error"]
    assert server.texts() == texts


def test_a_rejected_message_is_set_aside_and_counted(scratch, server, backfill, open_service):
    server.longest_text = 50
    before = talk(scratch, 5)
    scratch.say("confidential words " * 10)
    after = talk(scratch, 5, start=5)
    assert "1 of the messages" in backfill()["error"]
    assert (server.texts(), server.session().live) == (before + after, [])
    status = open_service().health.status()["targets"]["openviking"]
    assert status["backlog"] == 0
    assert "1 set aside" in status["detail"]
    assert not backfill()["error"]


def test_a_server_that_is_down_fails_the_backfill_and_shows_in_status(scratch, server, configure, backfill):
    configure(retry=0.2)
    texts = talk(scratch, 2)
    server.stop()
    done = scratch.run("backfill", exit=1)
    assert done.stderr.splitlines()[-1] == f"lored: openviking: cannot connect to {server.url}"
    assert scratch.texts() == texts
    status = scratch.json("status")["targets"]["openviking"]
    assert (status["backlog"], status["last_error"]) == (2, f"cannot connect to {server.url}")
    configure(retry=20)
    threading.Timer(0.3, server.start).start()
    assert not backfill()["error"]
    assert server.texts() == texts
    assert scratch.json("status")["targets"]["openviking"]["last_error"] is None


def test_a_wrong_key_fails_at_once_and_is_never_shown(scratch, server, configure):
    server.keys = {"right": ("acme", "ada")}
    configure('api_key = "wrong-key-123"', retry=600)
    talk(scratch, 2)
    done = scratch.run("backfill", exit=1)
    assert "401 Unauthorized; check api_key" in done.stderr
    assert "wrong-key-123" not in done.stdout + done.stderr + scratch.run("status").stdout
    assert scratch.files_holding("wrong-key-123") == [scratch.config]


def test_a_bad_memory_policy_sets_no_message_aside(scratch, server, configure, backfill):
    configure("memory_policy = { banana = 1 }")
    talk(scratch, 2)
    report = backfill()
    assert "check memory_policy" in report["error"]
    assert report["waiting"] == 2


def test_neither_a_redirect_nor_a_proxy_gets_the_key(scratch, server, configure, backfill, monkeypatch):
    elsewhere = FakeOpenViking()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url)
    configure('api_key = "k-1"')
    talk(scratch, 2)
    server.fault = lambda request, carry_out: Reply(307, headers=(("Location", elsewhere.url + request.path),))
    assert "redirects are not followed" in backfill()["error"]
    elsewhere.stop()
    assert not elsewhere.requests


def test_progress_is_kept_for_each_server_user_and_key(scratch, server, configure, backfill):
    texts, second = talk(scratch, 3), FakeOpenViking()
    backfill()
    configure(url=second.url)
    backfill()
    second.stop()
    configure('user = "ada"')
    backfill()
    configure(url=server.url.replace("127.0.0.1", "localhost"))
    assert backfill()["messages"] == 0
    assert server.texts() == second.texts() == server.texts(user="ada") == texts
    server.keys = {"one": ("acme", "one"), "two": ("acme", "two")}
    for key in ("one", "two", "one"):
        configure(f'api_key = "{key}"')
        backfill()
        assert server.texts(user=key, account="acme") == texts


def test_reset_rebuilds_the_selected_sessions_only(scratch, server, backfill):
    texts = talk(scratch, 3, at=parse_date("2026-07-01"))
    talk(scratch, 2, "old")
    backfill()
    server.session().live.append({"role": "user", "parts": [{"text": "a stray"}]})
    old = server.session("old")
    assert backfill(reset=True, since=parse_date("2026-06-01"))["messages"] == 3
    assert server.texts() == texts
    assert server.session("old") is old


def test_a_dry_run_estimates_tokens_and_touches_nothing(scratch, server, backfill):
    scratch.say("word " * 800)
    first = scratch.json("backfill", "--dry-run")["targets"]["openviking"]
    assert first["messages"] == 1
    assert first["tokens"] > 1000
    assert not server.requests
    assert [path.name for path in scratch.lored.iterdir()] == ["config.toml"]
    backfill()
    assert backfill(dry_run=True)["tokens"] == 0
    assert backfill(dry_run=True, reset=True)["tokens"] == first["tokens"]


def test_several_sessions_are_sent_at_once_and_one_that_fails_holds_up_no_other(scratch, server, configure, backfill):
    together = threading.Barrier(4, timeout=20)

    def meet(request, carry_out):
        if request.path.endswith("cursed"):
            return error(500, "INTERNAL")
        if request.path.endswith("/batch"):
            together.wait()
        return carry_out()

    configure(retry=0)
    server.fault = meet
    for name in ("cursed", "a", "b", "c", "d"):
        talk(scratch, 1, name)
    report = backfill()
    assert (report["messages"], report["waiting"]) == (4, 1)


def test_the_daemon_sends_what_is_said_while_the_target_is_on(scratch, server, configure):
    def is_stored(text):
        scratch.say(text)
        return wait_until(lambda: text in scratch.texts())

    history = talk(scratch, 2)
    with scratch.daemon():
        scratch.run("flush")
        is_stored("while on")
        wait_until(lambda: server.texts() == ["while on"] and not server.session().live)
        scratch.configure()
        scratch.run("reload")
        is_stored("while off")
        configure()
        scratch.run("reload")
        scratch.say("on again")
        scratch.run("flush")
        assert server.texts() == ["while on", "on again"]
        scratch.run("backfill")
    assert server.texts() == ["while on", "on again", *history, "while off"]


def test_commits_follow_the_policy_and_the_last_is_made_at_shutdown(scratch, server, configure):
    configure(each=f"{PATIENT}commit.commit_token_threshold = 50\ncommit.keep_recent_count = 1")
    with scratch.daemon():
        scratch.run("flush")
        scratch.say("short")
        wait_until(lambda: scratch.json("status")["targets"]["openviking"]["backlog"] == 1)
        assert not server.requests
        scratch.say(long := "long " * 50 + "enough")
        wait_until(lambda: server.session() and server.session().archives)
        assert server.texts() == ["short"]
    assert (server.texts(), server.session().live) == (["short", long], [])


def test_a_server_that_hangs_or_is_down_holds_up_nothing_here(scratch, server, configure):
    release = threading.Event()
    server.fail_once("/batch", lambda carry_out: release.wait(60) and carry_out())
    with scratch.daemon():
        scratch.run("flush")
        scratch.say("hello")
        wait_until(lambda: server.calls("/batch"))
        scratch.say(rule := "From now on, always use pnpm, never npm.")
        wait_until(lambda: "pnpm" in scratch.markdown())
        scratch.run("reprocess")
        release.set()
        wait_until(lambda: server.texts() == ["hello", rule] and not server.session().live)
        server.stop()
        scratch.say("while down")
        assert "cannot connect" in scratch.run("flush", exit=1).stderr
        assert "cannot connect" in scratch.run("status").stdout
        scratch.run("pause")
        server.start()
        scratch.run("flush")
    assert server.texts() == ["hello", rule, "while down"]


def test_the_daemon_and_backfills_together_send_each_message_once(scratch, server, configure):
    server.fault = lambda request, carry_out: time.sleep(0.02) or carry_out()
    said = {f"s{number}": talk(scratch, 120, f"s{number}") for number in range(12)}
    with scratch.daemon():
        scratch.run("flush")
        backfills = [scratch.spawn("backfill") for _ in range(2)]
        while any(process.poll() is None for process in backfills):
            said["s0"] += talk(scratch, 1, "s0", start=len(said["s0"]), at=None)
            time.sleep(0.15)
        assert [process.returncode for process in backfills] == [0, 0]
        scratch.run("flush")
    assert {name: sorted(server.texts(name)) for name in said} == {name: sorted(said[name]) for name in said}


def test_flush_without_a_daemon_sends_what_waits(scratch, server, configure, backfill):
    configure(retry=0)
    texts = talk(scratch, 2)
    server.stop()
    backfill()
    server.start()
    scratch.run("flush")
    assert server.texts() == texts


def test_nothing_of_it_is_loaded_unless_configured(scratch):
    scratch.configure()
    script = """if True:
        import sys
        from lored.clients.client import Client
        from lored.daemon import process
        assert Client().service.health.status()["targets"] == {}
        assert not [name for name in sys.modules if name.startswith(("httpx", "lored.daemon.targets.openviking"))]"""
    subprocess.run([sys.executable, "-c", script], env=scratch.env, check=True)
