"""The calls of OpenViking's session API that lored makes."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import count
from typing import Generic, TypeVar

import anyio
import msgspec

from ....adapters.records import RecordDecoder
from ...settings import Ingest
from ...views import iso
from ..base import Failure
from ..endpoint import Endpoint
from ..outbox import Outgoing
from .names import peer_id

T = TypeVar("T")

# An append may wait 30 s for each of two locks.
REQUEST_SECONDS = 90
_SESSIONS = "/api/v1/sessions"


class _Answer(msgspec.Struct, Generic[T]):
    result: T


class _Health(msgspec.Struct):
    account_id: str | None = None
    user_id: str | None = None


class _Added(msgspec.Struct):
    added: int


class _Committed(msgspec.Struct):
    status: str


class Part(msgspec.Struct):
    text: str = ""


class RemoteSession(msgspec.Struct):
    uri: str
    commit_count: int = 0
    message_count: int = 0


class Stored(msgspec.Struct):
    role: str = ""
    created_at: str = ""
    parts: list[Part] = []
    source_message_ids: list[str] = []


_STORED = RecordDecoder(Stored)


class Server(Endpoint):
    def __init__(self, settings: Ingest) -> None:
        headers = {"X-OpenViking-Account": settings.account, "X-OpenViking-User": settings.user}
        if settings.api_key:
            headers["X-API-Key"] = settings.api_key
        super().__init__(settings.server_url, headers, REQUEST_SECONDS)
        self._memory_policy = settings.memory_policy
        # The server sets a new user up on their first session, and answers 500 to those made at the same moment.
        self._first_creation, self._has_created = anyio.Lock(), False

    async def identity(self) -> str | None:
        """Whose sessions the key reaches. In `api_key` mode that need not be the account and user that we name."""
        health = self.decode(await self.request("GET", "/health"), _Health)
        return health.user_id and f"{health.account_id}/{health.user_id}"

    async def find(self, name: str) -> RemoteSession | None:
        with _unless(404):
            return self.decode(await self.request("GET", f"{_SESSIONS}/{name}"), _Answer[RemoteSession]).result

    async def create(self, name: str) -> RemoteSession:
        """A 409 is a failure that passes: the next visit finds the session, and looks at what it holds."""
        body: dict[str, object] = {"session_id": name, "auto_commit_policy": None}
        if self._memory_policy:
            body["memory_policy"] = self._memory_policy
        try:
            async with nullcontext() if self._has_created else self._first_creation:
                answer, self._has_created = await self.request("POST", _SESSIONS, body), True
            return self.decode(answer, _Answer[RemoteSession]).result
        except Failure as failure:
            if failure.blames_content:
                raise Failure(f"{failure}; check memory_policy, account and user", failure.status) from None
            raise

    async def append(self, name: str, messages: Sequence[Outgoing]) -> None:
        body = [
            {
                "role": message.role,
                "parts": [{"type": "text", "text": message.text}],
                "created_at": iso(message.time),
                "peer_id": peer_id(message),
                "source_message_ids": [source_id(message)],
            }
            for message in messages
        ]
        self.decode(
            await self.request("POST", f"{_SESSIONS}/{name}/messages/batch", {"messages": body}), _Answer[_Added]
        )

    async def commit(self, name: str) -> None:
        with _unless(404):
            answer = await self.request("POST", f"{_SESSIONS}/{name}/commit", {"keep_recent_count": 0})
            self.decode(answer, _Answer[_Committed])

    async def delete(self, name: str) -> None:
        with _unless(404):
            await self.request("DELETE", f"{_SESSIONS}/{name}")

    async def read_back(self, session: RemoteSession, after_archive: int) -> list[Stored]:
        """The live file comes first: a commit writes its archive before it empties that file."""
        stored = await self._download(f"{session.uri}/messages.jsonl") or []
        for number in count(after_archive + 1):
            archive = await self._download(f"{session.uri}/history/archive_{number:03}/messages.jsonl")
            if archive is None and number > session.commit_count:
                break
            stored += archive or []
        return stored

    async def _download(self, uri: str) -> list[Stored] | None:
        with _unless(404):
            lines = (await self.request("GET", "/api/v1/content/download", uri=uri)).split(b"\n")
            try:
                return [_STORED.decode(line) for line in lines if line.strip()]
            except ValueError:
                raise Failure(f"{self.url} holds a session that cannot be read back") from None


def source_id(message: Outgoing) -> str:
    """The same on every machine, and after the journal is lost."""
    return f"lored:{message.key}"


@contextmanager
def _unless(status: int) -> Generator[None]:
    try:
        yield
    except Failure as failure:
        if failure.status != status:
            raise
