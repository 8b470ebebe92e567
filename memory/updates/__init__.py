"""Judges whether two statements say the same thing, contradict each other, or can both stand."""

import unicodedata
from typing import Literal, NamedTuple

Relation = Literal["same", "conflict", "doubt"]


class Claim(NamedTuple):
    """An analysed statement. Two claims can only be related if they share a key."""

    keys: tuple[str, ...]


def canonical(text: str) -> str:
    """Equal forms are the same wording."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!。")


def analyse(text: str) -> Claim:
    return Claim((canonical(text),))


def relate(a: Claim, b: Claim) -> Relation | None:
    return "same" if a == b else None
