"""A logistic regression over a statement's cues, shape and wording. `training/` makes its weights."""

import math
import re
from functools import cache, lru_cache
from itertools import pairwise, repeat
from pathlib import Path

from .cues import Cues
from .rules import is_plain, verdict_on
from .scanner import Reading

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")

_STEM = 5  # letters
_IDENTIFIER = re.compile(r"[A-Z_(](?<=[a-z].)")


class Model:
    """Every feature that is not wording starts with "=", which no word does."""

    def __init__(self, weights: dict[str, float]) -> None:
        self._weight = weights.get
        self._cue_total = lru_cache(maxsize=4096)(self._weigh_cues)

    def score(self, reading: Reading, turn_size: int) -> float:
        """How likely the statement is to last, from 0 to 1. `turn_size` counts the statements of its turn."""
        terms = wording(reading)
        total = self._cue_total(reading.cues) + self._total(shape_signs(reading, turn_size))
        total += self._total(terms) * wording_scale(len(terms))
        return (1 + math.tanh(total / 2)) / 2  # The logistic function, in a form that cannot overflow.

    def _weigh_cues(self, cues: Cues) -> float:
        return self._total(cue_signs(cues))

    def _total(self, features: list[str]) -> float:
        return sum(map(self._weight, features, repeat(0.0)))


def cue_signs(cues: Cues) -> list[str]:
    found = ["=bias", *("=" + cue for cue in sorted(cues))]
    if verdict := verdict_on(cues):
        found.append("=" + verdict.grade)
    # A sign counts for more in a statement that is not about the work in hand.
    return found + [sign + "+plain" for sign in found] if is_plain(cues) else found


def shape_signs(reading: Reading, turn_size: int) -> list[str]:
    text, words, _ = reading
    found = [f"=words{len(words).bit_length()}", f"=turn{min(turn_size, 16).bit_length()}"]
    if words[0].endswith("s") and len(words[0]) > _STEM:
        found.append("=plural")  # "Handlers stay thin" speaks of a kind of thing.
    if _IDENTIFIER.search(text):
        found.append("=identifier")
    if "@" in text:
        found.append("=mention")
    return found


def wording(reading: Reading) -> list[str]:
    """The stems of its words, and their pairs. "^" stands for the start."""
    stems = [word[:_STEM] for word in reading.words]
    return [*stems, "^ " + stems[0], *map(" ".join, pairwise(stems))]


def wording_scale(count: int) -> float:
    """Keeps a long sentence from winning by its number of words."""
    return 1 / math.sqrt(count)


@cache
def shipped() -> Model:
    lines = WEIGHTS_FILE.read_text(encoding="utf-8").split("\n")[:-1]
    return Model({name: float(weight) for name, _, weight in (line.partition("\t") for line in lines)})
