"""Where lored keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(os.environ.get("LORED_HOME") or "~/.lored").expanduser().absolute())

    @property
    def config(self) -> Path:
        return self.root / "config.toml"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def journal(self) -> Path:
        return self.state / "state.db"

    @property
    def history_index(self) -> Path:
        return self.state / "history"

    @property
    def socket(self) -> Path:
        return self.state / "lored.sock"
