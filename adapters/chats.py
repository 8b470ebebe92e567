"""What the chat harnesses share: who a speaker is, and the index of current sessions."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar, cast

import msgspec

from .folders import read_small
from .records import RecordDecoder

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)

_ENTRIES = RecordDecoder(dict[str, msgspec.Raw])


def qualified_id(channel: str | None, person: str | int | None) -> str | None:
    """`telegram:1001`, since an id means nothing on another channel. The bare id where the log names no channel."""
    if not person:
        return None
    return f"{channel}:{person}" if channel else str(person)


def with_speaker(shape: type[S], user_field: str, **nested: object) -> type[S]:
    """A `shape` whose field `speaker` is read from the key `user_field`, and whose `nested` fields have these types."""
    taken = {field.encode_name for field in msgspec.structs.fields(shape)}
    # No record has an empty key, and msgspec cannot name one twice or one that needs escaping.
    usable = user_field not in taken - {"speaker"} and user_field.isprintable() and not set(user_field) & set('"\\')
    speaker = "speaker", object, msgspec.field(default=None, name=user_field if usable else "")
    fields = [speaker, *((name, kind, None) for name, kind in nested.items())]
    return cast(type[S], msgspec.defstruct(shape.__name__, fields, bases=(shape,)))


def speaker_name(value: object) -> str:
    """The value of a `user_field` as a name. Empty if it is none."""
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


class SessionIndex(Generic[T]):
    """`sessions.json`, which maps routing keys to sessions. It can be megabytes, so it is decoded only on a change."""

    def __init__(self, shape: type[T], session_of: Callable[[T], str]) -> None:
        self._decoder = RecordDecoder(shape)
        self._session_of = session_of
        self._entries = functools.lru_cache(maxsize=4)(self._read)

    def find(self, folder: Path, session: str) -> tuple[str, T] | None:
        """The routing key and the entry of a session, if the index in `folder` lists it."""
        path = folder / "sessions.json"
        try:
            status = path.stat()
        except OSError:
            return None
        return self._entries(path, (status.st_size, status.st_ctime_ns)).get(session)

    def _read(self, path: Path, _version: tuple[int, int]) -> dict[str, tuple[str, T]]:
        try:
            entries = _ENTRIES.decode(read_small(path))
        except ValueError:
            return {}
        found: dict[str, tuple[str, T]] = {}
        for key, data in entries.items():
            with contextlib.suppress(ValueError):
                entry = self._decoder.decode(bytes(data))
                found[self._session_of(entry)] = key, entry
        return found
