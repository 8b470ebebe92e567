"""What says where a harness keeps its files: environment variables and small files of its own."""

import os
from pathlib import Path
from typing import TypeVar

from .base import SourceError
from .lines import MAX_LINE_BYTES, open_regular
from .records import RecordDecoder

T = TypeVar("T")


def moved_by(variable: str, default: Path) -> Path:
    """The folder that an environment variable names, else `default`."""
    return Path(os.path.expanduser(value)) if (value := os.environ.get(variable)) else default


def read_small(path: Path) -> bytes:
    """The contents of a file that we can do without: empty if it cannot be read."""
    try:
        with open_regular(path) as file:
            return file.read(MAX_LINE_BYTES)
    except (OSError, SourceError):
        return b""


def read_settings(path: Path, shape: type[T]) -> T:
    """A small JSON file as `shape`, which is all defaults if the file is missing or broken."""
    try:
        return RecordDecoder(shape).decode(read_small(path))
    except ValueError:
        return shape()
