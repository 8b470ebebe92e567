"""`doctor`: what is wrong, and how to mend it."""

from dataclasses import asdict

import typer

from ...daemon.home import Home
from .output import Json, count, say, say_json

_COLOURS = {"ok": None, "warning": "yellow", "fault": "red"}


def doctor(as_json: Json = False) -> None:
    """Check the settings, files, service, sources and agents. Changes nothing."""
    from ..doctor import examine

    findings = examine(Home.from_environment())
    faults, warnings = (sum(each.level == level for each in findings) for level in ("fault", "warning"))
    if as_json:
        say_json({"ok": not faults, "findings": list(map(asdict, findings))})
    else:
        for each in findings:
            say(f"{each.level:<8} {each.check:<12} {each.message}", _COLOURS[each.level])
            if each.remedy:
                say(f"{'':<21} → {each.remedy}")
        say(f"\n{count(faults, 'fault')}, {count(warnings, 'warning')}.")
    raise typer.Exit(bool(faults))
