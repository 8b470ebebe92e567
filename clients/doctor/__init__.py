"""Looks an installation over, and says how to mend what is wrong. It changes nothing, and needs nothing to work."""

from collections.abc import Callable, Iterable

from ...daemon.home import Home
from ...daemon.log import describe
from ...daemon.settings import Settings, load_settings
from ...memory.errors import LoredError
from .agents import check_agents
from .files import check_permissions, check_space
from .finding import Finding, fault, fault_from, ok, warning
from .reading import check_sources, check_targets, saved_status
from .running import ask_daemon, check_age, check_service
from .stores import check_index, check_journal, check_memory

__all__ = ["Finding", "examine"]


def examine(home: Home) -> list[Finding]:
    findings: list[Finding] = []

    def run(name: str, check: Callable[[], Iterable[Finding]]) -> None:
        try:
            findings.extend(check())
        except Exception as error:
            findings.append(fault_from(name, describe(error), "mend that, or what is listed above, and check again"))

    settings, about_settings = _read_settings(home)
    live, about_daemon = ask_daemon(home)
    findings.append(about_settings)
    run("permissions", lambda: check_permissions(home, settings))
    run("disk", lambda: check_space(home))
    run("service", lambda: check_service(home, live))
    findings.append(about_daemon)
    if live:
        run("daemon", lambda: check_age(live))
    run("journal", lambda: check_journal(home))
    if is_journal_sound := not any(each.check == "journal" and each.level == "fault" for each in findings):
        run("index", lambda: check_index(home, live))
    if settings:
        run("memory", lambda: check_memory(home, settings))

        def check_reading() -> list[Finding]:
            status = live or saved_status(home, settings)
            return [*check_sources(settings, status), *check_targets(status)]

        if live or is_journal_sound:
            run("source", check_reading)
    run("agent", lambda: check_agents(settings.enabled_harnesses() if settings else []))

    # What only the daemon knows: the tasks that keep failing in it.
    for problem in live["problems"] if live else ():
        found = fault_from("daemon", problem, "the daemon keeps trying, and its log says more")
        said = (each.message for each in findings if each.level != "ok")
        if not any(message in problem or found.message in message for message in said):
            findings.append(found)
    return findings


def _read_settings(home: Home) -> tuple[Settings | None, Finding]:
    try:
        settings = load_settings(home)
    except LoredError as error:
        return None, fault("settings", str(error), "correct it; until then the memory and the sources go unchecked")
    if enabled := settings.enabled_harnesses():
        return settings, ok("settings", f"{home.config}; reading {', '.join(enabled)}")
    return settings, warning("settings", "no harness is enabled, so nothing is read", "run `lored init`")
