"""What lored needs from the system's service manager."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from ...memory.errors import LoredError

_TIMEOUT_SECONDS = 120


class Manager(ABC):
    path: Path
    """The service file."""
    advice: str
    """What to tell the user once the service runs."""

    @abstractmethod
    def render(self, command: list[str], environment: dict[str, str]) -> str: ...

    @abstractmethod
    def program(self, content: str) -> str | None:
        """The program that a service file runs, if that can be made out."""

    @abstractmethod
    def start(self) -> None:
        """Load the service file and (re)start the daemon, now and at each login."""

    @abstractmethod
    def remove(self) -> None:
        """Stop the daemon and delete the service file."""

    @abstractmethod
    def is_active(self) -> bool: ...


def run(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT_SECONDS)
    except FileNotFoundError as error:
        raise LoredError(f"{command[0]} is not installed") from error
    except subprocess.TimeoutExpired as error:
        raise LoredError(f"`{' '.join(command)}` did not finish") from error
    if done.returncode:
        reason = " ".join(done.stderr.split()) or f"exit code {done.returncode}"
        raise LoredError(f"`{' '.join(command)}` failed: {reason.rstrip('.')}")
    return done.stdout


def attempt(*command: str) -> str | None:
    """The output of `command`, or None if it failed."""
    try:
        return run(*command)
    except LoredError:
        return None
