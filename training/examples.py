"""Labelled turns, in one shape whatever their source."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from lored.memory.extraction import Turn

OWN_CASES = Path(__file__).with_name("cases.txt")
UNSEEN_CASES = [Path(__file__).with_name(name) for name in ("unseen_cases.txt", "tempting_cases.txt")]


class Gold(NamedTuple):
    parts: list[str]  # The memory holds all of these.
    is_global: bool = False


class Example(NamedTuple):
    group: str  # Never split between training and testing.
    session: str
    turns: list[Turn]
    label: str  # yes, maybe or no
    golds: list[Gold]

    @property
    def is_set_aside(self) -> bool:
        """True for a third of the groups. Whoever tunes the rules reads neither their text nor their mistakes."""
        return hashlib.sha256(self.group.encode()).digest()[0] % 3 == 0


def real_turns(path: Path) -> list[Example]:
    """One example a turn, grouped by the owner of its repository."""
    return [
        Example(
            row["source"].partition("/")[0],
            f"{row['source']} {row['session']}",
            [Turn("user", row["text"])],
            row["label"],
            [Gold([row["span"]])] if row.get("span") else [],
        )
        for row in _rows(path)
    ]


def written_cases(path: Path) -> list[Example]:
    return [
        Example(
            row["id"],
            row["id"],
            [Turn(turn["role"], turn["text"]) for turn in row["turns"]],
            "yes" if row["memories"] else "no",
            [Gold(gold["must_contain"], gold["scope"] == "global") for gold in row["memories"]],
        )
        for row in _rows(path)
    ]


def own_cases(path: Path = OWN_CASES) -> list[Example]:
    """A line is "+ text" if all of it lasts and "- text" if none does. «Marks» pick out a lasting part.

    In "+ answer ⇒ text", the assistant spoke first.
    """
    examples = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
        if line.startswith(("+", "-")):
            answer, _, text = re.sub("[«»]", "", line[2:]).replace("\\n", "\n").rpartition(" ⇒ ")
            name, before = f"own {number}", [Turn("assistant", answer)] if answer else []
            parts = re.findall("«(.+?)»", line) or [text]
            golds = [Gold([part]) for part in parts if line[0] == "+"]
            examples.append(Example(name, name, [*before, Turn("user", text)], "yes" if golds else "no", golds))
    return examples


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
