"""What can go wrong with an agent's files and databases, each both live and across restarts."""

import errno
import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.database_logs import OpenCode1
from support.homes import Scratch, wait_until
from support.logs import append, write
from support.pipelines import ON_DEMAND, Polled


@pytest.fixture(params=["live", "restarted"])
def polled(request, scratch):
    """Afterwards, another source must still be moving and every cursor must be at its end."""
    scratch.configure("claude_code", "opencode", each=ON_DEMAND)
    with Polled(scratch, restarts=request.param == "restarted") as polled:
        yield polled
        scratch.say("a bystander", session="bystander", project="loom")
        assert "a bystander" in polled.poll()
        wait_until(lambda: polled.poll() and all(polled.status(h)["backlog"] == 0 for h in ("claude_code", "opencode")))


@pytest.fixture
def log(scratch):
    return scratch.session_log()


@pytest.fixture
def lines(scratch):
    return {name: scratch.record(name) for name in ("one", "two", "six", "ten")}


@pytest.fixture
def database(scratch):
    database = OpenCode1(scratch.root / OpenCode1.root)
    database.open("ses_1")
    yield database
    database.db.close()


def test_a_line_cut_at_every_byte_is_stored_once_when_whole(polled, log):
    line = '{"type":"user","uuid":"u","sessionId":"s1","message":{"role":"user","content":"好"}}'.encode()
    for index in range(len(line)):
        assert polled.poll() == []
        append(log, line[index : index + 1])
    assert polled.poll() == ["好"]
    append(log, b"\n")
    assert (polled.poll(), polled.status()["skipped"]) == (["好"], 0)


@pytest.mark.parametrize(
    "bad",
    [
        lambda: b'{"type":"user","message":{"content":"' + b"x" * (33 << 20) + b'"}}',
        lambda: b'{"type":"user",oops}',
        lambda: b"\xff\xfe\xfd",
        lambda: b'{"type":"user","x":' + b"[" * 100_000,
    ],
    ids=["oversized", "json", "utf8", "nesting"],
)
def test_a_bad_line_is_counted_once_and_the_next_is_read(polled, log, lines, bad):
    write(log, lines["one"] + bad() + b"\n" + lines["two"])
    polled.poll()
    append(log, lines["six"])
    assert (polled.poll(), polled.status()["skipped"]) == (["one", "two", "six"], 1)


def test_a_lone_surrogate_does_not_stop_a_session(polled, log, lines):
    write(log, lines["one"].replace(b'"one"', b'"one\\ud83d"').replace(b"kiln", b"ki\\udc00ln") + lines["two"])
    assert [text[:3] for text in polled.poll()] == ["one", "two"]


def test_records_after_runs_of_nuls_are_recovered(polled, log, lines):
    write(log, b"\0" * (5 << 20) + lines["one"] + b"\0" * 4096)
    assert polled.poll() == ["one"]
    append(log, lines["two"])
    assert polled.poll() == ["one", "two"]


def test_empty_files_with_one_header_and_one_name_each_grow(polled, scratch):
    logs = [write(scratch.session_log(project=name), b"") for name in "ab"]
    for _ in range(2):
        assert polled.poll() == []
        for log in logs:
            append(log, b'{"type":"summary"}\n')
    for name in "ab":
        scratch.say(name, project=name)
    assert sorted(polled.poll()) == sorted(polled.poll()) == ["a", "b"]


def test_new_content_under_an_old_inode_is_read_and_old_content_under_a_new_one_is_not(polled, log, lines):
    write(log, lines["one"])
    polled.poll()
    os.replace(shutil.copy(log, log.with_suffix(".copy")), log)
    assert polled.poll() == ["one"]
    write(log, lines["two"] + lines["six"])
    assert sorted(polled.poll()) == ["one", "six", "two"]


def test_a_file_rotated_by_rename_is_drained(polled, log, lines):
    write(log, lines["one"])
    polled.poll()
    append(log, lines["two"])
    log.rename(log.with_name("old.jsonl"))
    write(log, lines["six"])
    assert sorted(polled.poll()) == ["one", "six", "two"]


def test_a_truncated_file_loses_and_repeats_nothing_even_if_it_regrows(polled, log, lines):
    write(log, lines["one"] + lines["two"])
    polled.poll()
    write(log, lines["one"])
    assert polled.poll() == ["one", "two"]
    write(log, lines["six"] + lines["ten"] + lines["one"])
    assert sorted(polled.poll()) == ["one", "six", "ten", "two"]


def test_a_rewrite_that_keeps_size_and_mtime_is_noticed(polled, log, lines):
    before = write(log, lines["one"] + lines["two"]).stat()
    polled.poll()
    write(log, lines["one"] + lines["six"])
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert log.stat().st_size == before.st_size
    assert polled.poll() == ["one", "two", "six"]


def test_a_folder_that_vanishes_and_returns_is_resumed(polled, scratch, log, lines):
    write(log, lines["one"] + b"bad\n")
    polled.poll()
    (scratch.root / ".claude").rename(scratch.root / "away")
    assert polled.poll() == ["one"]
    (scratch.root / "away").rename(scratch.root / ".claude")
    append(log, lines["two"])
    assert (polled.poll(), polled.status()["skipped"]) == (["one", "two"], 1)


@pytest.mark.parametrize("call", ["scandir", "open"])
@pytest.mark.parametrize("code", [errno.EACCES, errno.EMFILE, errno.EIO], ids=errno.errorcode.get)
def test_a_failing_system_call_is_reported_and_heals_by_itself(polled, log, lines, monkeypatch, call, code):
    write(log, lines["one"])
    polled.poll()
    append(log, lines["two"])
    log.with_name("touched").touch()
    real = getattr(os, call)

    def failing(path, *args, **options):
        if str(path) in (str(log), str(log.parent)):
            raise OSError(code, os.strerror(code), str(path))
        return real(path, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, call, failing)
        polled.poll()
        assert polled.status()["health"] == "error"
        assert os.strerror(code) in polled.status()["last_error"]
    append(log, lines["six"])
    assert (polled.poll(), polled.status()["health"]) == (["one", "two", "six"], "ok")


def test_links_and_fifos_cause_no_hang_no_double_read_and_no_way_out(polled, scratch, log, lines):
    write(log, lines["one"])
    outside = write(scratch.root / "outside/s9.jsonl", lines["two"])
    links = {"alias.jsonl": log, "loop.jsonl": "loop.jsonl", "dangling.jsonl": "gone", "out.jsonl": outside}
    for name, target in links.items():
        log.with_name(name).symlink_to(target)
    log.parent.with_name("out").symlink_to(outside.parent)
    os.mkfifo(log.with_name("fifo.jsonl"))
    assert (polled.poll(), polled.status()["sources"]) == (["one"], 1)
    log.with_name("alias.jsonl").unlink()
    log.with_name("alias.jsonl").symlink_to(outside)
    assert polled.poll() == ["one"]


@pytest.mark.parametrize("jump", [-400 * 86_400, 400 * 86_400])
def test_a_jump_of_the_clock_skips_nothing_and_archives_nothing(polled, scratch, monkeypatch, jump):
    scratch.say("From now on, always use pnpm instead of npm in this repo.")
    polled.poll()
    real = time.time
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: real() + jump)
        scratch.say("during")
        polled.poll()
        polled.service.tidy()
    scratch.say("after")
    assert polled.poll()[1:] == ["during", "after"]
    assert [memory["state"] for memory in polled.service.memories.listing("all")] == ["active"]


def test_logs_that_grow_without_a_message_are_reported_as_drift(polled, log):
    write(log, b'{"kind":"utterance","words":"a new format"}\n' * 50)
    polled.poll()
    assert polled.status()["health"] == "drift"


@pytest.mark.parametrize("fault", ["busy", "corrupt", "schema"])
def test_a_database_in_trouble_backs_off_with_a_reason_and_is_resumed(polled, database, fault):
    database.talk("ses_1", "one", "two")
    polled.poll()
    database.say("ses_1", "user", "six")
    database.say("ses_1", "assistant", "ten")
    database.db.close()
    good = database.path.read_bytes()
    with closing(sqlite3.connect(database.path, isolation_level=None)) as owner:
        if fault == "busy":
            owner.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM session")
        elif fault == "schema":
            owner.executescript("ALTER TABLE message RENAME TO utterance; ALTER TABLE session RENAME TO thread")
        else:
            database.path.write_bytes(b"damage" + good[6:])
        assert polled.poll() == ["one", "two"]
        assert str(database.path) in polled.status("opencode")["last_error"]
    database.path.write_bytes(good)
    assert (polled.poll(), polled.status("opencode")["last_error"]) == (["one", "two", "six", "ten"], None)


def test_rows_in_the_wal_are_seen_and_the_owner_is_never_disturbed(polled, database):
    database.talk("ses_1", "one", "two")
    assert polled.poll() == ["one", "two"]
    assert database.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    database.talk("ses_1", "six", "ten")
    database.db.close()
    before = database.path.read_bytes()
    assert polled.poll() == ["one", "two", "six", "ten"]
    assert (list(database.path.parent.iterdir()), database.path.read_bytes()) == ([database.path], before)


def test_a_database_that_is_vacuumed_or_replaced_loses_and_repeats_nothing(polled, database):
    database.talk("ses_1", "one", "two")
    polled.poll()
    database.db.executescript("DELETE FROM message WHERE rowid = 2; VACUUM")
    database.talk("ses_1", "six", "ten")
    assert polled.poll() == ["one", "two", "six", "ten"]
    database.talk("ses_1", "more", "last")
    database.db.execute("VACUUM INTO ?", [str(copy := database.path.with_name("copy"))])
    database.db.close()
    copy.replace(database.path)
    assert polled.poll() == ["one", "two", "six", "ten", "more", "last"]


OPERATIONS = ["append", "append", "half", "truncate", "rotate", "rewrite", "replace", "restart", "poll", "poll"]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(OPERATIONS), st.integers(0, 3)), min_size=4, max_size=16))
def test_whatever_was_whole_at_a_poll_is_stored_exactly_once(monkeypatch, steps):
    with tempfile.TemporaryDirectory() as root, Polled(scratch := Scratch(root)) as polled:
        monkeypatch.setenv("HOME", root)
        scratch.configure(each=ON_DEMAND)
        log, current, rotated, expected, torn = write(scratch.session_log(), b""), {}, {}, set(), None
        for number, (operation, count) in enumerate([*steps, ("poll", 0)]):
            new = {f"{number}.{n}": scratch.record(f"{number}.{n}") for n in range(count + 1)}
            if torn and operation not in ("poll", "restart"):
                append(log, torn[1][40:])
                current[torn[0]], torn = torn[1], None
            match operation:
                case "append":
                    append(log, b"".join(new.values()))
                    current |= new
                case "half":
                    torn = new.popitem()
                    append(log, torn[1][:40])
                case "truncate":
                    current = dict(list(current.items())[:count])
                    os.truncate(log, sum(map(len, current.values())))
                case "rotate":
                    log.rename(log.with_name(f"{number}.jsonl"))
                    rotated, current = rotated | current, {}
                    log.touch()
                case "rewrite" | "replace":
                    current = new | dict(list(current.items())[count:])
                    target = log if operation == "rewrite" else log.with_suffix(".new")
                    write(target, b"".join(current.values())).replace(log)
                case "restart":
                    polled.stop()
                case "poll":
                    expected |= current.keys() | rotated.keys()
                    assert sorted(polled.poll()) == sorted(expected)
