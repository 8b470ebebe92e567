"""Seeing and adding memories: `list`, `show`, `remember` and `adopt`."""

from itertools import groupby
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...memory.errors import BadInput
from ..client import Client, project_argument
from .output import Json, ago, count, local_time, memory_line, say, say_json, scope_of, speaker_line

if TYPE_CHECKING:
    from ...daemon.views import MemoryDetail, WriteResult

VIA = "cli"
QUOTE_CHARACTERS = 600

Id = Annotated[str, typer.Argument(metavar="ID", help="As `list` shows it.")]
OnlyProject = Annotated[str | None, typer.Option(metavar="DIR", help="Only this project's, and the global ones.")]


def listing(
    state: Annotated[
        Literal["active", "candidate", "dormant", "due", "archived", "all"] | None,
        typer.Option(help="By default, what is in MEMORY.md: active, dormant and due."),
    ] = None,
    project: OnlyProject = None,
    as_json: Json = False,
) -> None:
    """List memories, by project."""
    memories = Client().service.memories.listing(state, project_argument(project or "*"))
    if as_json:
        say_json(memories)
        return
    for name, group in groupby(memories, lambda memory: memory["project"]):
        say(scope_of(name), "cyan")
        say("\n".join(f"  {memory_line(memory)}" for memory in group))
    if not memories:
        say(
            "None." if state else "No memories yet. `lored backfill` imports your logs; `lored remember TEXT` adds one."
        )


def show(id: Id, as_json: Json = False) -> None:
    """Show a memory, the words it came from, and what it replaced."""
    memory = Client().service.memories.show(id)
    if as_json:
        say_json(memory)
        return
    say(memory_line(memory))
    say(f"  scope: {scope_of(memory['project'])}")
    say(f"  via {memory['via']}; first said {local_time(memory['created'])}, last {local_time(memory['last_said'])}")
    uses = f"injected {count(memory['injected'], 'time')}, adopted {count(memory['adopted'], 'time')}"
    say(f"  {uses}; last active {ago(memory['last_active'])}")
    _say_background(memory)


def remember(
    text: Annotated[list[str], typer.Argument(help="One self-contained statement.")],
    kind: Annotated[str | None, typer.Option(help="identity, preference, decision, fact or lesson.")] = None,
    project: Annotated[str | None, typer.Option(metavar="DIR", help="By default, this folder's project.")] = None,
    is_global: Annotated[bool, typer.Option("--global", help="For every project.")] = False,
    as_json: Json = False,
) -> None:
    """Add a memory in your own words."""
    if project and is_global:
        raise BadInput("give --project or --global, not both")
    scope = "global" if is_global else project_argument(project)
    result = Client().service.memories.write(" ".join(text), scope, VIA, kind)
    say_outcome(result, "Already known as" if result["action"] == "duplicate" else "Remembered as", as_json)


def adopt(id: Id, as_json: Json = False) -> None:
    """Confirm a memory, or promote a candidate to one."""
    say_outcome(Client().service.memories.adopt(id, VIA), "Adopted", as_json)


def say_outcome(result: "WriteResult", verb: str, as_json: bool = False) -> None:
    if as_json:
        say_json(result)
        return
    say(f"{verb} {result['id']} ({scope_of(result['project'])}): {result['text']}")
    for old in result["replaced"]:
        say(f"It replaces {old['id']}: {old['text']}\n`lored restore {old['id']}` undoes that.")


def _say_background(memory: "MemoryDetail") -> None:
    if memory["details"]:
        say(f"\n{indent(memory['details'].strip(), '  ')}")
    for quote in memory["quotes"]:
        say(f"\nFrom {quote['harness']}, {speaker_line(quote)}  ({quote['session']} {quote['id']})", "cyan")
        say(indent(_around(quote["text"], memory["text"]), "  > ", lambda _: True))
    if rival := memory["replaced_by"]:
        say("\nIt contradicts:" if memory["reason"] == "held" else "\nReplaced by:", "cyan")
        say(f"  {memory_line(rival)}")
    if memory["replaced"]:
        say("\nIt replaced:", "cyan")
        say("\n".join(f"  {memory_line(old)}" for old in memory["replaced"]))


def _around(text: str, part: str) -> str:
    """The stretch of a long message that holds `part`."""
    start = max(0, text.find(part[1:30]) - QUOTE_CHARACTERS // 4) if len(text) > QUOTE_CHARACTERS else 0
    end = start + QUOTE_CHARACTERS
    return f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
