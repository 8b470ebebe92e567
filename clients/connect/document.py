"""Another program's settings, open for editing. An edit that would alter any other setting is refused."""

from pathlib import Path

from .formats import Format, Keys, Value, members, nested
from .formats.json_format import Json
from .formats.toml_format import Toml
from .formats.yaml_format import Yaml

_FORMATS: dict[str, Format] = {".toml": Toml(), ".yaml": Yaml()}
_BOM = "\ufeff"


class Document:
    """Every method raises ValueError, with the cause, for a file that it cannot read or change."""

    def __init__(self, path: Path, content: bytes) -> None:
        self._format = _FORMATS.get(path.suffix, Json())
        text = content.decode()
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
        text = text.removeprefix(_BOM).replace(self._newline, "\n")
        text = text if text.strip() else self._format.blank
        self._unterminated = bool(text) and not text.endswith("\n")
        self._text = text + "\n" * self._unterminated
        self._data = self._format.load(self._text)

    def encode(self) -> bytes:
        text = self._text.removesuffix("\n") if self._unterminated else self._text
        return (self._bom + text.replace("\n", self._newline)).encode()

    def get(self, keys: Keys) -> Value:
        value = self._data
        for key in keys:
            value = dict(members(value)).get(key)
        return value

    def has(self, keys: Keys) -> bool:
        return not keys or keys[-1] in dict(members(self.get(keys[:-1])))

    def set(self, keys: Keys, value: Value) -> None:
        """Make `keys` hold `value`. Keys that a table has and `value` lacks are kept."""
        old = self.get(keys)
        if isinstance(old, dict) and isinstance(value, dict):
            for key, child in value.items():
                self.set((*keys, key), child)
        elif not self.has(keys):
            self._add(keys, value)
        elif old != value:
            self._accept(self._format.replace(self._text, keys, value), keys, value)

    def remove(self, keys: Keys) -> None:
        self._accept(self._format.remove(self._text, keys), keys, None)

    def _add(self, keys: Keys, value: Value) -> None:
        while not self.has(keys[:-1]):
            keys, value = keys[:-1], nested(keys[-1:], value)
        kind, name = (dict, "a table of settings") if isinstance(keys[-1], str) else (list, "a list")
        if not isinstance(self.get(keys[:-1]), kind | None):
            raise ValueError(f"{dotted(keys[:-1]) or 'its content'} is not {name}")
        self._accept(self._format.add(self._text, keys, value), keys, value)

    def _accept(self, text: str, keys: Keys, value: Value) -> None:
        """Take `text` only if it reads as before, apart from `value` at `keys`."""
        data = self._format.load(text)
        if _essence(data) != _essence(_with(self._data, keys, value)):
            raise ValueError(f"{dotted(keys)} cannot be changed without touching other settings")
        self._text, self._data = text, data


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _with(old: Value, keys: Keys, value: Value) -> Value:
    """A copy of `old` that has `value` at `keys`."""
    if not keys:
        return value
    children = dict(members(old))
    children[keys[0]] = _with(children.get(keys[0]), keys[1:], value)
    if isinstance(keys[0], int):
        return list(children.values())
    return {str(key): child for key, child in children.items()}


def _essence(value: Value) -> object:
    """`value` without its nulls and empty containers, which the formats spell in more than one way."""
    if not isinstance(value, dict | list):
        return value
    kept = {str(key): essence for key, child in members(value) if (essence := _essence(child)) is not None}
    return (kept if isinstance(value, dict) else list(kept.values())) or None
