"""Second looks at the small words and the order, which clauses leave out. Only a match or a clash gets one."""

from itertools import pairwise

from .lexicon import Word
from .words import read

# What stands on either side of these can change places. "Owns" and "belongs to" have one meaning.
_SYMMETRIC = frozenset({"be", "and", "but", "stop", "single"})
_DIRECTIONS = (
    (frozenset({"from", "从"}), frozenset({"to", "into", "到"})),
    (
        frozenset({"increase", "raise", "bump", "upgrade", "extend", "relax", "升级", "上调"}),
        frozenset({"decrease", "lower", "reduce", "downgrade", "shorten", "tighten", "下调"}),
    ),
)
_PARTLY = frozenset({"all", "just", "always", "directly", "everything", "everywhere", "直接", "总是", "全部", "每次"})


def is_reversed(first: str, second: str) -> bool:
    """Do statements with the same content point opposite ways: "copy to S3", "copy from S3"?"""
    mine, theirs = ([word for word in read(text) if word.role != "filler"] for text in (first, second))
    for way, back in _DIRECTIONS:
        ahead, behind = ([_objects(words, markers) for words in (mine, theirs)] for markers in (way, back))
        if ((ahead[0] - behind[0]) & (behind[1] - ahead[1])) or ((ahead[1] - behind[1]) & (behind[0] - ahead[0])):
            return True
    return _swaps(mine, theirs)


def forbids_only_part(ban: str, other: str) -> bool:
    """As "don't use Redis directly" does of "use Redis"."""
    words = read(ban)
    start = next((at for at, word in enumerate(words) if word.role == "not"), len(words))
    limits = _PARTLY.intersection(word.meaning for word in words[start:])
    return bool(limits) and limits.isdisjoint(word.meaning for word in read(other))


def _objects(words: list[Word], markers: frozenset[str]) -> set[str]:
    return {following.meaning for word, following in pairwise(words) if word.meaning in markers}


def _swaps(mine: list[Word], theirs: list[Word]) -> bool:
    """The same sentence with two phrases exchanged: "billing calls the order service", and the reverse."""
    one, other = ([word.meaning for word in words] for words in (mine, theirs))
    if one == other or sorted(one) != sorted(other):
        return False
    moved = [at for at, meaning in enumerate(one) if meaning != other[at]]
    start, end = moved[0], moved[-1] + 1
    return any(
        one[right:end] + one[left:right] + one[start:left] == other[start:end]
        and not any(word.role in _SYMMETRIC or word.meaning == "keep" for word in mine[left:right])
        for right in range(start + 2, end)
        if one[right] == other[start]
        for left in range(start + 1, right)
    )
