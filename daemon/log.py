"""The daemon's log: named events with fields. Give a record's position, never its text."""

import os
import sys
import traceback
from pathlib import Path
from typing import Any, Literal, cast

from ..adapters.base import SourceError
from ..memory.errors import LoredError
from ..memory.files import make_folder

LOG_BYTES = 1_000_000

_logger: Any = None


def start_logging(file: Path | None) -> None:
    """Until this is called events are dropped: other commands report for themselves, and structlog is slow to load."""
    global _logger
    import logging.handlers

    # structlog would load rich, 4 MB, for a console renderer that we do not use.
    cast("dict[str, object]", sys.modules).setdefault("rich", None)
    import structlog

    sink = logging.Logger("lored")
    if file:
        make_folder(file.parent)
        sink.addHandler(logging.handlers.RotatingFileHandler(file, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8"))
    else:
        sink.addHandler(logging.StreamHandler(sys.stderr))
    processors = [
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.add_log_level,
        structlog.processors.LogfmtRenderer(key_order=["timestamp", "level", "event"]),
    ]
    _logger = structlog.wrap_logger(sink, processors)


def log(level: Literal["info", "warning", "error"], event: str, **fields: object) -> None:
    if _logger:
        getattr(_logger, level)(event, **fields)


def describe(error: BaseException) -> str:
    """One line about a failure. An unforeseen error's own message might quote a conversation, so it is left out."""
    while isinstance(error, BaseExceptionGroup):
        error = cast("BaseExceptionGroup[BaseException]", error).exceptions[0]
    if isinstance(error, LoredError | SourceError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    where = f" at {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    return f"unexpected {type(error).__name__}{where}"
