"""One conversation of the editor: its `composerData:` value, which orders the `bubbleId:` values."""

import time
import zlib
from collections.abc import Iterator

import msgspec

from ..base import Message
from ..records import RecordDecoder
from ..sqlite import Database
from ..text import parse_time
from .turns import Thread

QUIET_SECONDS = 120
"""A crash leaves the flags of streaming behind. A reply that stays the same for this long is taken as it stands."""

_USER, _ASSISTANT = 1, 2
_TOOL_CALL = 15
_VALUE = "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?"


class _Model(msgspec.Struct, frozen=True, rename="camel", gc=False):
    model_name: str | None = None


class _Timing(msgspec.Struct, frozen=True, rename="camel", gc=False):
    client_rpc_send_time: float | None = None


class _Bubble(msgspec.Struct, rename="camel", gc=False):
    bubble_id: str = ""
    type: int = 0
    text: str = ""
    raw_text: str = ""
    created_at: str | float | None = None
    timing_info: _Timing = _Timing()
    model_info: _Model = _Model()
    capability_type: int | None = None
    is_simulated_msg: object = False

    @property
    def spoken(self) -> str:
        is_turn = self.type in (_USER, _ASSISTANT) and self.capability_type != _TOOL_CALL and not self.is_simulated_msg
        return (self.text or self.raw_text).strip() if is_turn else ""


class _Uri(msgspec.Struct, frozen=True, rename="camel", gc=False):
    fs_path: str | None = None


class _Workspace(msgspec.Struct, frozen=True, gc=False):
    uri: _Uri = _Uri()


class Composer(msgspec.Struct, rename="camel", gc=False):
    full_conversation_headers_only: list[_Bubble] | None = None
    conversation: list[_Bubble] | None = None
    """Early versions keep whole bubbles here."""
    created_at: float | None = None
    last_updated_at: float | None = None
    status: str = ""
    generating_bubble_ids: list[str] = []
    model_config: _Model = _Model()
    workspace_identifier: _Workspace = _Workspace()

    @property
    def entries(self) -> list[_Bubble]:
        return self.full_conversation_headers_only or self.conversation or []

    @property
    def updated(self) -> float:
        return max(parse_time(self.created_at), parse_time(self.last_updated_at))


COMPOSER = RecordDecoder(Composer)
_BUBBLE = RecordDecoder(_Bubble)


class Progress(msgspec.Struct):
    """How far a conversation has been read."""

    thread: Thread
    done: int = 0
    digest: int = 0
    """Of the ids of the `done` bubbles."""
    missing: list[str] = []
    """Bubbles among them that were listed before they were written, and may yet come."""
    held: int | None = None
    """A digest of the next bubble, if that may still be streaming."""
    held_since: float = 0.0


def stored_composer(database: Database, session: str) -> Composer | None:
    return database.decode(database.value(bytes, _VALUE, f"composerData:{session}"), COMPOSER)


def lists_nothing_it_has(database: Database, session: str, composer: Composer) -> bool:
    """An empty list is a placeholder's. No list at all, beside bubbles, is a format that we do not know."""
    if composer.full_conversation_headers_only is not None or composer.conversation is not None:
        return False
    sql = "SELECT 1 FROM cursorDiskKV WHERE key > ? AND key < ?"
    return bool(database.value(int, sql, f"bubbleId:{session}:", f"bubbleId:{session};"))


def header_of(database: Database, session: str) -> tuple[object, str | None, bytes | None]:
    """`isSubagent`, `workspaceId` and `value`, from a table that only newer builds have."""
    if not database.columns("composerHeaders"):
        return None, None, None
    columns = database.select_list("composerHeaders", "isSubagent", "workspaceId")
    value = database.select_list("composerHeaders", "value")
    sql = f"SELECT {columns}, CAST({value} AS BLOB) FROM composerHeaders WHERE composerId = ?"
    return next(database.rows(tuple[object, str | None, bytes | None], sql, session), (None, None, None))


def covers(database: Database, session: str) -> bool:
    """Whether the other stores should leave a conversation alone: it has messages here, or is a sub-agent's."""
    if header_of(database, session)[0]:
        return True
    composer = stored_composer(database, session) or Composer()
    bubbles = (_bubble(database, session, composer, entry) for entry in composer.entries)
    return any(bubble and bubble.spoken for bubble in bubbles)


def still_holds(database: Database, composer: Composer, progress: Progress) -> bool:
    """False if the conversation was edited behind our place, or a missing bubble has come."""
    session = progress.thread.session
    return progress.digest == _ids_digest(composer, progress.done) and not any(
        database.value(bytes, _VALUE, f"bubbleId:{session}:{bubble_id}") for bubble_id in progress.missing
    )


def advance(database: Database, composer: Composer, progress: Progress, *, is_live: bool) -> bool:
    """Add a conversation's next messages to the batch. False if the page filled up first."""
    batch, thread, entries = database.batch, progress.thread, composer.entries
    while progress.done < len(entries) and not batch.is_full:
        bubble_id = entries[progress.done].bubble_id
        if (bubble := _bubble(database, thread.session, composer, entries[progress.done])) is None:
            progress.missing.append(bubble_id)
        else:
            thread.time = parse_time(bubble.created_at or bubble.timing_info.client_rpc_send_time) or thread.time
            thread.model = bubble.model_info.model_name or thread.model
            if _is_streaming(composer, progress, bubble, is_live):
                break
            batch.messages += _messages(composer, progress, bubble)
        progress.done += 1
        progress.held = None
    progress.digest = _ids_digest(composer, progress.done)
    if progress.done == len(entries):
        progress.held = None
    return progress.done == len(entries) or progress.held is not None


def _bubble(database: Database, session: str, composer: Composer, entry: _Bubble) -> _Bubble | None:
    """None if it is not written. A broken one is empty."""
    if not composer.full_conversation_headers_only:
        return entry
    if not (data := database.value(bytes, _VALUE, f"bubbleId:{session}:{entry.bubble_id}")):
        return None
    bubble = database.decode(data, _BUBBLE) or _Bubble()
    bubble.bubble_id, bubble.type = entry.bubble_id, bubble.type or entry.type
    return bubble


def _is_streaming(composer: Composer, progress: Progress, bubble: _Bubble, is_live: bool) -> bool:
    is_last_reply = bubble.type == _ASSISTANT and progress.done == len(composer.entries) - 1
    if bubble.bubble_id not in composer.generating_bubble_ids and not (
        is_last_reply and composer.status != "completed"
    ):
        return False
    digest = zlib.crc32(bubble.spoken.encode())
    if digest != progress.held:
        # In a conversation that we did not see change, the reply is as old as the last time on record.
        was_seen_changing = is_live or progress.held is not None
        progress.held_since = time.time() if was_seen_changing else max(progress.thread.time, composer.updated)
        progress.held = digest
    return abs(time.time() - progress.held_since) < QUIET_SECONDS


def _messages(composer: Composer, progress: Progress, bubble: _Bubble) -> Iterator[Message]:
    if text := bubble.spoken:
        role = "user" if bubble.type == _USER else "assistant"
        message = progress.thread.message(role, text, progress.done, bubble.bubble_id)
        if role == "assistant":
            message.model = message.model or composer.model_config.model_name
        yield message


def _ids_digest(composer: Composer, count: int) -> int:
    return zlib.crc32(" ".join(entry.bubble_id for entry in composer.entries[:count]).encode())
