"""Turns a sentence into words and cues, in one pass over a tree of phrases.

A Chinese character counts as a word, so one mechanism serves both languages. Hundreds of regular expressions
would take longer to compile than a backfill takes to run.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, get_args

from . import chinese
from .cues import Cue, Cues, any_of
from .vocabulary import vocabulary

QUOTATION = r'"[^"\n]{0,600}+"|`[^`\n]{0,600}+`|“[^“”\n]{0,600}+”|「[^「」\n]{0,600}+」'

_QUOTATION = re.compile(QUOTATION)
_WORD = re.compile(r" ?+([a-z0-9]++(?:[./_-][a-z0-9]++)*+|[,;:?(—]|[a-zß-ӿ]++|\w|(?<= )-(?= )|[.!](?= ))")
_CHOICE = re.compile(r"[()]")
_PAUSES = [*",;:?(—-.!", "but"]
_OPENING = "^"
_FIRST_WORDS = 3
# Tools keep their English names in a Chinese sentence.
_BORROWED = any_of("tool", "conduct", "role", "background", "codify")

# While scanning, a set of cues is an integer with one bit for each.
_CUES: tuple[Cue, ...] = get_args(Cue)
_BIT: dict[Cue, int] = {cue: 1 << place for place, cue in enumerate(_CUES)}
_IDIOM, _FILLER, _PAUSE = _BIT["idiom"], _BIT["filler"], _BIT["pause"]
_STEERING = _IDIOM | _PAUSE

_Slots = list[list[list[str]]]


class Reading(NamedTuple):
    text: str
    words: list[str]
    cues: Cues

    @property
    def is_hollow(self) -> bool:
        """Whether it is all pronouns and lead-ins, like "yes, remember that" or "always do it this way"."""
        named = [word for word in self.words if word not in vocabulary("english").hollow_words and word not in _PAUSES]
        if any(map(str.isascii, named)):
            return False
        return sum(len(word) for word in named if word not in vocabulary("chinese").hollow_words) < 2


class _Node:
    """The phrases that begin with the words that lead here.

    A node branches when it is first reached: the phrases spell out some 50,000 nodes, and few are ever needed.
    """

    def __init__(self) -> None:
        self.cues = 0
        self._unfinished: list[tuple[list[str], _Slots, int]] = []

    def add(self, words: list[str], slots: _Slots, cue: int) -> None:
        """Add the phrases that go on with `words`, and then with one choice from each slot."""
        if words:
            self._unfinished.append((words, slots, cue))
        elif slots:
            for choice in slots[0]:
                self.add(choice, slots[1:], cue)
        else:
            self.cues |= cue

    @cached_property
    def after(self) -> "dict[str, _Node]":
        after = defaultdict[str, _Node](_Node)
        for words, slots, cue in self._unfinished:
            after[words[0]].add(words[1:], slots, cue)
        return dict(after)


def read(text: str) -> Reading:
    """Find the cues of `text`. Words in quotation marks are mentioned, not meant, and give none."""
    plain = _QUOTATION.sub(" quoted ", text).lower().replace("’", "'")
    if "'" in plain:
        plain = plain.replace("'re ", " are ").replace("'ll ", " will ").replace("'", "")
    words: list[str]
    if not plain.isascii() and chinese.is_in(plain):
        words, tree = _WORD.findall(chinese.normalise(plain)), _chinese_tree()
    else:
        words, tree = _WORD.findall(plain), _english_tree()
        respellings = vocabulary("english").respellings
        if not respellings.keys().isdisjoint(words):
            words = [respellings.get(word, word) for word in words]
    return Reading(text, words, _named(_scan([*words, ""], tree)))


def _scan(words: list[str], root: _Node) -> int:
    """`words` ends with an empty one, which no phrase holds, so that no walk runs off the end."""
    found = resume = 0
    openings, idioms = [0], set[int]()
    for index, node in enumerate(map(root.after.get, words)):
        if node and index >= resume:
            # The same walk as _follow. A call for every word would double the time.
            cues, end = node.cues, index + 1
            while node := node.after.get(words[end]):
                cues |= node.cues
                end += 1
            if not cues & _STEERING:
                found |= cues
            elif cues & _IDIOM:
                idioms.add(index)
                resume = _follow(root, words, index)[1]
            else:
                found |= cues
                openings.append(index + 1)
    at_opening = root.after[_OPENING]
    for index in openings:
        while index not in idioms:
            cues, end = _follow(at_opening, words, index)
            # After the first few words, "it" or "that" points at something in the same sentence.
            found |= cues if index < _FIRST_WORDS else cues & ~_BIT["backward"]
            if not cues & _FILLER:
                break
            index = end
    return found


def _follow(root: _Node, words: list[str], index: int) -> tuple[int, int]:
    """Give the cues of every phrase that starts at `index`, and where the last filler or idiom among them ends."""
    cues, end = 0, index
    node: _Node | None = root
    while node := node.after.get(words[index]):
        index += 1
        cues |= node.cues
        if node.cues & (_FILLER | _IDIOM):
            end = index
    return cues, end


@lru_cache(maxsize=4096)
def _named(bits: int) -> Cues:
    bits &= ~(_FILLER | _STEERING | (_BIT["question"] if bits & _BIT["request"] else 0))
    cues: list[Cue] = []
    while bits:
        cues.append(_CUES[place := bits.bit_length() - 1])
        bits ^= 1 << place
    return frozenset(cues)


@cache
def _english_tree() -> _Node:
    return _plant(_Node(), vocabulary("english").phrases, str.split)


@cache
def _chinese_tree() -> _Node:
    borrowed: dict[Cue, str] = {cue: vocabulary("english").phrases[cue] for cue in _BORROWED}
    root = _plant(_Node(), borrowed, str.split)
    return _plant(root, vocabulary("chinese").phrases, re.compile(r"[a-z.]+|\S").findall)


def _plant(root: _Node, phrases_by_cue: dict[Cue, str], split: Callable[[str], list[str]]) -> _Node:
    root.add([], [[[mark] for mark in _PAUSES]], _PAUSE)
    for cue, phrases in phrases_by_cue.items():
        for phrase in phrases.replace(_OPENING, f"{_OPENING} ").split(";"):
            slots = filter(str.strip, _CHOICE.split(phrase))
            root.add([], [list(map(split, slot.split("|"))) for slot in slots], _BIT[cue])
    return root
