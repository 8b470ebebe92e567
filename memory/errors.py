"""Failures that a person can act on. The message is one line that names the cause and the remedy."""


class LoredError(Exception):
    """The request failed; nothing was lost."""

    exit_code = 1


class BadInput(LoredError, ValueError):
    """An argument or a setting is wrong."""

    exit_code = 2


class StoreBlocked(LoredError):
    """The store cannot be written now: it is locked, or its files wait for a person."""
