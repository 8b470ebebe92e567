"""Edits to a settings file that leave every other byte of it alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, TypeAlias

Value: TypeAlias = "dict[str, Value] | list[Value] | str | int | float | bool | None"
Keys: TypeAlias = tuple[str | int, ...]


class Format(ABC):
    """Each method takes text with plain newlines, and raises ValueError if it cannot do its job."""

    blank: ClassVar[str] = ""
    """The text of a file with no settings."""

    @abstractmethod
    def load(self, text: str) -> Value: ...

    @abstractmethod
    def add(self, text: str, keys: Keys, value: Value) -> str:
        """Add a last entry to the container at `keys[:-1]`, which exists or is null."""

    @abstractmethod
    def replace(self, text: str, keys: Keys, value: Value) -> str: ...

    @abstractmethod
    def remove(self, text: str, keys: Keys) -> str: ...


def members(value: Value) -> Iterator[tuple[str | int, Value]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)


def nested(keys: Keys, value: Value) -> Value:
    """`value` inside new containers that `keys` lead through."""
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value
