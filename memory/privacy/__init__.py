"""Finds secrets in text, so that they are never stored, logged or sent."""

import re

REDACTED = "<redacted>"
_PRIVATE = r"(?is)<private>.*?(?:</private>|\Z)"
_SECRET = r"\b(?:sk-|gh[pousr]_|xox[abp]-|AKIA)[A-Za-z0-9_-]{16,}"


def redact(text: str) -> str:
    """Replace secrets and `<private>` spans with `<redacted>`."""
    return re.sub(_SECRET, REDACTED, re.sub(_PRIVATE, REDACTED, text))


def find_secret(text: str) -> str | None:
    """Name the kind of secret in `text`, never its value."""
    return "an API key" if re.search(_SECRET, text) else None


def refusal(text: str) -> str | None:
    """Say why automatic capture must not keep this statement."""
    if REDACTED in text:
        return "redacted text"
    if "://" in text:
        return "a URL"
    return "a sign of being temporary" if re.search("(?i)for now|临时", text) else find_secret(text)
