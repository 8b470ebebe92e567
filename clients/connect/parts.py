"""The two kinds of file in a connection: the harness's settings, which we edit, and plugins, which are wholly ours."""

import json
import re
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

from .document import Document, dotted
from .entries import Entry
from .formats import Keys, Value

SIGNATURE = "Written by `lored connect`"
_LAUNCH_LINE = re.compile(rb"^const LORED = (.+);$", re.MULTILINE)


@dataclass(frozen=True)
class Edit:
    content: bytes | None
    """None where there should be no file."""
    details: list[str] = field(default_factory=list[str])
    found_empty: list[Keys] = field(default_factory=list[Keys])
    """Containers that were there, and empty, before we filled them. Disconnecting leaves these."""


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    entries: list[Entry]
    initial: bytes = b""
    """What a new file starts from, where the harness rejects one without it."""

    def connected(self, content: bytes | None) -> Edit:
        document = Document(self.path, content or self.initial)
        parents = {entry.keys[:depth] for entry in self.entries for depth in range(1, len(entry.keys) + 1)}
        found_empty = [keys for keys in parents if document.has(keys) and not document.get(keys)]
        if content is not None and self._is_blank(document):
            found_empty.append(())
        details: list[str] = []
        for entry in self.entries:
            before = document.encode()
            entry.add(document)
            if document.encode() != before:
                details.append(f"+ {entry}")
        return Edit(document.encode(), details, found_empty)

    def disconnected(self, content: bytes, found_empty: list[Keys]) -> Edit:
        document = Document(self.path, content)
        present = [entry for entry in self.entries if entry.find(document)]
        if not present:
            return Edit(content)
        for entry in present:
            for keys in reversed(entry.find(document)):
                _remove_and_tidy(document, keys, found_empty)
        details = [f"- lored in {dotted(entry.keys).removesuffix('.lored')}" for entry in present]
        is_spent = () not in found_empty and self._is_blank(document)
        return Edit(None if is_spent else document.encode(), details)

    def programs(self, content: bytes) -> list[str]:
        document = Document(self.path, content)
        return [program for entry in self.entries for program in entry.programs(document)]

    def _is_blank(self, document: Document) -> bool:
        return document.encode() == Document(self.path, self.initial).encode()


def _remove_and_tidy(document: Document, keys: Keys, found_empty: list[Keys]) -> None:
    document.remove(keys)
    while (keys := keys[:-1]) and keys not in found_empty and not document.get(keys):
        if document.has(keys):
            document.remove(keys)


@dataclass(frozen=True)
class PluginFile:
    path: Path
    content: str

    @classmethod
    def script(cls, path: Path, harness: str, launch: dict[str, Value]) -> "PluginFile":
        """One self-contained file, so that the harness still starts after lored is uninstalled."""
        sources = resources.files(f"{__package__}.plugins")
        header = f"// {SIGNATURE}, which replaces any edits.\nconst LORED = {json.dumps(launch)};\n"
        code = [(sources / name).read_text("utf-8") for name in ("client.js", f"{harness}.js")]
        return cls(path, "\n".join([header, *code]))

    @classmethod
    def manifest(cls, path: Path, fields: dict[str, Value]) -> "PluginFile":
        return cls(path, json.dumps({**fields, "description": SIGNATURE}, indent=2) + "\n")

    def connected(self, content: bytes | None) -> Edit:
        if content and SIGNATURE.encode() not in content:
            raise ValueError("lored did not write it")
        return Edit(self.content.encode())

    def disconnected(self, content: bytes, found_empty: list[Keys]) -> Edit:
        return Edit(None if SIGNATURE.encode() in content else content)

    def programs(self, content: bytes) -> list[str]:
        found = _LAUNCH_LINE.search(content)
        return [json.loads(found[1])[key] for key in ("program", "hook")] if found else []


Part = SettingsFile | PluginFile
