"""What search knows of a memory."""

from typing import NamedTuple


class Note(NamedTuple):
    id: str
    text: str
    project: str | None
    """None is global."""
    candidate: bool
    details: str = ""
    """Found by `search`, not by `recall`."""
