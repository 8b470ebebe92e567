"""What a deliberate write must be: one line within the limits, with no secret."""

import re

from .errors import BadInput, LoredError
from .model import kind_of
from .privacy import find_secret, redact

MAX_TEXT = 2_000
MAX_DETAILS = 100_000
_KIND = re.compile(r"\w[\w /&+.-]{0,31}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def checked_text(text: str) -> str:
    if not (line := " ".join(_CONTROL.sub(" ", _secret_free(text, MAX_TEXT)).split())):
        raise BadInput("there is no text to remember")
    return line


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
