import shutil
import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory.search import history
from lored.memory.search.history import Entry, Filter, HistoryIndex, IndexDamaged

MARCH = datetime(2025, 3, 10, 12).timestamp()
DAY = 86400


def entry(seq, text, **fields):
    """A message alone in its session, unless `fields` says otherwise."""
    return Entry(seq, seq, 0, 1, "codex", "user", None, MARCH, text)._replace(**fields)


def found(index, query, limit=10, **wanted):
    return [seq for seq, _ in index.search(query, limit, Filter(**wanted))]


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def index(folder):
    return HistoryIndex(folder)


TEXTS = [
    "We deployed the services on Friday",
    "call parseHTTPResponse first",
    "raise max_poll_interval in src/worker/settle.py",
    "项目用pnpm安装依赖，数据库迁移要能回滚",
    "我家的猫很胖",
    "GitHub is down",
    "to be or not to be",
    "she bought a café in Zürich",
    "the PostgreSQL replica lags",
    "nul\0byte and half \ud83d a pair",
]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    index = HistoryIndex(tmp_path_factory.mktemp("mixed"))
    index.add(entry(seq, text) for seq, text in enumerate(TEXTS, 1))
    return index


@pytest.mark.parametrize(
    ("query", "seq"),
    [
        ("deploying service", 1),
        ("http", 2),
        ("parsehttpresponse", 2),
        ("parse_http_response", 2),
        ("maxPollInterval", 3),
        ("worker/settle.py", 3),
        ("pnpm", 4),
        ("ＰＮＰＭ", 4),
        ("数据库", 4),
        ("怎么回滚", 4),
        ("据库", 4),
        ("猫", 5),
        ("谁的猫", 5),
        ("github", 6),
        ("not to be", 7),
        ("buy", 8),
        ("cafe\u0301 zurich", 8),
        ("postgres", 9),
        ("byte", 10),
        ('text:"replica" AND -(lags^2', 9),
    ],
)
def test_a_word_is_found_however_it_is_written(mixed, query, seq):
    assert found(mixed, query)[0] == seq


@pytest.mark.parametrize(
    "query", ["", " ", "?", "\0", "\udc00", "*", "x" * 160_000, "aB" * 80_000, "鑫" * 160_000], ids=len
)
def test_a_query_with_no_known_word_finds_nothing(mixed, query):
    assert found(mixed, query) == []


def test_the_request_after_a_long_paste_is_still_read(mixed):
    assert found(mixed, " ".join(f"w{n}" for n in range(30_000)) + " replica") == [9]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=8) | st.sampled_from([*TEXTS, "when", "?", "2025-02-31", "13月", "in May", "0 June"])))
def test_any_text_is_a_valid_query(mixed, pieces):
    hits = mixed.search(" ".join(pieces), 3, Filter())
    assert len(dict(hits)) == len(hits) <= 3
    assert [score for _, score in hits] == sorted((score for _, score in hits), reverse=True)


@pytest.mark.parametrize("query", ["kiwi", "What about the kiwi?", "What did Ana do on 2025-03-11?"])
@pytest.mark.parametrize(
    ("wanted", "seqs"),
    [
        ({}, {1, 2, 3}),
        ({"places": [2, 9]}, {2}),
        ({"places": []}, set()),
        ({"harness": "pi"}, {3}),
        ({"role": "assistant"}, {2}),
        ({"since": MARCH + 2 * DAY}, {2, 3}),
        ({"until": MARCH + 2 * DAY}, {1}),
        ({"places": [1], "since": MARCH + 2 * DAY}, {3}),
    ],
)
def test_a_filter_holds_for_matches_and_for_their_neighbours(index, query, wanted, seqs):
    index.add(
        [
            entry(1, "kiwi", sender="Ana", time=MARCH + DAY),
            entry(2, "kiwi", session=1, turn=1, place=2, role="assistant", time=MARCH + 2 * DAY),
            entry(3, "kiwi", session=1, turn=2, harness="pi", time=MARCH + 3 * DAY),
        ]
    )
    assert set(found(index, query, **wanted)) == seqs


def test_a_question_finds_the_answer_in_the_next_turn_and_keywords_do_not(index):
    index.add([entry(1, "Which port does grafana use?"), entry(2, "lunch"), entry(3, "3000", session=1, turn=1)])
    assert set(found(index, "What is the grafana port?")) == {1, 3}
    assert found(index, "grafana port") == [1]


def test_words_side_by_side_beat_words_apart(index):
    index.add([entry(1, "connection pool alpha beta gamma delta"), entry(2, "connection alpha beta gamma delta pool")])
    assert found(index, "connection pool") == [1, 2]


def test_a_synonym_or_translation_is_found_below_the_word_itself(index):
    index.add([entry(1, "kubernetes"), entry(2, "k8s"), entry(3, "死锁")])
    assert found(index, "kubernetes") == [1, 2]
    assert found(index, "deadlock") == [3]


def test_a_long_chinese_word_weighs_as_much_as_a_short_one(index):
    index.add([entry(1, "又有内存泄漏"), entry(2, "看看新的日志")])
    assert found(index, "内存泄漏 日志") == [1, 2]


def test_a_named_speaker_is_favoured(index):
    index.add([entry(1, "sailing is fun", sender="Ana Silva"), entry(2, "sailing is fun", sender="王小明")])
    assert found(index, "What does Ana think of sailing?") == [1, 2]
    assert found(index, "王小明 sailing") == [2, 1]


@pytest.mark.parametrize("when", ["2025-03-10", "10 March 2025", "Mar 10th, 2025", "March 2025", "2025年3月10日"])
def test_a_named_date_is_favoured(index, when):
    index.add([entry(1, "the outage"), entry(2, "the outage", time=MARCH + 90 * DAY)])
    assert found(index, f"outage {when}") == [1, 2]


def test_a_question_about_yesterday_needs_no_shared_word(index):
    index.add([entry(1, "kiwi", time=(datetime.now() - timedelta(days=1)).timestamp()), entry(2, "kiwi")])
    assert found(index, "What did we do yesterday?") == [1]


def test_the_limit_may_be_any_size(index):
    index.add(entry(seq, "kiwi") for seq in range(1, 301))
    assert [len(found(index, "kiwi", limit)) for limit in (0, 1, 200, 10**12)] == [0, 1, 200, 300]


def test_a_missing_index_is_empty_and_reading_does_not_create_it(index, folder):
    assert (index.position(), found(index, "kiwi")) == (0, [])
    assert not folder.exists()


def test_a_reader_sees_what_another_writer_adds_and_clears(index, folder):
    writer = HistoryIndex(folder)
    writer.add([entry(1, "kiwi")])
    assert (index.position(), found(index, "kiwi")) == (1, [1])
    writer.add([entry(5, "kiwi")])
    assert (index.position(), found(index, "kiwi")) == (5, [5, 1])
    writer.clear()
    assert (index.position(), found(index, "kiwi"), folder.exists()) == (0, [], False)
    writer.add([entry(2, "kiwi")])
    assert (index.position(), found(index, "kiwi")) == (2, [2])


def test_a_search_during_a_write_sees_the_last_commit(index):
    index.add([entry(1, "kiwi")])
    seen = []

    def entries():
        yield entry(2, "kiwi")
        seen.extend(found(index, "kiwi"))

    index.add(entries())
    assert seen == [1]


def test_readers_never_fail_while_a_writer_adds_and_clears(index, folder):
    writer, done = HistoryIndex(folder), threading.Event()

    def read():
        while not done.wait(0.001):
            assert set(found(index, "kiwi")) <= set(range(1, 11))

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for seq in [*range(1, 11), *range(1, 11)]:
                writer.add([entry(seq, "kiwi")])
                if seq == 10:
                    writer.clear()
        finally:
            done.set()
    for reader in readers:
        reader.result()


def test_a_failed_add_commits_nothing(index):
    index.add([entry(1, "kiwi")])

    def entries():
        yield entry(2, "kiwi")
        raise KeyError

    with pytest.raises(KeyError):
        index.add(entries())
    index.add([entry(3, "kiwi")])
    assert found(index, "kiwi") == [3, 1]


def test_a_killed_writer_leaves_the_last_commit_and_no_lock(index, folder):
    index.add([entry(1, "kiwi")])
    script = """
import os, pathlib, sys
from lored.memory.search.history import Entry, HistoryIndex
def entries():
    yield from (Entry(seq, 1, seq, 1, "pi", "user", None, 0.0, "kiwi") for seq in range(2, 20_000))
    os.kill(os.getpid(), 9)
HistoryIndex(pathlib.Path(sys.argv[1])).add(entries())
"""
    assert subprocess.run([sys.executable, "-c", script, folder]).returncode == -signal.SIGKILL
    assert index.position() == 1
    index.add([entry(2, "kiwi")])
    assert found(index, "kiwi") == [2, 1]


def test_long_messages_are_committed_in_parts_with_none_lost(index, monkeypatch):
    monkeypatch.setattr(history, "_MOST_QUEUED_CHARACTERS", 10)
    positions = []

    def entries():
        for seq in range(1, 6):
            positions.append(index.position())
            yield entry(seq, "a kiwi")

    index.add(entries())
    assert positions == [0, 0, 2, 2, 4]
    assert found(index, "kiwi") == [5, 4, 3, 2, 1]


@pytest.mark.parametrize("pattern", ["meta.json", "*.term", "*.idx", "*.fast"])
@pytest.mark.parametrize("content", [b"", b"junk" * 100])
def test_a_damaged_index_says_so_and_starts_afresh(index, folder, pattern, content):
    HistoryIndex(folder).add([entry(7, "kiwi")])
    for path in folder.rglob(pattern):
        path.write_bytes(content)
    with pytest.raises(IndexDamaged):
        found(index, "kiwi")
    assert index.position() == 0
    index.add([entry(1, "kiwi")])
    assert found(index, "kiwi") == [1]


def test_damage_after_the_position_was_read_never_leaves_a_gap(index, folder):
    index.add([entry(1, "kiwi")])
    assert index.position() == 1
    next(folder.rglob("*.term")).unlink()
    with pytest.raises(IndexDamaged):
        index.add([entry(2, "kiwi")])


def test_an_index_of_another_version_is_replaced(index, folder):
    index.add([entry(7, "kiwi")])
    shutil.move(next(folder.iterdir()), folder / "v0")
    assert index.position() == 0
    index.add([entry(1, "kiwi")])
    assert not (folder / "v0").exists()


def test_the_files_are_private_and_hold_no_text(index, folder):
    index.add([entry(1, "Purple Elephants Dancing")])
    assert {stat.S_IMODE(path.stat().st_mode) for path in files(folder)} == {0o600}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())} == {0o700}
    assert not any(b"Elephants" in path.read_bytes() for path in files(folder))


def test_small_adds_do_not_pile_up(index, folder):
    for seq in range(1, 21):
        index.add([entry(seq, "kiwi")])
    assert len(list(folder.rglob("*.term"))) <= 8
    assert len(found(index, "kiwi", 50)) == 20


def test_reading_writes_nothing(index, folder):
    index.add([entry(1, "kiwi")])
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    assert (index.position(), found(index, "kiwi")) == (1, [1])
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_no_thread_outlives_the_work(folder):
    script = """
import os, pathlib, sys, time
from lored.memory.search import history
history._KEEP_OPEN_SECONDS = 0.01
index = history.HistoryIndex(pathlib.Path(sys.argv[1]))
index.add([history.Entry(1, 1, 0, 1, "pi", "user", None, 0.0, "kiwi")])
assert index.search("kiwi", 1, history.Filter())
while len(os.listdir("/proc/self/task")) > 1:
    time.sleep(0.05)
"""
    assert subprocess.run([sys.executable, "-c", script, folder], timeout=30).returncode == 0
