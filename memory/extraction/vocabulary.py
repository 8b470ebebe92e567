"""Loads a language's phrases from its TOML file.

Phrases are separated by ";". "(a|b)" is a choice, "(a|)" is optional, "{name}" is one of the file's lists,
and "^" ties a phrase to the opening of a clause.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from .cues import Cue


class Vocabulary(NamedTuple):
    phrases: dict[Cue, str]
    respellings: dict[str, str]
    hollow_words: frozenset[str]


@cache
def vocabulary(language: Literal["english", "chinese"]) -> Vocabulary:
    tables = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
    return Vocabulary(
        {cue: phrases.format_map(tables["lists"]) for cue, phrases in tables["cues"].items()},
        {slip: word for word, slips in tables.get("slips", {}).items() for slip in slips.split()},
        frozenset(tables["words"]["hollow"].split()),
    )
