"""What a deliberate write must be: one line within the limits, with no secret."""

import re

from .errors import BadInput, LoredError
from .model import kind_of
from .privacy import find_secret, redact

MAX_TEXT = 2_000
MAX_DETAILS = 100_000
_KIND = re.compile(r"\w[\w /&+.-]{0,31}")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,24}m")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def one_line(text: str) -> str:
    """Without colour codes and control characters: one NUL makes git take MEMORY.md for a binary file."""
    return " ".join(_CONTROL.sub(" ", _COLOUR.sub("", text)).split())


def checked_text(text: str) -> str:
    if not (line := one_line(_secret_free(text, MAX_TEXT))):
        raise BadInput("there is no text to remember")
    # Again, since a control character or a line break may have hidden a secret.
    return line if line == text else _secret_free(line, len(line))


def _secret_free(text: str, limit: int) -> str:
    if len(text) > limit:
        raise BadInput(f"the text has {len(text):,} characters and the limit is {limit:,}; keep the lasting part")
    if secret := find_secret(text):
        raise LoredError(f"not stored: the text holds {secret}; say where the secret is kept instead")
    return redact(text).strip()


def checked_kind(kind: str) -> str:
    if not _KIND.fullmatch(kind := kind_of(kind)) or kind.lower() == "x" or find_secret(kind):
        raise BadInput("a kind is a short word, such as identity, preference, decision, fact or lesson")
    return kind


def checked_details(details: str) -> str:
    return _secret_free(details.encode(errors="replace").decode(), MAX_DETAILS)
