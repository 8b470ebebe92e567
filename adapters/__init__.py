"""One adapter for each harness: logs in, messages out.

Every command imports all of them, so those with a package load their readers only when they read.
"""

from .base import Adapter
from .claude_code import ClaudeCode
from .codex import Codex
from .cursor import Cursor
from .gemini_cli import GeminiCli
from .hermes import Hermes
from .openclaw import OpenClaw
from .opencode import OpenCode
from .pi import Pi

_IN_ORDER: tuple[type[Adapter], ...] = (ClaudeCode, Codex, OpenCode, Hermes, OpenClaw, Cursor, Pi, GeminiCli)
ADAPTERS: dict[str, type[Adapter]] = {adapter.name: adapter for adapter in _IN_ORDER}
