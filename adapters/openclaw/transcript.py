"""`sessions/<id>.jsonl`, a line for each event."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ..base import Batch, Message
from ..chats import SessionIndex
from ..jsonl import Parser, read_jsonl
from .events import Conversation, Event, event_decoder, is_automated_key


class _Origin(msgspec.Struct, frozen=True):
    provider: str | None = None


class _Route(msgspec.Struct, rename="camel"):
    session_id: str = ""
    spawned_by: object = None
    origin: _Origin = _Origin()


_ROUTES = SessionIndex(_Route, lambda route: route.session_id)


class _State(Conversation):
    events: int = 0


class _Parser(Parser[Event, _State]):
    def __init__(self, source: Path, user_field: str) -> None:
        super().__init__(_State(source.name.partition(".jsonl")[0] or source.name))
        self.decoder = event_decoder(user_field)
        self._folder = source.parent

    def parse(self, record: Event, offset: int) -> Iterable[Message]:
        self.drift = record.drift or self.drift
        if record.type == "session":
            self.state.session = record.id or self.state.session
            if found := _ROUTES.find(self._folder, self.state.session):
                key, route = found
                self.ignored = is_automated_key(key) or bool(route.spawned_by)
                self.state.channel = route.origin.provider
        self.state.events += 1
        return self.state.take(record, self.state.events - 1)


def read_transcript(source: str, cursor: bytes | None, user_field: str) -> Iterator[Batch]:
    return read_jsonl(source, cursor, _Parser(Path(source), user_field))
