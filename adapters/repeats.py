"""Identities for logs whose messages have no id that lasts: the words, and how often they were said before."""

from hashlib import blake2b

from .base import Role
from .text import without_injections

Counts = dict[int, int]
"""How many times each digest has occurred in a session."""


def words_digest(role: Role, text: str, speaker: str = "") -> int:
    """Equal for copies of a turn, whatever white space and injected memories a store adds."""
    words = "".join(without_injections(text).split())
    return int.from_bytes(blake2b(f"{role}\0{speaker}\0{words}".encode(), digest_size=6).digest())


def count(counts: Counts, digest: int) -> int:
    """Note an occurrence, and return how many came before it."""
    earlier = counts.get(digest, 0)
    counts[digest] = earlier + 1
    return earlier


def repeat_id(digest: int, earlier: int) -> str:
    """Unique within a session."""
    return f"{digest:012x}-{earlier}"
