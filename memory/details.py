"""The files under Lore/. Several writers may add to one, so an event keeps hashes of the lines that it brought."""

from collections.abc import Collection, Iterable
from pathlib import Path

from .admission import MAX_DETAILS
from .errors import LoredError
from .files import write_atomic
from .folder import Folder
from .model import Statement, derive_id
from .privacy import redact


def read_details(folder: Folder, name: str | None) -> str:
    if not (name and (path := _inside(folder, name)) and path.is_file()):
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return redact(file.read(MAX_DETAILS))


def add_details(folder: Folder, name: str, details: str) -> None:
    if not (path := _inside(folder, name)):
        raise LoredError(f"not stored: {name} leads out of the memory folder")
    if details not in (known := folder.read_text(path)):
        write_atomic(path, f"{known}\n{details}\n".lstrip("\n").encode())


def line_hashes(details: str) -> tuple[str, ...]:
    """Of the lines with words: a bare fence or rule could be anyone's."""
    return tuple(sorted({_hash(line) for line in details.splitlines() if any(map(str.isalnum, line))}))


def lines_brought(statements: Iterable[Statement]) -> set[str]:
    return {line for statement in statements for event in statement.events for line in event.details}


def erase_details(folder: Folder, files: Collection[str], lines: Collection[str]) -> None:
    """Delete these files, and these lines from the others."""
    for path in folder.path.glob("Lore/**/*.md"):
        if str(path.relative_to(folder.path)) in files:
            path.unlink()
        elif lines and path.is_file():
            present = path.read_bytes().decode(errors="surrogateescape").splitlines(keepends=True)
            if len(kept := [line for line in present if _hash(line) not in lines]) < len(present):
                write_atomic(path, "".join(kept).encode(errors="surrogateescape"))


def _hash(line: str) -> str:
    return derive_id(line.strip().encode(errors="replace").decode())


def _inside(folder: Folder, name: str) -> Path | None:
    path = (folder.path / name).resolve() if "\0" not in name else None
    return path if path and path.is_relative_to(folder.path.resolve()) else None
