"""The commands that fit lored into the system: `connect`, `disconnect` and `service`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ...memory.errors import BadInput
from .output import Yes, ask, say

if TYPE_CHECKING:
    from ..connect import Plan

Harness = Annotated[
    str, typer.Argument(help="claude_code, codex, cursor, gemini_cli, hermes, openclaw, opencode or pi.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
Private = Annotated[bool, typer.Option("--private", help="Hermes and OpenClaw: only you can talk to this bot.")]

service_app = typer.Typer(help="Run the daemon at login, under systemd or launchd.", no_args_is_help=True)


def connect(harness: Harness, dry_run: DryRun = False, yes: Yes = False, private: Private = False) -> None:
    """Give an agent lored's tools, and memories with its prompts."""
    from ...adapters import ADAPTERS
    from ..connect import plan_connect

    plan = plan_connect(harness)
    if not plan.changes:
        _report(f"{harness} is already connected.", plan)
        return
    _show(plan, dry_run)
    if dry_run:
        return
    if ADAPTERS[harness].chat and not private:
        _confirm_private(harness)
    _confirm(yes)
    # Planned anew: a running agent may have rewritten its settings while we waited for an answer.
    plan_connect(harness).apply()
    _report(f"Connected {harness}.", plan)


def disconnect(harness: Harness, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Take lored out of an agent's settings. Memories stay."""
    from ..connect import plan_disconnect

    plan = plan_disconnect(harness)
    if not plan.changes:
        say(f"{harness} is not connected.")
        return
    _show(plan, dry_run)
    if dry_run:
        return
    _confirm(yes)
    plan_disconnect(harness).apply()
    say(f"Disconnected {harness}. Sessions that are open keep lored until they restart.")


@service_app.command()
def install(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the service file, and change nothing.")] = False,
) -> None:
    """Install the service with this shell's settings, and start or restart it."""
    from .. import autostart

    manager = autostart.system_manager()
    if dry_run:
        typer.echo(f"Would write {manager.path}:", err=True)
        typer.echo(autostart.preview(manager), nl=False)
        return
    autostart.install(manager)
    say(f"Installed {manager.path} and started the service.\n{manager.advice}")


@service_app.command()
def uninstall(dry_run: DryRun = False) -> None:
    """Stop the service and remove it. Memories and settings stay."""
    from .. import autostart

    manager = autostart.system_manager()
    if not manager.path.exists():
        say("The service is not installed.")
    elif dry_run:
        say(f"Would stop the service and delete {manager.path}.")
    else:
        autostart.uninstall(manager)
        say(f"Stopped the service and deleted {manager.path}.")


def _show(plan: "Plan", dry_run: bool) -> None:
    say("This would:" if dry_run else "This will:")
    for change in plan.changes:
        say(f"  {change}")


def _report(outcome: str, plan: "Plan") -> None:
    say("\n".join([outcome, *(f"Next: {step}" for step in plan.steps)]))


def _confirm(yes: bool) -> None:
    if not yes and sys.stdin.isatty() and not ask("Go ahead?", default=True):
        raise typer.Exit(1)


def _confirm_private(harness: str) -> None:
    risk = f"anyone who can talk to your {harness} bot could read and change your memory and history through it"
    if not (sys.stdin.isatty() and ask(f"Once connected, {risk}.\nAre you the only one who can?", default=False)):
        raise BadInput(f"not connected: {risk}. If only you can, say so with --private")
