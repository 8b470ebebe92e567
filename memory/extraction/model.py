"""A logistic regression over a statement's cues, words and word pairs. `training/` makes its weights."""

import math
from functools import cache
from itertools import repeat
from pathlib import Path

from .rules import is_plain, verdict_on
from .scanner import Reading

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")
BIAS = "=bias"

Weights = dict[str, float]


def signs(reading: Reading, turn_size: int) -> list[str]:
    """The features that are not wording. Each starts with "=", which no word does."""
    found = [BIAS, f"=words{len(reading.words).bit_length()}", f"=turn{min(turn_size, 16).bit_length()}"]
    if verdict := verdict_on(reading.cues):
        found.append("=" + verdict.grade)
    if reading.words[0].endswith("s") and len(reading.words[0]) > 5:
        found.append("=plural")  # "Handlers stay thin" speaks of a kind of thing.
    found += ["=" + cue for cue in reading.cues]
    # A sign counts for more in a statement that is not about the work in hand.
    return found + [sign + "+plain" for sign in found] if is_plain(reading.cues) else found


def wording(reading: Reading) -> set[str]:
    words = reading.words
    return {*words, *map(" ".join, zip(words, words[1:], strict=False))}


def wording_scale(count: int) -> float:
    """Keeps a long sentence from winning by its number of words."""
    return 1 / math.sqrt(count or 1)


def score(reading: Reading, turn_size: int, weights: Weights) -> float:
    """How likely the statement is to last, from 0 to 1. `turn_size` counts the statements of its turn."""
    terms = wording(reading)
    # fsum, because a plain sum would depend on the order of a set.
    total = math.fsum(map(weights.get, terms, repeat(0.0))) * wording_scale(len(terms))
    total += math.fsum(map(weights.get, signs(reading, turn_size), repeat(0.0)))
    return 1 / (1 + math.exp(-total))


@cache
def shipped_weights() -> Weights:
    cells = WEIGHTS_FILE.read_text(encoding="utf-8").replace("\n", "\t").split("\t")
    return dict(zip(cells[::2], map(float, cells[1:-1:2]), strict=False))
