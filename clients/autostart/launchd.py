"""lored as a launchd LaunchAgent."""

import os
import plistlib
import time
from importlib import resources
from pathlib import Path
from xml.parsers.expat import ExpatError

from ...daemon.home import Home
from .manager import Manager, attempt, run

_LABEL = "local.lored"
_BOOTSTRAP_WAITS = (0.2, 0.5, 1, 2, 5)


class Launchd(Manager):
    def __init__(self) -> None:
        self.path = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist"
        self._log = Home.from_environment().state / "lored.log"
        self._domain = f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{_LABEL}"
        self.advice = f"Its log: {self._log}"

    def render(self, command: list[str], environment: dict[str, str]) -> str:
        template = plistlib.loads(resources.files("lored.packaging.launchd").joinpath("lored.plist").read_bytes())
        arguments = [*command, "--log-file", str(self._log)]
        agent = {"Label": _LABEL, "ProgramArguments": arguments, "EnvironmentVariables": environment, **template}
        return plistlib.dumps(agent, sort_keys=False).decode()

    def program(self, content: str) -> str | None:
        try:
            return plistlib.loads(content.encode())["ProgramArguments"][0]
        except (ExpatError, LookupError) as error:
            raise ValueError(error) from error

    def start(self) -> None:
        attempt("launchctl", "bootout", self._service)
        run("launchctl", "enable", self._service)
        bootstrap = ("launchctl", "bootstrap", self._domain, str(self.path))
        # It fails while the previous daemon is still on its way out.
        for seconds in _BOOTSTRAP_WAITS:
            if attempt(*bootstrap) is not None:
                return
            time.sleep(seconds)
        run(*bootstrap)

    def remove(self) -> None:
        attempt("launchctl", "bootout", self._service)
        self.path.unlink()

    def is_active(self) -> bool:
        return "state = running" in (attempt("launchctl", "print", self._service) or "")
