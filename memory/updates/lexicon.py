"""What the update rule knows about words: their roles, their synonyms, and which values exclude each other."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_HEADING = re.compile(r"\[(.+)\](?: (\w+):(.*);(.*))?")
_DOUBLED = re.compile(r"([bgmnprt])\1$")


class Word(NamedTuple):
    meaning: str
    role: str
    families: tuple[str, ...] = ()


class Family(NamedTuple):
    """Values that exclude each other. alternatives.txt explains the fields."""

    when: str
    attributes: frozenset[str]
    implied: frozenset[str]


def name(meaning: str) -> Word:
    """A value that is in no list."""
    return Word(meaning, "name", ("name",))


def stem(word: str) -> str:
    """Removes inflections only: a search stemmer would confuse "production" with "product"."""
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if word.endswith("ing") and len(word) > 5:
        word = _DOUBLED.sub(r"\1", word[:-3])
    elif word.endswith("ed") and len(word) > 4 and not word.endswith("eed"):
        word = _DOUBLED.sub(r"\1", word[:-2])
    return word[:-1] if word.endswith("e") and len(word) > 3 else word


class Lexicon:
    def __init__(self) -> None:
        self.spellings: dict[str, Word] = {}
        self.names: dict[str, Word] = {}
        """Values that are also everyday words, such as Go."""
        self.families: dict[str, Family] = {}
        self._stems: dict[str, Word] = {}
        self.phrases: dict[str, int] = {}
        """By a phrase's first two stems, the most words that it can have."""
        for heading, line in _lines("grammar.txt"):
            for spelling in line:
                self._add(spelling, Word(spelling, heading[1]))
        links: dict[str, list[list[str]]] = {"implies": [], "opposites": [], "stand-ins": []}
        for heading, line in _lines("synonyms.txt"):
            if heading[1] in links:
                links[heading[1]].append(line)
                continue
            for spelling in line:
                self._add(spelling, Word(line[0], heading[1]))
        self._read_alternatives()
        self.implies = {self._meaning(word): tuple(map(self._meaning, rest)) for word, *rest in links["implies"]}
        self.opposites = {line[0]: line[1] for line in links["opposites"]}
        self.stand_ins: dict[str, tuple[str, ...]] = {}
        for first, *rest in ([self._meaning(word) for word in line] for line in links["stand-ins"]):
            for one, other in [(first, each) for each in rest] + [(each, first) for each in rest]:
                self.stand_ins[one] = (*self.stand_ins.get(one, ()), other)

    def find(self, spelling: str) -> Word | None:
        singular = spelling.removesuffix("s")
        return self.spellings.get(spelling) or self.spellings.get(singular) or self._stems.get(stem(spelling))

    def find_phrase(self, spellings: list[str], stems: list[str]) -> Word | None:
        return self.spellings.get("_".join(spellings)) or self._stems.get("_".join(stems))

    def _add(self, spelling: str, word: Word) -> None:
        stems = [stem(part) for part in spelling.split("_")]
        self.spellings[spelling] = word
        # An inflected entry means that form alone: "pushed to" is not "push to", nor "Rails" a rail.
        inflected = spelling.endswith(("s", "ed", "ing")) if len(stems) == 1 else "ed_" in spelling + "_"
        if not inflected or (len(stems) > 1 and word.role in ("value", "topic", "broad")):
            self._stems["_".join(stems)] = word
        if len(stems) > 1:
            start = f"{stems[0]}_{stems[1]}"
            self.phrases[start] = max(len(stems), self.phrases.get(start, 0))

    def _read_alternatives(self) -> None:
        headings: dict[str, re.Match[str]] = {}
        meanings: dict[str, str] = {}
        families: dict[str, tuple[str, ...]] = {}
        for heading, line in _lines("alternatives.txt"):
            headings[heading[1]] = heading
            for value in line:
                spellings = value.split("|")
                meaning = meanings.get(spellings[0], spellings[0].lstrip("^"))
                meanings.update(dict.fromkeys(spellings, meaning))
                families[meaning] = (*families.get(meaning, ()), heading[1])
        for spelling, meaning in meanings.items():
            word = Word(meaning, "value", families[meaning])
            if spelling.startswith("^"):
                self.names[spelling[1:]] = word
            else:
                self._add(spelling, word)
        for family, heading in headings.items():
            attributes, implied = (frozenset(map(self._meaning, words.split())) for words in heading.group(3, 4))
            self.families[family] = Family(heading[2], attributes, attributes | implied)

    def _meaning(self, spelling: str) -> str:
        return word.meaning if (word := self.find(spelling)) else stem(spelling)


lexicon = cache(Lexicon)


def _lines(file: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """The entries on each line of a data file, with the heading above them."""
    heading = None
    for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = _HEADING.fullmatch(line)
        elif heading and line and not line.startswith("#"):
            yield heading, line.split()
