"""Finds secrets in text, so that they are never stored, logged or sent."""

from collections.abc import Iterator

from .assignments import find_assignments
from .capture import find_unfit
from .names import stems_in
from .nearby import find_nearby
from .spans import REDACTED, Span
from .syntax import find_by_syntax, find_private
from .tokens import find_tokens

__all__ = ["REDACTED", "find_secret", "redact", "refusal"]

_MOST_PASSES = 8


def redact(text: str) -> str:
    """Replace secrets and `<private>` spans with `<redacted>`. Redacting the result again changes nothing."""
    # Taking one secret out can bring a name and a value together, so go on until nothing is found.
    for _ in range(_MOST_PASSES):
        spans = sorted(_find(text))
        if not spans:
            return text
        text = _replace(text, spans)
    return REDACTED  # Only text built for the purpose gets here, and more passes would take quadratic time.


def find_secret(text: str) -> str | None:
    """Name the kind of secret that `redact` would take out ("a GitHub token"), never its value."""
    return next((kind for _, _, kind in _find(text)), None)


def refusal(text: str) -> str | None:
    """Name what makes a statement unfit for automatic capture ("a URL"), if anything does."""
    return find_secret(text) or find_unfit(text)


def _find(text: str) -> Iterator[Span]:
    # Offsets must hold in both texts, and this is the one letter whose lower case is longer.
    lowered = text.replace("İ", "I").replace("\xa0", " ").lower()
    if "<private" in lowered:
        yield from find_private(lowered)
    yield from find_by_syntax(text, lowered)
    yield from find_tokens(text)
    for stem in stems_in(lowered):
        yield from find_assignments(stem, text, lowered)
        yield from find_nearby(stem, text, lowered)


def _replace(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, _ in spans:
        if start > done or not pieces:
            pieces += text[done:start], REDACTED
        done = max(done, end)
    return "".join(pieces) + text[done:]
