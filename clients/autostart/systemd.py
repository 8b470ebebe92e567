"""lored as a systemd user unit."""

import re
import shlex
from importlib import resources
from pathlib import Path
from string import Template

from ...adapters.folders import moved_by
from .manager import Manager, attempt, run

_UNIT = "lored.service"
_SYSTEMCTL = ("systemctl", "--user")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"})
# systemd refuses a program whose path has a quote or a backslash, however it is escaped. `exec` keeps the process id.
_THROUGH_SHELL = ["/bin/sh", "-c", 'exec "$0" "$@"']


class Systemd(Manager):
    advice = "Its log: `journalctl --user -u lored`. To keep it running after you log out: `loginctl enable-linger`."

    def __init__(self) -> None:
        self.path = moved_by("XDG_CONFIG_HOME", Path.home() / ".config") / "systemd/user" / _UNIT

    def render(self, command: list[str], environment: dict[str, str]) -> str:
        if re.search(r"""["'\\]""", command[0]):
            command = [*_THROUGH_SHELL, *command]
        template = Template(resources.files("lored.packaging.systemd").joinpath(_UNIT).read_text("utf-8"))
        return template.substitute(
            # The colon turns off the expansion of `$`.
            command=":" + " ".join(map(_quote, command)),
            environment="\n".join(f"Environment={_quote(f'{name}={value}')}" for name, value in environment.items()),
        )

    def program(self, content: str) -> str | None:
        line = re.search(r"^ExecStart=:?(.+)", content, re.MULTILINE)
        words = shlex.split(line[1].replace("%%", "%")) if line else []
        return next((word for word in words if word not in _THROUGH_SHELL), None)

    def start(self) -> None:
        # By path, because the manager may not share this shell's XDG_CONFIG_HOME. Enabling also reloads it.
        run(*_SYSTEMCTL, "enable", str(self.path))
        run(*_SYSTEMCTL, "restart", _UNIT)

    def remove(self) -> None:
        # These fail where no manager runs, and then there is nothing to stop.
        attempt(*_SYSTEMCTL, "stop", _UNIT)
        attempt(*_SYSTEMCTL, "disable", _UNIT)
        self.path.unlink(missing_ok=True)
        attempt(*_SYSTEMCTL, "daemon-reload")
        attempt(*_SYSTEMCTL, "reset-failed", _UNIT)

    def is_active(self) -> bool:
        return attempt(*_SYSTEMCTL, "is-active", _UNIT) is not None


def _quote(word: str) -> str:
    return f'"{word.translate(_ESCAPES)}"'
