"""Finds the sentences of a user's turn that are worth remembering. Offline, pure and deterministic."""

from .extractor import extract
from .proposal import Proposal, Turn

__all__ = ["Proposal", "Turn", "extract"]
