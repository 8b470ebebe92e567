"""Letting go, and undoing that: `forget`, `restore` and `prune`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ...memory.errors import BadInput, LoredError
from ..client import Client, project_argument
from .memories import VIA, say_outcome
from .output import Json, Yes, ago, ask, count, memory_line, say, say_json

if TYPE_CHECKING:
    from ...daemon.service.maintenance import Origin
    from ...daemon.views import PurgeResult

OptionalId = Annotated[str | None, typer.Argument(metavar="[ID]", help="As `list --state all` shows it.")]


def forget(
    id: OptionalId = None,
    via: Annotated[str | None, typer.Option(metavar="NAME", help="Erase all from a harness or a writer.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Erase all from a session.")] = None,
    project: Annotated[str | None, typer.Option(metavar="DIR", help="Erase all from a project.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Archive one memory, or erase a whole source for good."""
    sources: dict[Origin, str | None] = {
        "via": via,
        "session": session,
        "project": project and project_argument(project),
    }
    given: list[tuple[Origin, str]] = [(origin, name) for origin, name in sources.items() if name]
    if len(given) + bool(id) != 1:
        raise BadInput("give one of a memory's id, --via, --session and --project")
    if not id:
        _purge(*given[0], yes, as_json)
        return
    memory = Client().service.memories.forget(id, VIA)
    if as_json:
        say_json(memory)
        return
    say(f"Archived {memory['id']}: {memory['text']}\n`lored restore {memory['id']}` brings it back.")


def restore(
    id: OptionalId = None,
    file: Annotated[bool, typer.Option("--file", help="Write a MEMORY.md that vanished or emptied again.")] = False,
    as_json: Json = False,
) -> None:
    """Bring an archived memory back."""
    if bool(id) == file:
        raise BadInput("give a memory's id, or --file")
    if id:
        say_outcome(Client().service.memories.restore(id, VIA), "Restored", as_json)
        return
    Client().service.memories.restore_file()
    if as_json:
        say_json({"restored": "MEMORY.md"})
    else:
        say("Wrote MEMORY.md again.")


def prune(
    apply: Annotated[bool, typer.Option("--apply", help="Archive the memories that are due.")] = False,
    as_json: Json = False,
) -> None:
    """Report the memories that have gone unused."""
    memories = Client().service.memories
    report = memories.prune(VIA) if apply else memories.ageing()
    if as_json:
        say_json(report)
        return
    for memory in report["dormant"] + report["due"]:
        say(f"{memory_line(memory)}, last active {ago(memory['last_active'])}")
    if apply:
        say(f"Archived {count(report['archived'], 'memory', 'memories')}. `lored restore ID` brings one back.")
    else:
        advice = " `lored prune --apply` archives those." if report["due"] else ""
        say(f"{len(report['dormant']):,} dormant, {len(report['due']):,} due for archiving.{advice}")


def _purge(origin: "Origin", name: str, yes: bool, as_json: bool) -> None:
    maintenance = Client().service.maintenance
    if not yes:
        answer = ask(f"Erase {_extent(maintenance.purge(origin, name))} for good?", default=False)
        if answer is None:
            raise BadInput("nothing was erased; confirm with --yes")
        if not answer:
            raise LoredError("nothing was erased")
    result = maintenance.purge(origin, name, apply=True)
    if as_json:
        say_json(result)
        return
    if result["messages"] or result["memories"]:
        say(f"Erased {_extent(result)}. No backfill brings them back. The agent's own logs are untouched.")
    else:
        say(f"No message or memory came from {name} alone. If you expected some, check the name.", "yellow")
    for path in result["untouched_files"]:
        say(f"The damaged file {path} may still hold the text; delete it yourself.", "yellow")


def _extent(result: "PurgeResult") -> str:
    return f"{count(result['messages'], 'message')} and {count(result['memories'], 'memory', 'memories')}"
