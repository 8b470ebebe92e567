"""The memory engine: a Markdown store with an update rule, extraction, privacy and search. See docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .errors import LoredError
    from .extraction import extract
    from .model import Memory, Outcome
    from .privacy import redact
    from .recall import Recall
    from .store import Store

__all__ = ["LoredError", "Memory", "Outcome", "Recall", "Store", "extract", "redact"]

_MODULE_OF = {
    "LoredError": "errors",
    "Memory": "model",
    "Outcome": "model",
    "Recall": "recall",
    "Store": "store",
    "extract": "extraction",
    "redact": "privacy",
}


def __getattr__(name: str) -> object:
    # Loaded on first use: the command line needs `errors` alone, and must start fast.
    if name not in _MODULE_OF:
        raise AttributeError(name)
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
