"""What goes into the extractor and what comes out."""

from typing import Literal, NamedTuple

from ..model import Strength

Kind = Literal["identity", "preference", "decision", "fact", "lesson"]

MAX_LENGTH = 300


class Turn(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


class Proposal(NamedTuple):
    """One lasting statement, on one line, in the speaker's words.

    A "stated" one is a memory at once. A "likely" one becomes a memory when it is said again in another
    session, a "hinted" one only when somebody adopts it.
    """

    text: str
    kind: Kind
    is_global: bool
    strength: Strength
    score: float
    from_assistant: bool = False
