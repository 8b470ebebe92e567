"""From one turn to its proposals."""

import re
from collections.abc import Sequence

from .proposal import MAX_LENGTH, Proposal, Turn

_PLAIN = re.compile(r"(?im)^(?:from now on|remember that|always|never|记住|以后)\b.*")


def extract(text: str, before: Sequence[Turn]) -> list[Proposal]:
    """Propose what is worth keeping from the owner's redacted turn, given the turns `before` it, oldest first."""
    return [
        Proposal(line, "preference", False, "stated", 0.9)
        for line in _PLAIN.findall(text)[:5]
        if len(line) <= MAX_LENGTH
    ]
