"""The rows of Hermes's `messages` table, as turns."""

from collections.abc import Iterator

import msgspec

from ..base import Role
from ..chats import speaker_name
from ..records import RecordDecoder
from ..repeats import words_digest
from ..sqlite import Database, Row
from ..text import Block, join_text
from .text import INTERRUPTION_END, interruption, said

_PARTS_PREFIX = "\0json:"
_PARTS = RecordDecoder(list[Block])
_BULK_SECONDS = 1e-4
"""Hermes stamps the rows of one bulk insert a microsecond apart. Separate commits are slower than this."""


class MessageRow(Row):
    id: int
    session: str
    role: str
    content: str | None
    timestamp: float
    in_bulk: int | None
    active: int | None
    compacted: int | None
    uid: object
    display_kind: object
    speaker: object


class Turn(msgspec.Struct, gc=False):
    row: MessageRow
    role: Role
    text: str
    """With the speaker's label, so that the digest does not depend on whether we take it for one."""
    speaker: str
    digest: int


def columns(database: Database, user_field: str) -> str:
    """The SELECT list of a `MessageRow`. Never `api_content`: it holds what hooks injected."""
    optional = database.select_list("messages", "active", "compacted", "message_uid", "display_kind", user_field)
    is_interrupted = f"substr(CAST(content AS BLOB), -{len(INTERRUPTION_END)}) = x'{INTERRUPTION_END.encode().hex()}'"
    return f"""id, session_id, role,
        CASE WHEN role IN ('user', 'assistant') OR {is_interrupted} THEN CAST(content AS TEXT) END,
        timestamp,
        (SELECT max(abs(near.timestamp - messages.timestamp) BETWEEN 1e-9 AND {_BULK_SECONDS}) FROM messages near
            WHERE near.id IN (messages.id - 1, messages.id + 1)),
        {optional}"""


def turn_from(database: Database, row: MessageRow) -> Turn | None:
    """None for tool output, machinery, and turns taken back with /undo."""
    if not row.content or (row.active == 0 and not row.compacted) or row.display_kind not in (None, "", "steer"):
        return None
    content = row.content
    if content.startswith(_PARTS_PREFIX):
        content = join_text(database.decode(content.removeprefix(_PARTS_PREFIX), _PARTS))
    else:
        database.batch.consumed += len(content)
    role = "assistant" if row.role == "assistant" else "user"
    text = said(role, content) if row.role == role else interruption(content)
    speaker = speaker_name(row.speaker) if role == "user" else ""
    return Turn(row, role, text, speaker, words_digest(role, text, speaker)) if text else None


def turns_between(database: Database, select: str, session: str, after: int, before: int) -> Iterator[Turn]:
    """The turns of a session in a range of ids."""
    # The ids come from an index, so the rows need no sorting.
    ids = "SELECT id FROM messages WHERE session_id = ? AND +id > ? AND +id < ?"
    sql = f"SELECT {select} FROM messages WHERE id IN ({ids}) ORDER BY id"
    return filter(None, (turn_from(database, row) for row in database.rows(MessageRow, sql, session, after, before)))
