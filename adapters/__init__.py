"""One adapter for each harness: logs in, messages out."""

from .base import Adapter
from .claude_code import ClaudeCode
from .codex import Codex
from .gemini_cli import GeminiCli
from .pi import Pi

_IN_ORDER: tuple[type[Adapter], ...] = (
    ClaudeCode,
    Codex,
    Pi,
    GeminiCli,
)
ADAPTERS: dict[str, type[Adapter]] = {adapter.name: adapter for adapter in _IN_ORDER}
