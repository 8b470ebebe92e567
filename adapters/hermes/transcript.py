"""`sessions/<id>.jsonl`, which gateways up to 0.14 wrote beside the database. It may be the only copy of a turn."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ..base import Batch, Message
from ..chats import speaker_name, with_speaker
from ..jsonl import Parser, first_records, read_jsonl
from ..records import RecordDecoder
from ..repeats import Counts, count, repeat_id, words_digest
from ..sqlite import Database, look_up
from ..text import Block, join_text, parse_time
from .copies import Opening, ancestry
from .rows import columns
from .sessions import Session, looks_shared, stored_session, with_route
from .text import interruption, said

_SAMPLED_LINES = 200


class _Line(msgspec.Struct, gc=False):
    role: str = ""
    content: str | list[Block] | None = None
    timestamp: str | float | None = None
    model: str | None = None
    platform: str | None = None
    speaker: object = None


class _State(msgspec.Struct):
    session: Session | None = None
    opening: Opening = msgspec.field(default_factory=Opening)
    counts: Counts = {}
    lines: int = 0


class _Parser(Parser[_Line, _State]):
    def __init__(self, source: Path, user_field: str) -> None:
        super().__init__(_State())
        self.decoder = _decoder(user_field)
        self._source = source
        self._guessed_shared: bool | None = None

    def parse(self, record: _Line, offset: int) -> Iterable[Message]:
        state = self.state
        session = state.session = state.session or self._start()
        state.lines += 1
        if record.role == "session_meta":
            session.model, session.source = record.model or session.model, session.source or record.platform
        self.ignored = session.is_automated
        if self.ignored or record.role not in ("user", "assistant", "tool"):
            return ()
        role = "assistant" if record.role == "assistant" else "user"
        content = join_text(record.content)
        text = said(role, content) if record.role == role else interruption(content)
        speaker = speaker_name(record.speaker) if role == "user" else ""
        digest, time = words_digest(role, text, speaker), parse_time(record.timestamp)
        if not text or state.opening.continues_with(digest, time):
            return ()
        name = repeat_id(digest, count(state.counts, digest))
        message = Message(
            session=session.id,
            id=name,
            identity=f"{session.id}:{name}",
            role=role,
            text=text,
            time=time,
            position=state.lines,
        )
        return [self._as_known_now(session).attributed(message, speaker, from_tool=record.role != role)]

    def _start(self) -> Session:
        """The file does not say whose child the session is, or what kind of chat. The files beside it may."""
        stored = look_up(self._source.parent.parent / "state.db", self._from_database)
        return stored or with_route(Session(self._source.stem), self._source.parent)

    def _from_database(self, database: Database) -> Session:
        session = stored_session(database, self._source.stem)
        self.state.opening = Opening(ancestry(database, columns(database, ""), session)[0], session.started)
        return session

    def _as_known_now(self, session: Session) -> Session:
        """A guess is not saved, as more lines may change it."""
        if session.shared is not None:
            return session
        if self._guessed_shared is None:
            lines = first_records(str(self._source), self.decoder, _SAMPLED_LINES)
            prompts = (said("user", join_text(line.content)) for line in lines if line.role == "user")
            self._guessed_shared = looks_shared(prompts)
        return msgspec.structs.replace(session, shared=self._guessed_shared)


@functools.cache
def _decoder(user_field: str) -> RecordDecoder[_Line]:
    return RecordDecoder(with_speaker(_Line, user_field))


def read_transcript(source: str, cursor: bytes | None, user_field: str) -> Iterator[Batch]:
    return read_jsonl(source, cursor, _Parser(Path(source), user_field))
