"""Finding things: `search` and `conversation`."""

from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...memory.errors import BadInput
from ..client import Client, project_argument
from .output import Json, highlighted, memory_line, say, say_json, scope_of, speaker_line

if TYPE_CHECKING:
    from ...daemon.views import MessageHit

Date = Annotated[str | None, typer.Option(metavar="DATE", help="History only. The day itself is included.")]


def search(
    query: Annotated[list[str], typer.Argument(help="Any text.")],
    history: Annotated[bool, typer.Option("--history", help="Search conversations instead of memories.")] = False,
    project: Annotated[str | None, typer.Option(metavar="DIR", help="A folder or a project's name.")] = None,
    all_projects: Annotated[bool, typer.Option("--all-projects", help="Search every project.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most results.")] = 10,
    harness: Annotated[str | None, typer.Option(metavar="NAME", help="History only.")] = None,
    role: Annotated[Literal["user", "assistant"] | None, typer.Option(help="History only.")] = None,
    since: Date = None,
    until: Date = None,
    as_json: Json = False,
) -> None:
    """Search memories or history, by default this project's."""
    if project and all_projects:
        raise BadInput("give --project or --all-projects, not both")
    service, text, scope = Client().service, " ".join(query), "*" if all_projects else project_argument(project)
    if history:
        found = service.history.search(text, scope, limit, harness, role, since, until)
        if not as_json:
            _say_messages(found)
    elif harness or role or since or until:
        raise BadInput("--harness, --role, --since and --until filter conversations; add --history")
    else:
        found = service.memories.search(text, scope, limit)
        for hit in [] if as_json else found:
            line = memory_line(hit, highlighted(hit["snippet"], hit["highlights"]))
            typer.echo(f"{line}  {typer.style(highlighted(scope_of(hit['project']), ()), dim=True)}")
    if as_json:
        say_json(found)
    elif not found:
        wider = ["--history"] * (not history) + ["--all-projects"] * (not all_projects)
        say(f"Nothing found. Try {' or '.join(wider)}." if wider else "Nothing found.")


def conversation(
    session: Annotated[str, typer.Argument(help="As `search --history` and `show` print it.")],
    message: Annotated[str | None, typer.Argument(help="The message to centre on; by default the first.")] = None,
    turns: Annotated[int, typer.Option(min=0, max=1000, help="How many turns to show on each side.")] = 3,
    as_json: Json = False,
) -> None:
    """Read the turns around a stored message."""
    messages = Client().service.history.around(session, message, turns)
    if as_json:
        say_json(messages)
        return
    for each in messages:
        say(speaker_line(each), "yellow" if each["id"] == message else None, dim=each["id"] != message)
        say(f"{indent(each['text'], '  ')}\n")


def _say_messages(hits: "list[MessageHit]") -> None:
    for hit in hits:
        say(f"{speaker_line(hit)}  {hit['harness']}  {hit['project'] or ''}", "cyan")
        typer.echo(f"  {highlighted(hit['snippet'], hit['highlights'])}")
        say(f"  {hit['session']} {hit['id']}", dim=True)
    if hits:
        say(
            "\n`lored conversation SESSION MESSAGE`, with the two ids under a hit, shows the turns around it.", dim=True
        )
