"""What keeps a harness from running our hook although its settings name it. Harnesses do not say so themselves."""

from collections.abc import Callable
from typing import NamedTuple

from . import changes
from .document import Document
from .entries import Hook
from .formats import members
from .parts import Part, SettingsFile


class Hindrance(NamedTuple):
    cause: str
    remedy: str


def _open(part: Part, sibling: str | None = None) -> Document:
    path = part.path.with_name(sibling) if sibling else part.path
    return Document(path, changes.read(path) or b"")


def _hooks(part: Part) -> list[Hook]:
    return [entry for entry in part.entries if isinstance(entry, Hook)] if isinstance(part, SettingsFile) else []


def _claude_code(part: Part) -> Hindrance | None:
    if _open(part).get(("disableAllHooks",)):
        return Hindrance("all its hooks are turned off", f"remove disableAllHooks from {part.path}")
    return None


def _codex(part: Part) -> Hindrance | None:
    """Only that trust was given: how Codex hashes a hook is its own affair."""
    events = {"SessionStart": "session_start", "UserPromptSubmit": "user_prompt_submit"}
    states = dict(members(_open(part, "config.toml").get(("hooks", "state"))))
    hooks = _open(part)
    for _, event, group, *_, index in (keys for hook in _hooks(part) for keys in hook.find(hooks)):
        suffix = f"{part.path.name}:{events[str(event)]}:{group}:{index}"
        # The key starts with the file's path, with or without its links resolved.
        keys = (f"{folder}/{suffix}" for folder in (part.path.parent, part.path.parent.resolve()))
        found = (dict(members(states.get(key))) for key in keys)
        if not any("trusted_hash" in state and state.get("enabled", True) for state in found):
            return Hindrance("it skips lored's hooks until you trust them", "start `codex`, and see /hooks")
    return None


def _hermes(part: Part) -> Hindrance | None:
    approvals = _open(part, "shell-hooks-allowlist.json").get(("approvals",))
    approved = [dict(members(approval)).get("command") for _, approval in members(approvals)]
    if _open(part).get(("hooks_auto_accept",)) or all(hook.command in approved for hook in _hooks(part)):
        return None
    return Hindrance("it skips lored's hook until you approve it", "run `hermes` once at a terminal")


CHECKS: dict[str, Callable[[Part], Hindrance | None]] = {
    "claude_code": _claude_code,
    "codex": _codex,
    "hermes": _hermes,
}
"""Each takes the last part of the harness's setup, which holds its hooks."""
