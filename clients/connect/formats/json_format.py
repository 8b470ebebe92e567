"""JSON, with the comments, bare keys and trailing commas of JSONC and JSON5."""

import json
import re
from collections.abc import Iterator

import json5

from . import Format, Keys, Value, nested
from .spans import Span, add_entry, literal, remove_entry, splice

# The JSON5 parser needs ten seconds a megabyte, and Claude Code's file grows to many. No person keeps one that large.
_MAX_JSON5_CHARACTERS = 250_000
_TOKEN = re.compile(
    r"""
    //[^\n]*+ | /\*.*?\*/
    | (?P<token> "(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+' | [][{}] | [^][{}\s,:/]++ )
    """,
    re.DOTALL | re.VERBOSE,
)


class Json(Format):
    blank = "{}\n"

    def load(self, text: str) -> Value:
        return _decode(text)

    def add(self, text: str, keys: Keys, value: Value) -> str:
        container = _spans(text).find(keys[:-1])
        if not container.bracketed:
            return self.replace(text, keys[:-1], nested(keys[-1:], value))
        return add_entry(text, container, keys[-1], value, unfold=text == self.blank or "\n" in text.strip())

    def replace(self, text: str, keys: Keys, value: Value) -> str:
        old = _spans(text).find(keys)
        return splice(text, old.start, old.end, literal(value))

    def remove(self, text: str, keys: Keys) -> str:
        container = _spans(text).find(keys[:-1])
        return remove_entry(text, container, container.find(keys[-1:]))


def _decode(text: str) -> Value:
    try:
        return json.loads(text)
    except ValueError:
        if len(text) > _MAX_JSON5_CHARACTERS:
            raise
        return json5.loads(text)


def _spans(text: str) -> Span:
    """The layout of a text that is known to parse."""
    tokens = (match for match in _TOKEN.finditer(text) if match["token"])
    return _read_value(next(tokens), tokens)


def _read_value(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Span:
    span = Span(first.start(), first.end(), first.start(), bracketed=first[0] in ("{", "["))
    if not span.bracketed:
        return span
    while (token := next(tokens))[0] not in ("}", "]"):
        if first[0] == "{":
            child = _read_value(next(tokens), tokens)
            child.key = str(_decode(token[0])) if token[0][0] in "\"'" else token[0]
            child.entry_start = token.start()
        else:
            child = _read_value(token, tokens)
            child.key = len(span.children)
        span.children.append(child)
    span.end = token.end()
    return span
