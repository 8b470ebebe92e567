"""`review`: going through possible conflicts and candidates, one key each."""

import sys
from typing import TYPE_CHECKING

import typer

from ...memory.errors import LoredError
from ..client import Client, project_argument
from .memories import VIA, OnlyProject, say_outcome
from .output import Json, count, local_time, memory_line, say, say_json, scope_of

if TYPE_CHECKING:
    from ...daemon.service.memories import Memories
    from ...daemon.views import Conflict, MemoryView, Review


def review(project: OnlyProject = None, as_json: Json = False) -> None:
    """Go through possible conflicts and recent candidates."""
    memories = Client().service.memories
    waiting = memories.review(project_argument(project or "*"))
    if as_json:
        say_json(waiting)
        return
    say(f"{count(len(waiting['conflicts']), 'possible conflict')}, {count(len(waiting['candidates']), 'candidate')}.")
    if not sys.stdin.isatty():
        _say_all(waiting)
        return
    for item in (*waiting["conflicts"], *waiting["candidates"]):
        try:
            if "older" in item:
                _settle(memories, item)
            else:
                _judge(memories, item)
        except LoredError as error:
            # An earlier answer may have settled this one too.
            say(str(error), "yellow")


def _settle(memories: "Memories", conflict: "Conflict") -> None:
    older, newer = conflict["older"], conflict["newer"]
    _say_conflict(conflict)
    match _key("Keep [1], [2] or [b]oth; [s]kip, [q]uit", "12bs"):
        case "1":
            memories.settle(older["id"], newer["id"], VIA)
        case "2":
            memories.settle(newer["id"], older["id"], VIA)
        case "b":
            memories.settle(newer["id"], older["id"], VIA, both=True)
        case _:
            pass


def _judge(memories: "Memories", candidate: "MemoryView") -> None:
    _say_candidate(candidate)
    match _key("Keep it? [y]es, [n]o; [s]kip, [q]uit", "yns"):
        case "y":
            say_outcome(memories.adopt(candidate["id"], VIA), "Adopted")
        case "n":
            memories.forget(candidate["id"], VIA)
        case _:
            pass


def _key(prompt: str, keys: str) -> str:
    typer.secho(f"{prompt}: ", dim=True, nl=False)
    while (key := typer.getchar().lower()) not in (*keys, "q"):
        pass
    typer.echo(key)
    if key == "q":
        raise typer.Exit
    return key


def _say_all(waiting: "Review") -> None:
    for conflict in waiting["conflicts"]:
        _say_conflict(conflict)
    for candidate in waiting["candidates"]:
        _say_candidate(candidate)
    if waiting["conflicts"] or waiting["candidates"]:
        say("\nAnswer with `lored adopt ID` and `lored forget ID`, or run this at a terminal.")


def _say_conflict(conflict: "Conflict") -> None:
    say(f"\nPossible conflict in {scope_of(conflict['newer']['project'])}", "cyan")
    for number, memory in enumerate((conflict["older"], conflict["newer"]), 1):
        say(f"  {number}. {local_time(memory['last_said'])}  {memory_line(memory)}")


def _say_candidate(candidate: "MemoryView") -> None:
    say(f"\n{scope_of(candidate['project'])}, {local_time(candidate['last_said'])}", "cyan")
    say(f"  {memory_line(candidate)}")
