"""Typed decoding of JSON records that other programs wrote, and may write differently tomorrow."""

import codecs
import contextlib
import re
from types import UnionType
from typing import Any, Generic, TypeVar, Union, get_args, get_origin

import msgspec

R = TypeVar("R")

_LONE_SURROGATE = rb"\\u(?i:d[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..\\u)d[c-f]..)"
_PIECE_BYTES = 1 << 20


class RecordDecoder(Generic[R]):
    """Decodes only the fields that `shape` names. One of an unexpected type takes its default.

    Give a flag that keeps a record out the type `object`, so that an odd value still counts. Tagged unions won't do.
    """

    def __init__(self, shape: type[R]) -> None:
        self._shape = shape
        self._decode = msgspec.json.Decoder(shape).decode

    def decode(self, data: bytes | str) -> R:
        """Raises ValueError unless `data` is such a record. Every string in the result can be encoded."""
        try:
            return self._decode(data)
        except (ValueError, RecursionError):
            pass
        try:
            return self._decode(msgspec.json.encode(_pruned(msgspec.Raw(_repaired(data)), self._shape)))
        except RecursionError:
            raise ValueError("the record is nested too deeply") from None


def _repaired(data: bytes | str) -> bytes:
    """Drop a byte order mark, and put U+FFFD for bad UTF-8 and for half a character, as JavaScript cuts them."""
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    # In pieces, since one emoji makes a string take four bytes for every character.
    pieces = (data[start : start + _PIECE_BYTES] for start in range(0, len(data), _PIECE_BYTES))
    valid = bytearray().join(map(str.encode, codecs.iterdecode(pieces, "utf-8-sig", "replace"))).lstrip()
    # With escaped backslashes masked, every backslash left starts an escape.
    for found in re.finditer(_LONE_SURROGATE, valid.replace(b"\\\\", b"__")):
        valid[found.start() : found.end()] = rb"\ufffd"
    return bytes(valid)


def _pruned(raw: msgspec.Raw, shape: Any) -> object:
    """`raw` without the fields and items that do not fit `shape`. Raises ValidationError if it cannot fit at all."""
    try:
        msgspec.json.decode(raw, type=shape)
    except msgspec.ValidationError:
        first = bytes(memoryview(raw)[:1])
        for option in get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,):
            if first == b"[" and get_origin(option) is list:
                items = msgspec.json.decode(raw, type=list[msgspec.Raw])
                return [kept for item in items for kept in _if_fitting(item, get_args(option)[0])]
            if first == b"{" and isinstance(option, type) and issubclass(option, msgspec.Struct):
                shapes = {field.encode_name: field.type for field in msgspec.structs.fields(option)}
                values = msgspec.json.decode(raw, type=dict[str, msgspec.Raw])
                return {key: kept for key in shapes.keys() & values for kept in _if_fitting(values[key], shapes[key])}
        raise
    return raw


def _if_fitting(raw: msgspec.Raw, shape: Any) -> list[object]:
    with contextlib.suppress(msgspec.ValidationError):
        return [_pruned(raw, shape)]
    return []
