"""What lored adds to a settings file, and how it knows each thing again after the program has moved."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import PurePath

from .document import Document, dotted
from .formats import Keys, Value, members

# What decides where memories are and which may be served. The other variables concern the daemon, or hold a key.
CARRIED_VARIABLES = ("LORED_HOME", "LORED_CONFIG", "LORED_MEMORY__DIR", "LORED_INGEST__EXCLUDE")
ENV = "/usr/bin/env"


@dataclass(frozen=True)
class Entry:
    """A table of our own, under a key that names lored."""

    keys: Keys
    value: Value

    def find(self, document: Document) -> list[Keys]:
        return [self.keys] if document.has(self.keys) else []

    def add(self, document: Document) -> None:
        document.set(self.keys, self.value)

    def programs(self, document: Document) -> list[str]:
        return []

    def __str__(self) -> str:
        return f"{dotted(self.keys)}: {json.dumps(self.value, ensure_ascii=False)}"


class Server(Entry):
    """The MCP server. What the user has added to it stays."""

    def add(self, document: Document) -> None:
        wanted = dict(members(self.value))
        for table, name in product(("env", "environment"), CARRIED_VARIABLES):
            if name not in dict(members(wanted.get(table))) and document.has(stale := (*self.keys, table, name)):
                document.remove(stale)
        super().add(document)

    def programs(self, document: Document) -> list[str]:
        command = document.get((*self.keys, "command", 0)) or document.get((*self.keys, "command"))
        return [command] if isinstance(command, str) else []


@dataclass(frozen=True)
class Hook(Entry):
    """An item in an event's list of hooks. It goes last and then stays put: Codex trusts hooks by position."""

    command: str

    def find(self, document: Document) -> list[Keys]:
        return [keys for keys, _ in _our_hooks(self.keys, document.get(self.keys))]

    def add(self, document: Document) -> None:
        found = self.find(document)
        for keys in found:
            document.set((*keys, "command"), self.command)
        if not found:
            document.set((*self.keys, len(list(members(document.get(self.keys))))), self.value)

    def programs(self, document: Document) -> list[str]:
        return [program for _, program in _our_hooks(self.keys, document.get(self.keys))]

    def __str__(self) -> str:
        return f"{dotted(self.keys)}: {self.command}"


class Allowance(Entry):
    """Our name in a list of what may load. Starting such a list would shut everything else out."""

    def find(self, document: Document) -> list[Keys]:
        return [(*self.keys, index) for index, name in members(document.get(self.keys)) if name == self.value]

    def add(self, document: Document) -> None:
        names = document.get(self.keys)
        if names and isinstance(names, list) and self.value not in names:
            document.set((*self.keys, len(names)), self.value)


def _our_hooks(keys: Keys, value: Value) -> Iterator[tuple[Keys, str]]:
    """Each table at or under `keys` whose command runs lored-hook, with that program's path."""
    if isinstance(value, dict) and (program := _hook_program(value.get("command"))):
        yield keys, program
    for key, child in members(value):
        yield from _our_hooks((*keys, key), child)


def _hook_program(command: Value) -> str | None:
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return None
    match words:
        case [*prefix, program, _] if PurePath(program).name == "lored-hook":
            is_ours = not prefix or (prefix[0] == ENV and all("=" in word for word in prefix[1:]))
            return program if is_ours else None
        case _:
            return None
