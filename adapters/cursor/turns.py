"""What Cursor's stores share: the identity of a turn, and the tags around a prompt."""

import re
from datetime import UTC, datetime, timedelta

import msgspec

from ..base import Message, Role
from ..repeats import Counts, count, repeat_id, words_digest
from ..text import parse_time

_CONTEXT_TAGS = ("<user_info>", "<system_reminder>", "<attached_files>", "<system_notification>")
_HIDDEN_REASONING = "[REDACTED]"
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_TIMESTAMP = (
    r"<timestamp>\w++, (\w{3})\w*+ (\d\d?), (\d{4}),?\s(\d\d?):(\d\d)\s([AP])M \(UTC(?:([+-]\d\d?)(?::(\d\d))?)?\)"
)


class Thread(msgspec.Struct):
    """One conversation, as far as it has been read.

    Only the editor gives turns ids, and one conversation can be in every store. So a turn is known by its words.
    """

    session: str
    folder: str | None = None
    model: str | None = None
    time: float = 0.0
    counts: Counts = {}

    def message(self, role: Role, text: str, position: int, native_id: str = "") -> Message:
        digest = words_digest(role, text)
        name = repeat_id(digest, count(self.counts, digest))
        return Message(
            session=self.session,
            id=native_id or name,
            identity=f"{self.session}:{name}",
            role=role,
            text=text,
            time=self.time,
            position=position,
            folder=self.folder,
            model=self.model if role == "assistant" else None,
        )

    def agent_turn(self, role: str, text: str, position: int) -> list[Message]:
        """A turn as the model saw it, which is how transcripts and the CLI keep it."""
        if role not in ("user", "assistant"):
            return []
        if role == "user":
            self.time = _stamped_time(text) or self.time
        text = (_typed(text) if role == "user" else text.rstrip().removesuffix(_HIDDEN_REASONING)).strip()
        return [self.message(role, text, position)] if text else []


def _typed(text: str) -> str:
    # An attached file comes first, and may itself hold the tag.
    _, _, after_files = text.rpartition("</attached_files>")
    for candidate in (after_files, text):
        _, found, query = candidate.partition("<user_query>")
        if found:
            return query.rpartition("</user_query>")[0] or query
    text = re.sub(r"\A\s*+<timestamp>[^<]*+</timestamp>", "", text).lstrip()
    return "" if text.startswith(_CONTEXT_TAGS) else text


def _stamped_time(text: str) -> float:
    """From `Monday, Oct 26, 2026, 7:24 PM (UTC+8)`, in English whatever our locale. 0 if there is none."""
    if not (found := re.search(_TIMESTAMP, text)):
        return 0.0
    month, day, year, hour, minute, half, zone_hours, zone_minutes = found.groups("0")
    offset = timedelta(hours=abs(int(zone_hours)), minutes=int(zone_minutes)) * (-1 if "-" in zone_hours else 1)
    try:
        hours = int(hour) % 12 + 12 * (half == "P")
        clock = datetime(int(year), _MONTHS.index(month) // 3 + 1, int(day), hours, int(minute), tzinfo=UTC)
        return parse_time((clock - offset).timestamp())
    except (ValueError, OverflowError):
        return 0.0
