"""Connects lored to a harness, and disconnects it, by editing that harness's own settings."""

import contextlib
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ...daemon.home import Home
from ...memory.errors import LoredError
from ..programs import is_runnable
from . import changes
from .changes import Change
from .formats import Keys
from .harnesses import setup_for
from .hindrances import CHECKS, Hindrance

__all__ = ["Plan", "hindrance", "is_connected", "missing_programs", "plan_connect", "plan_disconnect"]

_Receipt = dict[str, list[Keys]]


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    """Empty when there is nothing to do."""
    steps: list[str]
    """What is left for the user to do afterwards."""
    _receipt: Change

    def apply(self) -> None:
        changes.apply([change for change in (self._receipt, *self.changes) if change.before != change.after])


def plan_connect(harness: str) -> Plan:
    setup, planned = setup_for(harness), list[Change]()
    saved, receipt = _read_receipt(harness)
    for part in setup.parts:
        with _explaining(part.path):
            content = changes.read(part.path)
            edit = part.connected(content)
        if edit.content != content:
            planned.append(Change(part.path, content, edit.content, edit.details))
        if edit.found_empty:
            receipt[str(part.path)] = list({*receipt.get(str(part.path), []), *edit.found_empty})
    return Plan(planned, setup.steps, _receipt_change(harness, saved, receipt))


def plan_disconnect(harness: str) -> Plan:
    planned: list[Change] = []
    saved, receipt = _read_receipt(harness)
    # In reverse, so that settings never name a plugin that is gone.
    for part in reversed(setup_for(harness).parts):
        with _explaining(part.path):
            if (content := changes.read(part.path)) is None:
                continue
            edit = part.disconnected(content, receipt.pop(str(part.path), []))
        if edit.content != content:
            planned.append(Change(part.path, content, edit.content, edit.details))
    return Plan(planned, [], _receipt_change(harness, saved, receipt))


def is_connected(harness: str) -> bool:
    """Whether the harness's settings name lored. Raises LoredError if they cannot be read."""
    return bool(plan_disconnect(harness).changes)


def missing_programs(harness: str) -> list[str]:
    """The programs that the harness is told to run and that are gone. Connecting again mends it."""
    programs: set[str] = set()
    for part in setup_for(harness).parts:
        with _explaining(part.path):
            programs.update(part.programs(changes.read(part.path) or b""))
    # A bare name was put there by hand, and is looked up on the harness's PATH.
    return sorted(program for program in programs if program.startswith("/") and not is_runnable(program))


def hindrance(harness: str) -> Hindrance | None:
    """Why a connected harness does not run our hook, as far as its files tell."""
    part = setup_for(harness).parts[-1]
    with _explaining(part.path):
        return CHECKS[harness](part) if harness in CHECKS else None


@contextlib.contextmanager
def _explaining(path: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        raise LoredError(f"cannot read {path}: {error.strerror}; nothing was changed") from error
    except (ValueError, RecursionError) as error:
        raise LoredError(f"cannot edit {path}: {error}; nothing was changed. Fix the file and try again") from error


def _receipt_path(harness: str) -> Path:
    return Home.from_environment().state / f"connected-{harness}.json"


def _read_receipt(harness: str) -> tuple[bytes | None, _Receipt]:
    """The containers that connecting found empty, by file. Losing this costs no more than an empty `{}`."""
    with _explaining(_receipt_path(harness)):
        saved = changes.read(_receipt_path(harness))
    try:
        return saved, msgspec.json.decode(saved or b"{}", type=_Receipt)
    except msgspec.DecodeError:
        return saved, {}


def _receipt_change(harness: str, saved: bytes | None, receipt: _Receipt) -> Change:
    return Change(_receipt_path(harness), saved, msgspec.json.encode(receipt) if receipt else None)
