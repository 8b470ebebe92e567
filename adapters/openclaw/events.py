"""OpenClaw's events, which have the shape of pi's entries and are the same in every store."""

import functools
import os
from collections.abc import Iterator
from pathlib import PurePath

import msgspec

from ..base import Message, Role
from ..chats import qualified_id, speaker_name, with_speaker
from ..pi import Entry, Turn
from ..records import RecordDecoder
from ..text import join_text, parse_time, text_digest
from .text import Prompt, is_machine_turn, prompts, reply

_NEWEST_FORMAT = 4
_AUTOMATED_KEYS = ("cron", "subagent", "hook")
_MIRRORS = ("delivery-mirror", "gateway-injected")


class _Transport(msgspec.Struct, frozen=True, gc=False):
    channel: str | None = None


class _Mark(msgspec.Struct, rename="camel", gc=False):
    sender_is_owner: bool | None = None
    sender_id: str | int | None = None
    sender_name: str | None = None
    sender_username: str | None = None
    transport: _Transport = _Transport()


class _Provenance(msgspec.Struct, frozen=True, gc=False):
    kind: object = "external_user"


class _Turn(Turn, gc=False):
    provenance: _Provenance = _Provenance()
    display: object = True
    mark: _Mark | None = msgspec.field(default=None, name="__openclaw")
    speaker: object = None


class Event(Entry, gc=False):
    message: _Turn | None = None
    speaker: object = None

    @property
    def drift(self) -> str | None:
        if self.type == "session" and self.version > _NEWEST_FORMAT:
            return f"session format {self.version} is newer than {_NEWEST_FORMAT}"
        if self.type == "message" and not (self.message and self.message.role):
            return "a turn has no `message.role`"
        return None


@functools.cache
def event_decoder(user_field: str) -> RecordDecoder[Event]:
    return RecordDecoder(with_speaker(Event, user_field, message=with_speaker(_Turn, user_field) | None))


def is_automated_key(key: str) -> bool:
    """Session keys are `agent:<agent>:<kind>…`, or just `<kind>…`."""
    parts = key.split(":")
    return any(kind in _AUTOMATED_KEYS for kind in (parts[2:3] if parts[0] == "agent" else parts[:1]))


class Conversation(msgspec.Struct):
    """What must be known of a session's earlier events to read its next one."""

    session: str
    channel: str | None = None
    folder: str | None = None
    muted: bool = False
    """The last prompt was not a person's, so the replies to it are dropped too."""

    def take(self, event: Event, position: int) -> list[Message]:
        if event.type == "session":
            self.folder = None if not event.cwd or is_workspace(event.cwd) else event.cwd
        turn = event.message if event.type == "message" else None
        if turn and turn.role == "user":
            return list(self._prompts(event, turn, position))
        if turn and turn.role == "assistant" and not self.muted:
            if turn.provider == "openclaw" and turn.model in _MIRRORS:
                return []
            message = self._message(event, "assistant", reply(join_text(turn.content)), position)
            message.model, message.provider = turn.model, turn.provider
            return [message]
        return []

    def _prompts(self, event: Event, turn: _Turn, position: int) -> Iterator[Message]:
        said = prompts(join_text(turn.content), is_wrapped=not (turn.mark or isinstance(turn.content, str)))
        human = [prompt for prompt in said if not is_machine_turn(prompt.text)]
        self.muted = not human or turn.provenance.kind != "external_user" or turn.display is False
        for number, prompt in enumerate(() if self.muted else human):
            message = self._message(event, "user", prompt.text, position, number)
            # A mark describes one sender, and turns that were queued together may have had several.
            self._attribute(message, prompt, turn.mark if len({one.name for one in human}) == 1 else None)
            if speaker := speaker_name(turn.speaker) or speaker_name(event.speaker):
                message.sender = message.sender_id = speaker
                message.owner &= turn.mark is not None
            yield message

    def _attribute(self, message: Message, prompt: Prompt, mark: _Mark | None) -> None:
        """Beside a mark, metadata in the text was typed by someone."""
        if mark:
            message.sender = mark.sender_name or mark.sender_username
            message.sender_id = qualified_id(mark.transport.channel or self.channel, mark.sender_id)
            message.owner = mark.sender_is_owner is True
        else:
            message.sender, message.sender_id = prompt.name, qualified_id(self.channel, prompt.person)
            message.owner = prompt.is_local

    def _message(self, event: Event, role: Role, text: str, position: int, number: int = 0) -> Message:
        time = parse_time(event.timestamp)
        name = (event.id or f"{position}-{text_digest(text)}") + (f".{number}" if number else "")
        return Message(
            session=self.session,
            id=name,
            # A fork and a migration keep both. Old ids are too short to be unique alone.
            identity=f"{name}:{(event.id and time) or self.session}",
            role=role,
            text=text,
            time=time,
            position=position,
            folder=self.folder,
        )


def is_workspace(cwd: str) -> bool:
    """The bot's own folder, in its state directory or the older `~/clawd`, is no project."""
    path, state = PurePath(cwd), os.environ.get("OPENCLAW_STATE_DIR")
    in_state = any(part.startswith((".openclaw", ".clawdbot")) for part in path.parts)
    return in_state or path.name == "clawd" or bool(state and path.is_relative_to(os.path.expanduser(state)))
