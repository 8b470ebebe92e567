"""What Hermes records about a session, and from that, who is speaking in it."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ..base import Message
from ..chats import SessionIndex, qualified_id
from ..records import RecordDecoder
from ..sqlite import Database, Row
from . import AUTOMATED_SOURCES
from .text import split_speaker, typed

_LOCAL_SOURCES = ("cli", "tui", "desktop", "acp")
_LABELLED_SHARE = 0.8
_SAMPLED_PROMPTS = 50


class _Origin(msgspec.Struct, frozen=True):
    user_id: str | int | None = None
    user_name: str | None = None


class _Route(msgspec.Struct):
    """An entry of `sessions/sessions.json`, which lists the current sessions only."""

    session_id: str = ""
    platform: str | None = None
    chat_type: str | None = None
    origin: _Origin = _Origin()


class _ModelConfig(msgspec.Struct):
    branched_from: str | None = msgspec.field(default=None, name="_branched_from")


class _SessionRow(Row):
    source: str | None = None
    user_id: str | int | None = None
    model: str | None = None
    model_config: str | None = None
    parent_session_id: str | None = None
    started_at: float | None = None
    cwd: str | None = None
    chat_type: str | None = None
    session_key: str | None = None
    origin_json: str | None = None


_ORIGIN = RecordDecoder(_Origin)
_MODEL_CONFIG = RecordDecoder(_ModelConfig)
_ROUTES = SessionIndex(_Route, lambda route: route.session_id)


class Session(msgspec.Struct):
    id: str
    source: str | None = None
    model: str | None = None
    folder: str | None = None
    parent: str | None = None
    is_branch: bool = False
    started: float = 0.0
    shared: bool | None = None
    """Several people talk in it, so each turn has a label. None if that is not recorded."""
    user_name: str | None = None
    user_id: str | int | None = None

    @property
    def is_automated(self) -> bool:
        return self.source in AUTOMATED_SOURCES

    def attributed(self, message: Message, speaker: str, *, from_tool: bool) -> Message:
        """Say where a turn was made and by whom. `speaker` is the record's `user_field`, if it has one."""
        is_local = self.source in _LOCAL_SOURCES
        message.folder = self.folder if is_local else None
        if message.role == "assistant":
            message.model = self.model
            return message
        message.owner = is_local and not speaker
        if speaker:
            message.sender = message.sender_id = speaker
        elif not is_local:
            name, person = self.user_name, self.user_id
            if self.shared:
                name, person, message.text = split_speaker(message.text)
            message.sender, message.sender_id = name, qualified_id(self.source, person)
        if from_tool:  # A web page can end like an interruption, so it must not pass for the owner's words.
            message.owner, message.sender_id = False, None
        message.text = typed(message.text)
        return message


def looks_shared(prompts: Iterable[str]) -> bool:
    """People type brackets too, but only a label is on nearly every turn."""
    sample = itertools.islice(filter(typed, prompts), _SAMPLED_PROMPTS)
    labelled = [split_speaker(prompt)[0] is not None for prompt in sample]
    return bool(labelled) and sum(labelled) >= _LABELLED_SHARE * len(labelled)


def stored_session(database: Database, session_id: str) -> Session:
    columns = database.select_list("sessions", *_SessionRow.__struct_fields__)
    row = next(database.rows(_SessionRow, f"SELECT {columns} FROM sessions WHERE id = ?", session_id), _SessionRow())
    origin = database.decode(row.origin_json, _ORIGIN) or _Origin()
    branched_from = (database.decode(row.model_config, _MODEL_CONFIG) or _ModelConfig()).branched_from
    user_id = origin.user_id or row.user_id
    session = Session(
        id=session_id,
        source=row.source,
        model=row.model,
        folder=row.cwd,
        parent=row.parent_session_id or branched_from,
        is_branch=bool(branched_from),
        started=row.started_at or 0.0,
        shared=False if row.source in _LOCAL_SOURCES else _is_shared(row.chat_type, row.session_key, user_id),
        user_name=origin.user_name,
        user_id=user_id,
    )
    return with_route(session, database.path.parent / "sessions")


def with_route(session: Session, folder: Path) -> Session:
    """Complete a session from the routing index in `folder`, if the database did not say what kind of chat it is."""
    if session.shared is None and (found := _ROUTES.find(folder, session.id)):
        key, route = found
        session.source = session.source or route.platform
        session.user_name, session.user_id = route.origin.user_name, route.origin.user_id or session.user_id
        session.shared = _is_shared(route.chat_type, key, session.user_id)
    return session


def _is_shared(chat_type: str | None, key: str | None, user_id: str | int | None) -> bool | None:
    if chat_type == "dm":
        return False
    # By default each member of a group has a session of their own, whose key ends with their id.
    return not (key or "").endswith(f":{user_id}") if chat_type else None
