"""Choosing what to read: `init` and `list-sources`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ...daemon.home import Home
from ...memory.errors import BadInput
from .output import NOTHING_ENABLED, Json, ask, say, say_json, say_table

if TYPE_CHECKING:
    from ...daemon.views import SourceListing

_NEXT_STEPS = """
Nothing has been read yet. Next:
  lored backfill --dry-run    count what would be imported, and write nothing
  lored backfill              import it; --since DATE and --harness NAME limit it
  lored service install       keep reading in the background (`lored run` does so in this terminal)
  lored connect NAME          hand the memories back to an agent
The daemon imports all earlier history when it starts, unless a harness's mode is "watch".
To keep folders out, list them under `exclude` first."""


def init(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Enable every harness found, without asking.")] = False,
    harness: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Enable just this; may repeat.")] = None,
) -> None:
    """Choose the agents whose logs lored reads."""
    from ...adapters import ADAPTERS
    from ...daemon.enabling import enable, list_sources
    from ...daemon.settings import Settings, known_harness, load_settings

    home = Home.from_environment()
    sources = list_sources(load_settings(home) if home.config.exists() else Settings())
    chosen = list(dict.fromkeys(map(known_harness, harness))) if harness else _choose(sources, yes)
    if not chosen:
        is_on = any(source["enabled"] for source in sources)
        say("Nothing changed." if is_on else "Nothing is enabled. `lored init --harness NAME` enables a harness.")
        return
    enable(home, chosen)
    say(f"Enabled {', '.join(chosen)} in {home.config}.")
    for source in sources:
        if source["name"] in chosen and not source["found"]:
            say(f"{source['label']} has no logs yet in {source['paths'][0]}.")
        if source["name"] in chosen and ADAPTERS[source["name"]].chat:
            say(f"Others can talk to {source['label']}: list your chat ids in its `owner_ids` to have your words kept.")
        if source["name"] in chosen and source["experimental"]:
            say(f"{source['label']} is experimental: its format is undocumented, so check what `lored export` shows.")
    say(_NEXT_STEPS)


def list_sources(as_json: Json = False) -> None:
    """Show which harnesses are on, and where their logs are."""
    from ...daemon import enabling
    from ...daemon.settings import load_settings

    sources = enabling.list_sources(load_settings(Home.from_environment()))
    if as_json:
        say_json(sources)
        return
    say_table(("harness", "enabled", "mode", "logs"), map(_source_row, sources))
    if not any(source["enabled"] for source in sources):
        say(f"\n{NOTHING_ENABLED}")


def _choose(sources: "list[SourceListing]", yes: bool) -> list[str]:
    found = [source for source in sources if source["found"]]
    if not found:
        say("Found no agent's logs. `lored list-sources` shows where lored looked.")
    chosen: list[str] = []
    for source in found:
        name, seen = source["name"], f"{source['label']} in {', '.join(source['found'])}"
        if source["enabled"]:
            say(f"Found {seen}: already enabled.")
        elif source["experimental"]:
            say(f"Found {seen}: experimental, so only `lored init --harness {name}` enables it.")
        else:
            say(f"Found {seen}.")
            if (answer := yes or ask("  Read its logs?", default=True)) is None:
                raise BadInput("no answer was given, so nothing is enabled; use --yes, or --harness NAME")
            chosen += [name] if answer else []
    return chosen


def _source_row(source: "SourceListing") -> tuple[str, str, str, str]:
    name = f"{source['name']} (experimental)" if source["experimental"] else source["name"]
    enabled = {None: "yes", "not enabled": "no"}.get(source["why_off"], f"no: {source['why_off']}")
    logs = ", ".join(source["found"]) or f"not found ({source['paths'][0]})"
    return name, enabled, source["mode"] if source["enabled"] else "-", logs
