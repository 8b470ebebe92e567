"""Takes deliveries off the queue: redact, then store the messages and their cursors in one transaction."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import aiosqlite
import anyio.to_thread
import msgspec
from anyio.abc import ObjectReceiveStream

from ..adapters.base import Message
from ..memory.privacy import redact
from ..memory.tokens import estimate_tokens
from .checkouts import git_identity
from .delivery import Delivery, Parcel, Receipt
from .peers import peer_id
from .projects import Place
from .workspace import Workspace

# One statement for many rows: SQLite then works without handing the interpreter back and forth.
ROWS_PER_STATEMENT = 2_000

_KNOWN_KEYS = "SELECT group_concat(key) FROM messages WHERE key IN (SELECT value FROM json_each(?))"
_SESSION_IDS = "SELECT name, id FROM sessions WHERE harness = ? AND name IN (SELECT value FROM json_each(?))"
_COUNT_ADDED = """
    WITH added AS (SELECT session, count(*) n, max(time) time, max(seq) seq FROM messages
        WHERE seq > ? GROUP BY +session)
    UPDATE sessions SET messages = messages + added.n, last_time = max(last_time, added.time), last_seq = added.seq
    FROM added WHERE sessions.id = added.session"""
_COUNT_WORDLESS = "INSERT INTO marks VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = value * ?3 + ?2"


class Row(NamedTuple):
    """A message as the journal holds it, after its `seq` and `session`."""

    key: str
    position: int
    place: int
    id: str
    role: str
    time: float
    owner: bool
    peer_id: str
    sender: str | None
    model: str | None
    tokens: int
    text: str


class Prepared(NamedTuple):
    session: str
    project: str
    row: Row


def unseen_messages(workspace: Workspace, delivery: Delivery) -> tuple[dict[str, Message], int]:
    """The messages that the journal lacks and may have, by key, and the number that `exclude` keeps out."""
    harness, exclusions = delivery.harness, workspace.exclusions
    allowed = [message for message in delivery.messages if not exclusions.cover(harness, message.folder)]
    by_key: dict[str, Message] = {}
    for message in allowed:
        identity = f"{harness}\0{message.identity}".encode(errors="replace")
        by_key.setdefault(blake2b(identity, digest_size=12).hexdigest(), message)
    with workspace.journal.reading() as db:
        known = db.execute(_KNOWN_KEYS, (_json(list(by_key)),)).fetchone()[0]
    for key in known.split(",") if known else ():
        del by_key[key]
    return by_key, len(delivery.messages) - len(allowed)


class Replayer:
    def __init__(self, workspace: Workspace, on_stored: Callable[[Delivery, Receipt], None]) -> None:
        self._workspace = workspace
        self._on_stored = on_stored
        self._git_identity = lru_cache(1024)(git_identity)

    async def serve(self, queue: ObjectReceiveStream[Parcel]) -> None:
        """A delivery that fails is its poller's to report and to read again."""
        async for parcel in queue:
            try:
                with anyio.CancelScope(shield=True):
                    self._on_stored(parcel.delivery, await self._store(parcel.delivery))
            except Exception as error:
                parcel.sign(error)
            else:
                parcel.sign()

    async def _store(self, delivery: Delivery) -> Receipt:
        prepared, excluded = await anyio.to_thread.run_sync(self._prepare, delivery)
        journal = self._workspace.journal
        with journal.guarded():
            async with aiosqlite.Connection(journal.connect, iter_chunk_size=64) as db:
                await db.execute("BEGIN IMMEDIATE")
                # Inside the transaction, or a purge could slip between this check and the write.
                kept = self._without_purged(delivery.harness, prepared)
                added = await _add_messages(db, delivery.harness, kept)
                await _save_progress(db, delivery)
                await db.execute("COMMIT")
        tokens = Counter[str]()
        for each in kept:
            tokens[each.session] += each.row.tokens
        return Receipt(tokens, added, excluded + len(prepared) - len(kept))

    def _prepare(self, delivery: Delivery) -> tuple[list[Prepared], int]:
        harness = delivery.harness
        messages, excluded = unseen_messages(self._workspace, delivery)
        places = self._workspace.projects.register(harness, {message.folder for message in messages.values()})
        owner_ids = self._workspace.settings.harness(harness).owner_ids
        prepared: list[Prepared] = []
        for key, message in messages.items():
            place, text = places[message.folder], redact(message.text)
            peer = peer_id(harness, message, self._local_user(place))
            owner = message.owner or message.sender_id in owner_ids
            speaker = owner, peer, message.sender, message.model
            row = Row(
                key,
                message.position,
                place.id,
                message.id,
                message.role,
                message.time,
                *speaker,
                estimate_tokens(text),
                text,
            )
            prepared.append(Prepared(message.session.encode(errors="replace").decode(), place.project, row))
        return prepared, excluded

    def _local_user(self, place: Place) -> str:
        return (place.birthmark and self._git_identity(place.root)) or self._workspace.settings.ingest.user

    def _without_purged(self, harness: str, prepared: list[Prepared]) -> list[Prepared]:
        tombstones = self._workspace.store.tombstones
        tombstones.refresh()
        return (
            [
                Prepared(session, project, row)
                for session, project, row in prepared
                if not tombstones.cover(row.time, message=row.key, session=session, project=project, via=harness)
            ]
            if tombstones
            else prepared
        )


async def _add_messages(db: aiosqlite.Connection, harness: str, prepared: list[Prepared]) -> int:
    if not prepared:
        return 0
    names = list(dict.fromkeys(each.session for each in prepared))
    await _insert(db, "OR IGNORE INTO sessions (harness, name)", [(harness, name) for name in names])
    ids = {row[0]: row[1] for row in await db.execute_fetchall(_SESSION_IDS, (harness, _json(names)))}
    [(last_seq,)] = await db.execute_fetchall("SELECT coalesce(max(seq), 0) FROM messages")
    rows = [(ids[each.session], *each.row) for each in prepared]
    added = await _insert(db, f"OR IGNORE INTO messages (session, {', '.join(Row._fields)})", rows)
    await db.execute(_COUNT_ADDED, (last_seq,))
    return added


async def _save_progress(db: aiosqlite.Connection, delivery: Delivery) -> None:
    rows = [(delivery.harness, delivery.lane, os.fsencode(source), *each) for source, each in delivery.progress.items()]
    await _insert(db, "OR REPLACE INTO cursors", rows)
    await db.execute(_COUNT_WORDLESS, (f"wordless:{delivery.harness}", delivery.wordless, not delivery.has_words))


async def _insert(db: aiosqlite.Connection, target: str, rows: Sequence[tuple[object, ...]]) -> int:
    inserted = 0
    for start in range(0, len(rows), ROWS_PER_STATEMENT):
        chunk = rows[start : start + ROWS_PER_STATEMENT]
        values = ",".join([f"({','.join('?' * len(chunk[0]))})"] * len(chunk))
        inserted += (await db.execute(f"INSERT {target} VALUES {values}", list(chain.from_iterable(chunk)))).rowcount
    return inserted


def _json(values: list[str]) -> str:
    return msgspec.json.encode(values).decode()
