import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lored.memory.updates import analyse, canonical, relate
from lored.memory.updates.chinese import segment


def read_pairs():
    pairs, section = {}, ""
    for line in Path(__file__).with_name("test_updates_pairs.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif " | " in line:
            pairs.setdefault(section, []).append(tuple(line.split(" | ")))
    return pairs


PAIRS = read_pairs()
SENTENCES = [sentence for pairs in PAIRS.values() for pair in pairs for sentence in pair]


def judge(first, second):
    return relate(analyse(first), analyse(second))


@pytest.mark.parametrize(
    ("section", "allowed"), [("replaces", {"conflict"}), ("duplicate", {"same"}), ("coexists", {None, "doubt"})]
)
def test_pairs_are_judged_as_labelled_in_either_order(section, allowed):
    wrong = [pair for pair in PAIRS[section] if not {judge(*pair), judge(*reversed(pair))} <= allowed]
    assert wrong == []


@pytest.mark.parametrize(
    "pair",
    [
        ("Use pnpm and never commit the lockfile.", "Use npm."),
        ("The backend uses Python and Go.", "The backend uses Rust."),
        ("The timeout is 30 seconds.", "The webhook timeout is now 120 seconds."),
        ("The frontend uses Fooql.", "The frontend uses Barql."),
        ("Tests use Faker.", "Tests use pytest."),
        ("The backend uses Redis.", "The backend uses Postgres."),
        ("Deploys are blocked on Friday.", "Deploys are blocked on Monday."),
        ("Use Redis.", "Don't use Redis directly."),
    ],
)
def test_a_clash_that_could_lose_a_fact_is_left_for_review(pair):
    assert judge(*pair) == "doubt"


def test_related_claims_share_a_key_and_their_order_does_not_matter():
    claims = [analyse(sentence) for sentence in SENTENCES[::5]]
    for a, b in combinations(claims, 2):
        relation = relate(a, b)
        assert relation == relate(b, a)
        assert relation is None or set(a.keys) & set(b.keys)


def test_the_same_wording_has_one_form():
    assert canonical("  Use\u00a0ＰＮＰＭ.\r\n") == canonical("use pnpm") == "use pnpm"
    assert judge("???", "???") == "same"


def test_a_long_note_is_related_only_to_its_own_wording():
    note = "Use npm. " + "Alpha beta gamma. " * 40
    assert judge(note, "Use pnpm.") is None
    assert judge(note, note.upper()) == "same"


PIECES = sorted({piece for sentence in SENTENCES for piece in (*sentence.split(), sentence[:3], sentence[-3:])})
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_can_be_judged(first, second):
    assert judge(first, second) == judge(second, first)
    assert judge(first, first) == "same"


CHARACTERS = st.characters() | st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF) | st.sampled_from("x1 <!-.$")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(CHARACTERS, max_size=8), st.sampled_from(SENTENCES), st.integers(0, 30))
@example("x<!--中", "", 0)
@example("\ud800²٣", "Standup is at 9", 14)
def test_stray_characters_in_a_statement_raise_no_error(stray, sentence, at):
    damaged = sentence[:at] + stray + sentence[at:]
    assert judge(damaged, sentence) == judge(sentence, damaged)


def test_chinese_is_cut_with_both_dictionaries():
    assert segment("清华大学的流水线跑单测") == ["清华大学", "的", "流水线", "跑", "单测"]


def test_jieba_loads_only_for_chinese_and_leaves_no_trace(tmp_path):
    script = """
import sys
from lored.memory.updates import analyse
analyse("Use pnpm, café")
assert "jieba" not in sys.modules
analyse("缩进用两个空格")
assert not sys.modules["jieba"].dt.initialized
"""
    environment = {**os.environ, "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert list(tmp_path.iterdir()) == []
