"""What a check has to say."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    level: Literal["ok", "warning", "fault"]
    """A fault stops lored from doing what it was set up to do, or exposes its data."""
    message: str
    remedy: str | None = None


def ok(check: str, message: str) -> Finding:
    return Finding(check, "ok", message)


def warning(check: str, message: str, remedy: str) -> Finding:
    return Finding(check, "warning", message, remedy)


def fault(check: str, message: str, remedy: str) -> Finding:
    return Finding(check, "fault", message, remedy)


def fault_from(check: str, error: str, remedy: str) -> Finding:
    """Many of lored's errors bring a remedy of their own, after a semicolon."""
    message, _, own_remedy = error.partition("; ")
    return fault(check, message, own_remedy or remedy)
