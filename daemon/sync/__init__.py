"""Shares the memory folder between one person's machines through git."""

from .record import sync_status

__all__ = ["sync_status"]
