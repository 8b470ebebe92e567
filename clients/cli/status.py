"""`status`: whether all is well, at a glance."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..client import Client
from .output import NOTHING_ENABLED, Json, ago, count, local_time, say, say_json, say_table

if TYPE_CHECKING:
    from ...daemon.views import HarnessStatus, SessionStatus, Status


def status(
    sessions: Annotated[bool, typer.Option("--sessions", help="List every stored session too.")] = False,
    harness: Annotated[
        list[str] | None, typer.Option("--harness", "-H", metavar="NAME", help="Only this harness; may repeat.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show each harness's health, backlog and last error."""
    health = Client().service.health
    state, listed = health.status(harness), health.sessions(harness) if sessions else []
    if as_json:
        say_json({**state, "sessions": listed} if sessions else state)
        return
    _say_overview(state)
    _say_harnesses(state["harnesses"])
    for name, target in state["targets"].items():
        say(f"{name}: {target['detail']}; {target['backlog']:,} waiting")
        if target["last_error"]:
            say(f"{name}: {target['last_error']}", "red")
    for problem in state["problems"]:
        say(f"Problem: {problem}", "red")
    if sessions:
        say()
        say_table(("session", "messages", "last message", "commit"), map(_session_row, listed))


def _say_overview(state: "Status") -> None:
    if not state["running"]:
        say("The daemon is not running; this is the saved state. `lored run` starts it.", "yellow")
    elif state["paused"]:
        say(f"The daemon is paused (pid {state['pid']}). Reading is deferred until `lored resume`.", "yellow")
    else:
        say(f"The daemon is running (pid {state['pid']}, started {ago(state['started'])}).", "green")
    memories, candidates = count(state["memories"], "memory", "memories"), count(state["candidates"], "candidate")
    say(f"{memories} and {candidates} in {state['memory_dir']}; {count(state['messages'], 'message')} stored.\n")


def _say_harnesses(harnesses: "dict[str, HarnessStatus]") -> None:
    if harnesses:
        header = ("harness", "health", "mode", "sessions", "messages", "last message", "behind", "bad records")
        say_table(header, ((name, *_harness_row(harness)) for name, harness in harnesses.items()))
    if not any(harness["enabled"] for harness in harnesses.values()):
        say(NOTHING_ENABLED)
    for name, harness in harnesses.items():
        if harness["last_error"]:
            say(f"{name}: {harness['last_error']}", "red")
        if harness["drift"]:
            say(f"{name}: {harness['drift']}", "yellow")
        if harness["enabled"] and not harness["sources"]:
            say(f"{name}: no logs found; `lored list-sources` shows where lored looks", "yellow")


def _harness_row(harness: "HarnessStatus") -> tuple[object, ...]:
    behind = f"{count(harness['backlog'], 'file')}, {harness['backlog_bytes'] / 1000:,.0f} kB"
    totals = harness["sessions"], harness["messages"], ago(harness["last_message"])
    return harness["health"], harness["mode"], *totals, behind if harness["backlog"] else "-", harness["skipped"]


def _session_row(session: "SessionStatus") -> tuple[object, ...]:
    commit = "owed" if session["commit_owed"] else "done"
    return session["key"], session["messages"], local_time(session["last_message"]), commit
