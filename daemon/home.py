"""Where lored keeps its files."""

import os
from pathlib import Path


class Home:
    def __init__(self, root: Path, config: Path | None = None) -> None:
        self.root = root
        self.config = config or root / "config.toml"
        self.state = root / "state"
        self.journal = self.state / "state.db"
        self.history_index = self.state / "history"
        self.socket = self.state / "lored.sock"
        self.daemon_lock = self.state / "daemon.lock"
        self.pipeline_lock = self.state / "pipeline.lock"

    @classmethod
    def from_environment(cls) -> "Home":
        root, config = os.environ.get("LORED_HOME") or "~/.lored", os.environ.get("LORED_CONFIG")
        return cls(Path(root).expanduser().absolute(), Path(config).expanduser().absolute() if config else None)
