"""Finds the sentences of a user's turn that are worth remembering. Offline, pure and deterministic."""

from .extractor import extract, guess_kind
from .proposal import Proposal, Turn

__all__ = ["Proposal", "Turn", "extract", "guess_kind"]
