"""Switching from `openviking-server ingest`: its ov.conf, its variables and its state.db."""

import fcntl
import json
import sqlite3
from contextlib import closing

import pytest

from lored.daemon.backfill import Backfill, Request
from lored.daemon.home import Home
from lored.daemon.settings import load_settings
from lored.daemon.targets.openviking.importer import Row, behind_cursors, on_server
from lored.daemon.targets.openviking.server import Part, Stored
from lored.daemon.targets.outbox import Outgoing
from lored.daemon.views import iso
from lored.daemon.workspace import Workspace
from lored.memory.errors import BadInput
from support.fake_openviking import FakeOpenViking, Session
from support.homes import wait_until
from support.logs import write

THEN = 1_736_900_000
NAME = "earlier__claude_code__s1"
CLAUDE = {"claude_code": {"enabled": True}}


@pytest.fixture
def server():
    yield (server := FakeOpenViking())
    server.stop()


def ov_conf(scratch, **ingest):
    text = json.dumps({"storage": {"workspace": "/data"}, "ingest": {"enabled": True, "harnesses": CLAUDE} | ingest})
    return write(scratch.root / "ov.conf", f"\ufeff{text}".encode())


def settings(scratch, **ingest):
    return load_settings(Home(scratch.lored, ov_conf(scratch, **ingest)))


def backfill(scratch, server, **options):
    workspace = Workspace(Home(scratch.lored), settings(scratch, server_url=server.url))
    job = Backfill(workspace, Request(["claude_code"], **options), lambda *_: None)
    job.run()
    report = job.send(lambda note: None)["openviking"]
    workspace.journal.close()
    return report


def talk(scratch, numbers, at=None):
    for number in numbers:
        scratch.say(f"turn {number}", at=at or THEN + number * 10)


def import_as_they_do(server, numbers, name=NAME):
    session = server.sessions.setdefault(("default", "default", name), Session({}))
    session.live += [
        {"role": "user", "parts": [{"text": f"turn {n}"}], "created_at": iso(THEN + n * 10)} for n in numbers
    ]


def save_their_state(scratch, **columns):
    status = scratch.session_log().stat()
    cursor = json.dumps({"offset": status.st_size, "inode": status.st_ino})
    row = {"harness": "claude_code", "native_session_id": "s1", "ov_session_id": NAME, "cursor_value": cursor}
    row |= {"locator": str(scratch.session_log())} | columns
    with closing(sqlite3.connect(path := write(scratch.root / ".openviking/ingest/state.db", b""))) as db, db:
        db.execute("PRAGMA journal_mode=WAL")
        db.execute(f"CREATE TABLE ingest_cursor ({', '.join(row)})")
        db.execute(f"INSERT INTO ingest_cursor VALUES ({', '.join('?' * len(row))})", list(row.values()))
    return path


def turns(count):
    return [f"turn {number}" for number in range(count)]


def test_an_ov_conf_keeps_its_defaults_and_may_hold_keys_that_we_lack(scratch, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", 'k"\\1')
    harnesses = {
        "codex": {"enabled": True, "novel": 1, "paths": None, "commit": {"keep_recent_count": 2, "novel": 1}},
        "mimo": {"enabled": False},
    }
    found = settings(scratch, server_url="$OPENVIKING_URL", api_key="${TEAM_KEY}", harnesses=harnesses, novel=1)
    assert (found.ingest.targets, found.enabled_harnesses()) == (["openviking"], ["codex"])
    assert (found.harness("codex").mode, found.harness("codex").commit.keep_recent_count) == ("backfill", 2)
    assert (found.ingest.server_url, found.ingest.api_key) == ("http://localhost:1933", 'k"\\1')


@pytest.mark.parametrize(
    ("ingest", "named"),
    [
        ({"harnesses": {"mimo": {"enabled": True}}}, "unknown harness 'mimo'"),
        ({"harnesses": {"codex": {"enabled": True, "mode": "all"}}}, "ingest.harnesses.codex.mode"),
        ({"harnesses": ["codex"]}, "ingest.harnesses"),
        ({"server_url": "localhost:1933"}, "server_url"),
        ({"server_url": "http://ada:hunter2@localhost"}, "server_url"),
        ({"api_key": "hunter2\nX-Other: 1"}, "api_key"),
    ],
)
def test_a_bad_value_is_named_and_not_repeated(scratch, ingest, named):
    with pytest.raises(BadInput, match=named) as caught:
        settings(scratch, **ingest)
    assert "hunter2" not in str(caught.value)


def test_the_address_and_key_come_from_the_same_places_as_theirs(scratch, monkeypatch):
    def found(**ingest):
        chosen = settings(scratch, **ingest).ingest
        return chosen.server_url, chosen.api_key

    write(scratch.root / ".openviking/ovcli.conf", b'{"url": "http://localhost:1/", "api_key": "client"}')
    assert found() == ("http://localhost:1", "client")
    monkeypatch.setenv("OPENVIKING_URL", "http://localhost:2")
    assert found() == ("http://localhost:2", "")
    monkeypatch.setenv("OPENVIKING_API_KEY", "general")
    assert found(server_url="http://localhost:3") == ("http://localhost:3", "general")
    monkeypatch.setenv("OPENVIKING_INGEST_SERVER_URL", "http://localhost:4")
    monkeypatch.setenv("OPENVIKING_INGEST_API_KEY", "ingest")
    assert found(server_url="http://localhost:3", api_key="file") == ("http://localhost:4", "ingest")
    monkeypatch.setenv("OPENVIKING_INGEST_ENABLED", "nope")
    assert not settings(scratch).enabled_harnesses()


def test_no_variable_turns_uploading_on(scratch, server):
    scratch.configure()
    talk(scratch, [0])
    env = {"OPENVIKING_CONFIG_FILE": str(ov_conf(scratch)), "OPENVIKING_INGEST_ENABLED": "1"}
    env |= dict.fromkeys(("OPENVIKING_URL", "OPENVIKING_INGEST_SERVER_URL"), server.url)
    assert scratch.json("backfill", env=env)["targets"] == {}
    assert not server.requests


def test_their_commands_and_flags_work(scratch, server):
    config = "--config", ov_conf(scratch, server_url=server.url)
    talk(scratch, range(2))
    scratch.run("backfill", "-H", "claude", *config, exit=2)
    scratch.run("backfill", "--since", "banana", *config, exit=2)
    scratch.run("backfill", "-H", "claude_code", "--since", "2026-06-01", *config)
    assert not server.sessions
    with scratch.daemon("run", *config):
        wait_until(lambda: server.texts() == turns(2) and not server.session().live)
    assert scratch.json("status", "-H", "claude_code", *config)["targets"]["openviking"]["backlog"] == 0


@pytest.mark.parametrize("at", [None, THEN], ids=["times apart", "all at one time"])
def test_what_their_cursor_covers_is_not_sent_even_if_the_server_has_dropped_it(scratch, server, at):
    talk(scratch, range(3), at)
    state = save_their_state(scratch)
    before = state.read_bytes()
    talk(scratch, range(3, 5), at)
    assert backfill(scratch, server, dry_run=True)["messages"] == 2
    assert backfill(scratch, server)["messages"] == 2
    assert server.texts(NAME) == turns(5)[3:]
    assert (list(state.parent.iterdir()), state.read_bytes()) == ([state], before)
    backfill(scratch, server, reset=True)
    assert server.texts(NAME) == turns(5)


@pytest.mark.parametrize("landed", [3, 5])
def test_their_unconfirmed_batch_is_sent_only_if_it_did_not_land(scratch, server, landed):
    talk(scratch, range(3))
    save_their_state(scratch, pend_count=2, needs_commit=1)
    talk(scratch, range(3, 6))
    import_as_they_do(server, range(landed))
    backfill(scratch, server)
    assert server.texts(NAME) == turns(6)


def test_a_commit_that_they_owe_is_made(scratch, server):
    talk(scratch, range(3))
    save_their_state(scratch, needs_commit=1)
    import_as_they_do(server, range(3))
    assert backfill(scratch, server)["messages"] == 0
    assert (server.texts(NAME), server.session(NAME).live) == (turns(3), [])


def test_a_log_that_was_replaced_is_judged_by_what_the_server_holds(scratch, server):
    talk(scratch, range(4))
    save_their_state(scratch)
    import_as_they_do(server, range(4))
    scratch.session_log().rename(scratch.root / "old")
    talk(scratch, range(2, 8))
    backfill(scratch, server)
    assert server.texts(NAME) == turns(8)


def test_without_their_state_the_server_alone_prevents_repeats(scratch, server):
    talk(scratch, range(5))
    import_as_they_do(server, range(3), "import__claude_code__s1")
    server.session().commit()
    backfill(scratch, server)
    assert server.texts() == turns(5)


def test_their_state_does_not_keep_history_from_a_second_server(scratch, server):
    talk(scratch, range(3))
    save_their_state(scratch)
    backfill(scratch, server)
    backfill(scratch, second := FakeOpenViking())
    second.stop()
    assert (server.sessions, second.texts()) == ({}, turns(3))


def test_nothing_is_sent_while_their_importer_runs_or_its_state_is_unreadable(scratch, server):
    talk(scratch, range(2))
    with write(scratch.root / ".openviking/ingest/ingest.lock", b"").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "is running" in backfill(scratch, server)["error"]
    write(scratch.root / ".openviking/ingest/state.db", b"rubbish" * 200)
    assert "cannot read" in backfill(scratch, server)["error"]
    assert not server.sessions


def test_a_database_cursor_goes_by_time_and_then_id():
    messages = [
        Outgoing(id, id, "user", THEN + late, "") for id, late in (("z", 0), ("a", 1), ("b", 1), ("c", 1), ("0", 2))
    ]
    row = Row(NAME, json.dumps({"time": (THEN + 1) * 1000, "id": "b"}), "", False)
    assert behind_cursors([row], messages).keys == {"z", "a", "b"}


def test_their_last_turn_is_known_though_its_time_differs_a_little():
    stored = [Stored("assistant", iso(THEN), [Part("done")])]
    messages = [Outgoing(key, "", "assistant", THEN + 0.2, "done") for key in ("same", "said again")]
    assert on_server(stored, messages).keys == {"same"}
