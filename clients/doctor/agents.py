"""Whether each agent is connected, and whether the connection can work."""

from collections.abc import Iterator

from ...adapters import ADAPTERS
from ...memory.errors import LoredError
from ..connect import hindrance, is_connected, missing_programs, plan_connect
from .finding import Finding, fault, ok, warning


def check_agents(enabled: list[str]) -> Iterator[Finding]:
    for name in ADAPTERS:
        try:
            if is_connected(name):
                yield _check_connection(name)
            elif name in enabled:
                yield warning("agent", f"{name} is not connected, so it gets no memories", _connect(name))
        except LoredError as error:
            yield warning("agent", f"{name}: {str(error).partition('; nothing was')[0]}", "mend that file")


def _check_connection(name: str) -> Finding:
    if missing := missing_programs(name):
        return fault("agent", f"{name} runs what is gone: {', '.join(missing)}", _connect(name))
    if changes := plan_connect(name).changes:
        message = f"{name} is connected only in part, or to another version, copy or home of lored: {changes[0].path}"
        return warning("agent", message, _connect(name))
    if found := hindrance(name):
        return warning("agent", f"{name}: {found.cause}", found.remedy)
    return ok("agent", f"{name} is connected")


def _connect(name: str) -> str:
    return f"run `lored connect {name}`"
