"""TOML. Tables come and go as lines, since tomlkit would take the next table's comments along with ours."""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from . import Format, Keys, Value, nested


class Toml(Format):
    def load(self, text: str) -> Value:
        return tomllib.loads(text)

    def add(self, text: str, keys: Keys, value: Value) -> str:
        if not isinstance(value, dict) or isinstance(_parent(tomlkit.parse(text), keys), InlineTable):
            return self.replace(text, keys, value)
        table = tomlkit.document()
        table[str(keys[0])] = nested(keys[1:], value)
        return f"{text}\n{table.as_string()}" if text else table.as_string()

    def replace(self, text: str, keys: Keys, value: Value) -> str:
        document = tomlkit.parse(text)
        _parent(document, keys)[keys[-1]] = value
        return document.as_string()

    def remove(self, text: str, keys: Keys) -> str:
        document = tomlkit.parse(_without_tables(text, keys))
        parent = _parent(document, keys)
        if keys[-1] in parent:
            del parent[keys[-1]]
        return document.as_string()


def _parent(document: tomlkit.TOMLDocument, keys: Keys) -> Any:
    table: Any = document
    for key in keys[:-1]:
        table = table.get(key, {})
    return table


def _without_tables(text: str, keys: Keys) -> str:
    """Cut the table `keys` and those under it, each from the blank line above it to its last setting."""
    name = re.escape(".".join(map(str, keys)))
    header = rf"^\n?[ \t]*+\[{name}(?:\.[^]\n]++)?\][^\n]*+\n"
    setting = r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+[ \t]*+[^[\n][^\n]*+\n"
    return re.sub(rf"{header}(?:{setting})*+", "", text, flags=re.MULTILINE)
