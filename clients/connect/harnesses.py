"""What connecting means for each harness: which files, and what goes in them."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...adapters.folders import moved_by
from ...memory.errors import BadInput
from ..programs import own_variables, program_path
from .entries import CARRIED_VARIABLES, ENV, Allowance, Entry, Hook, Server
from .formats import Value
from .parts import Part, PluginFile, SettingsFile

# The hook gives up after one second by itself; this only keeps the harness from waiting on a wedged machine.
_HOOK_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Setup:
    parts: list[Part]
    steps: list[str]
    """What is left for the user to do."""


@dataclass(frozen=True)
class _Launch:
    """How a harness starts lored. Harnesses pass on little of their environment, so it is all spelt out."""

    harness: str
    program: str
    hook_program: str
    env: dict[str, Value]

    def server(self, **extra: Value) -> dict[str, Value]:
        return {**extra, "command": self.program, "args": ["mcp"], **self.env_as("env")}

    def env_as(self, key: str) -> dict[str, Value]:
        return {key: self.env} if self.env else {}

    @property
    def hook_command(self) -> str:
        # Hermes runs hooks without a shell, so a bare assignment in front would not do.
        prefix = [ENV, *(f"{name}={value}" for name, value in self.env.items())] if self.env else []
        return shlex.join([*prefix, self.hook_program, self.harness])

    def hook(self, event: str) -> Hook:
        item: Value = {"command": self.hook_command, "timeout": _HOOK_TIMEOUT_SECONDS}
        return Hook(("hooks", event), item, self.hook_command)

    def hook_group(self, event: str, timeout: int = _HOOK_TIMEOUT_SECONDS) -> Hook:
        group: Value = {"hooks": [{"type": "command", "command": self.hook_command, "timeout": timeout}]}
        return Hook(("hooks", event), group, self.hook_command)

    def script(self, path: Path) -> PluginFile:
        launch: dict[str, Value] = {"program": self.program, "hook": self.hook_program, "env": self.env}
        return PluginFile.script(path, self.harness, launch)


def setup_for(harness: str) -> Setup:
    if harness not in SETUPS:
        raise BadInput(f"unknown harness {harness!r}; choose from {', '.join(SETUPS)}")
    env: dict[str, Value] = {name: value for name, value in own_variables().items() if name in CARRIED_VARIABLES}
    return SETUPS[harness](_Launch(harness, program_path("lored"), program_path("lored-hook"), env))


def _path(variable: str, default: str | Path = "~") -> Path:
    return moved_by(variable, Path(default).expanduser()).absolute()


def _claude_code(launch: _Launch) -> Setup:
    servers = _path("CLAUDE_CONFIG_DIR") / ".claude.json"
    settings = _path("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"
    return Setup(
        [
            SettingsFile(servers, [Server(("mcpServers", "lored"), launch.server(type="stdio"))]),
            SettingsFile(settings, [launch.hook_group("SessionStart"), launch.hook_group("UserPromptSubmit")]),
        ],
        ["Start a new Claude Code session."],
    )


def _codex(launch: _Launch) -> Setup:
    root = _path("CODEX_HOME", "~/.codex")
    hooks: list[Entry] = [launch.hook_group("SessionStart"), launch.hook_group("UserPromptSubmit")]
    return Setup(
        [
            SettingsFile(root / "config.toml", [Server(("mcp_servers", "lored"), launch.server())]),
            SettingsFile(root / "hooks.json", hooks),
        ],
        ["Start `codex` and trust lored's two hooks when it asks, or under /hooks. Until then it skips them."],
    )


def _cursor(launch: _Launch) -> Setup:
    root = _path("CURSOR_CONFIG_DIR", "~/.cursor")
    hooks: list[Entry] = [launch.hook("sessionStart"), launch.hook("beforeSubmitPrompt")]
    return Setup(
        [
            SettingsFile(root / "mcp.json", [Server(("mcpServers", "lored"), launch.server())]),
            SettingsFile(root / "hooks.json", hooks, initial=b'{\n  "version": 1\n}\n'),
        ],
        ["Restart Cursor, and check that the lored server is switched on in its MCP settings."],
    )


def _gemini_cli(launch: _Launch) -> Setup:
    hooks = [launch.hook_group(event, _HOOK_TIMEOUT_SECONDS * 1000) for event in ("SessionStart", "BeforeAgent")]
    settings = _path("GEMINI_CLI_HOME") / ".gemini/settings.json"
    return Setup(
        [SettingsFile(settings, [Server(("mcpServers", "lored"), launch.server()), *hooks])],
        ["Start a new Gemini CLI session, in a folder that it trusts."],
    )


def _hermes(launch: _Launch) -> Setup:
    config = _path("HERMES_HOME", "~/.hermes") / "config.yaml"
    return Setup(
        [SettingsFile(config, [Server(("mcp_servers", "lored"), launch.server()), launch.hook("pre_llm_call")])],
        [
            "Run `hermes` once at a terminal and approve lored's hook, then restart the gateway.",
            "The tools need Hermes's `mcp` extra.",
            "To have what you say in a chat remembered, list your chat id under owner_ids in lored's settings.",
        ],
    )


def _openclaw(launch: _Launch) -> Setup:
    profile = os.environ.get("OPENCLAW_PROFILE") or "default"
    name = ".openclaw" if profile == "default" else f".openclaw-{profile}"
    state = _path("OPENCLAW_STATE_DIR", _path("OPENCLAW_HOME") / name)
    plugin = state / "extensions/lored"
    entries: list[Entry] = [
        Server(("mcp", "servers", "lored"), launch.server()),
        Entry(("plugins", "entries", "lored"), {"enabled": True, "hooks": {"allowConversationAccess": True}}),
        Allowance(("plugins", "allow"), "lored"),
    ]
    package: dict[str, Value] = {"name": "lored", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
    manifest: dict[str, Value] = {"id": "lored", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    return Setup(
        [
            launch.script(plugin / "index.js"),
            PluginFile.manifest(plugin / "package.json", package),
            PluginFile.manifest(plugin / "openclaw.plugin.json", manifest),
            SettingsFile(_path("OPENCLAW_CONFIG_PATH", state / "openclaw.json"), entries),
        ],
        ["Restart the OpenClaw gateway."],
    )


def _opencode(launch: _Launch) -> Setup:
    root = _path("OPENCODE_CONFIG_DIR", _path("XDG_CONFIG_HOME", "~/.config") / "opencode")
    choices = [root / "opencode.json", root / "opencode.jsonc"]
    config = next(filter(Path.exists, choices), choices[0])
    server: Value = {"type": "local", "command": [launch.program, "mcp"], **launch.env_as("environment")}
    return Setup(
        [launch.script(root / "plugin/lored.js"), SettingsFile(config, [Server(("mcp", "lored"), server)])],
        ["Restart OpenCode. For version 2, run `opencode service stop` first."],
    )


def _pi(launch: _Launch) -> Setup:
    # The extension brings the tools; an entry in mcp.json as well would show them twice.
    extension = _path("PI_CODING_AGENT_DIR", "~/.pi/agent") / "extensions/lored.js"
    return Setup([launch.script(extension)], ["Start pi again, or type /reload."])


SETUPS: dict[str, Callable[[_Launch], Setup]] = {
    "claude_code": _claude_code,
    "codex": _codex,
    "cursor": _cursor,
    "gemini_cli": _gemini_cli,
    "hermes": _hermes,
    "openclaw": _openclaw,
    "opencode": _opencode,
    "pi": _pi,
}
