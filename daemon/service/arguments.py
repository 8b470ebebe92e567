"""Arguments that several calls share."""

from datetime import datetime
from typing import Annotated

import msgspec

from ...memory.errors import BadInput

# A `project` is an absolute folder, a project's name, or one of these.
GLOBAL = "global"
EVERY_PROJECT = "*"

Limit = Annotated[int, msgspec.Meta(ge=1, le=1000)]


def parse_date(text: str) -> float:
    """An ISO 8601 date or time; local if it has no zone."""
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise BadInput(f"{text[:40]!r} is not a date; write it like 2026-06-01 or 2026-06-01T09:00") from None
