"""Turns a sentence into words and cues, in one pass over a tree of phrases.

A Chinese character counts as a word, so one mechanism serves both languages. Hundreds of regular expressions
would take longer to compile than a backfill takes to run.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from . import chinese, english
from .cues import Cue, Cues, Vocabulary

QUOTATION = r'"[^"\n]{0,600}+"|`[^`\n]{0,600}+`|“[^“”\n]{0,600}+”|「[^「」\n]{0,600}+」'

_QUOTATION = re.compile(QUOTATION)
_WORD = re.compile(r"[a-z0-9]++(?:[./_-][a-z0-9]++)*+|[a-zß-ӿ]++|[\w,;:?(—]|(?<= )-(?= )|[.!](?= )")
_CHOICE = re.compile(r"[()]")
_CLAUSE_BREAKS = frozenset([*",;:?(—-.!", "but"])
_OPENING = "^"
_FIRST_WORDS = 3


class Reading(NamedTuple):
    text: str
    words: list[str]
    cues: Cues


class _Node:
    __slots__ = ("after", "cues")

    def __init__(self) -> None:
        self.after: dict[str, _Node] = {}
        self.cues: tuple[Cue, ...] = ()

    def grow(self, words: list[str]) -> "_Node":
        node = self
        for word in words:
            node = node.after.get(word) or node.after.setdefault(word, _Node())
        return node


def read(text: str) -> Reading:
    """Find the cues of `text`. Words in quotation marks are mentioned, not meant, and give none."""
    plain = _QUOTATION.sub(" quoted ", text).lower().replace("’", "'")
    plain = plain.replace("'re ", " are ").replace("'ll ", " will ").replace("'", "")
    is_chinese = not plain.isascii() and chinese.is_in(plain)
    words = _WORD.findall(chinese.normalise(plain) if is_chinese else plain)
    cues = _scan(words, _chinese_tree() if is_chinese else _english_tree())
    if "request" in cues:
        cues.discard("question")
    return Reading(text, words, frozenset(cues))


def _scan(words: list[str], root: _Node) -> set[Cue]:
    found: set[Cue] = set()
    anywhere, at_opening = root.after, root.after[_OPENING].after
    opening = resume = 0
    for index, word in enumerate(words):
        if index < resume:
            continue
        cues, end = _follow(anywhere[word], words, index) if word in anywhere else ((), index)
        if "idiom" in cues:
            resume = end
            continue
        found.update(cues)
        if index == opening and word in at_opening:
            cues, end = _follow(at_opening[word], words, index)
            # After the first few words, "it" or "that" points at something in the same sentence.
            found.update(cues if index < _FIRST_WORDS else (cue for cue in cues if cue != "backward"))
            if "filler" in cues:
                opening = end
        elif word in _CLAUSE_BREAKS:
            opening = index + 1
    return found


def _follow(node: _Node, words: list[str], index: int) -> tuple[tuple[Cue, ...], int]:
    """Give the cues of every phrase that starts at `index`, and where the last filler or idiom among them ends."""
    cues: tuple[Cue, ...] = ()
    end = index
    current: _Node | None = node
    while current:
        index += 1
        if current.cues:
            cues += current.cues
            if "filler" in current.cues or "idiom" in current.cues:
                end = index
        current = current.after.get(words[index]) if index < len(words) else None
    return cues, end


@cache
def _english_tree() -> _Node:
    return _plant(_Node(), english.VOCABULARY, str.split)


@cache
def _chinese_tree() -> _Node:
    # Tools keep their English names in a Chinese sentence.
    borrowed: Vocabulary = {cue: english.VOCABULARY[cue] for cue in ("tool", "conduct", "role", "background")}
    return _plant(_plant(_Node(), borrowed, str.split), chinese.VOCABULARY, re.compile(r"[a-z.]+|\S").findall)


def _plant(root: _Node, vocabulary: Vocabulary, split: Callable[[str], list[str]]) -> _Node:
    for cue, phrases in vocabulary.items():
        for phrase in phrases.replace(_OPENING, f"{_OPENING} ").split(";"):
            nodes = [root]
            for slot in filter(str.strip, _CHOICE.split(phrase)):
                choices = [split(choice) for choice in slot.split("|")]
                nodes = [node.grow(choice) for node in nodes for choice in choices]
            for node in nodes:
                node.cues += (cue,)
    return root
