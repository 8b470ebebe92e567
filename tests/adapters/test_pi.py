import pytest

from lored.adapters.pi import Pi
from support.jsonl_logs import pi, pi_header
from support.logs import backfill, jsonl, write


def read(root, *records):
    write(root / "kiln/z.jsonl", jsonl(*records))
    return backfill(Pi, root)


@pytest.mark.parametrize(
    ("logged", "typed"),
    [
        ('<skill name="glaze" location="/s">\nSteps\n</skill>\n\nthe blue one', ["the blue one"]),
        ('<skill name="glaze" location="/s">\nSteps\n</skill>', []),
        ('<file name="a.xml">\n<file>x</file>\n</file>\n<file name="b.png"></file>\nCompare', ["Compare"]),
        ('<file name="a"> is never closed', ['<file name="a"> is never closed']),
    ],
)
def test_expanded_files_and_skills_are_removed(tmp_path, logged, typed):
    assert read(tmp_path, pi_header("s1"), pi("user", logged, 1)).texts == typed


def test_a_forks_copies_are_credited_to_the_original(tmp_path):
    write(tmp_path / "kiln/a.jsonl", jsonl(pi_header("fork", 5), pi("user", "ok", 1), pi("user", "ok", 6)))
    assert read(tmp_path, pi_header("s1"), pi("user", "ok", 1)).turns == [("s1", "user", "ok"), ("fork", "user", "ok")]


def test_upgrading_a_file_that_had_no_ids_adds_nothing(tmp_path):
    entries = [pi("user", "ok", 1), pi("user", "ok", 1) | {"id": "another"}]
    follower = read(tmp_path, pi_header("s1", version=1), *({k: e[k] for k in e.keys() - {"id"}} for e in entries))
    write(tmp_path / "kiln/z.jsonl", jsonl(pi_header("s1"), *entries))
    assert len(follower.poll()) == 2
    assert follower.texts == ["ok", "ok"]


def test_a_newer_format_is_read_and_reported(tmp_path):
    follower = read(tmp_path, pi_header("s1", version=9), pi("user", "ok", 1))
    assert (follower.texts, follower.drift) == (["ok"], ["session format 9 is newer than 3"])


def test_the_session_folder_in_the_settings_is_a_root(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in Pi.variables:
        monkeypatch.delenv(variable, raising=False)
    write(tmp_path / ".pi/agent/settings.json", b'{"sessionDir": "~/talks"}')
    assert Pi.default_roots() == [tmp_path / "talks", tmp_path / ".pi/agent/sessions"]
