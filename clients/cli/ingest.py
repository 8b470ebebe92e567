"""Getting conversations in and out: `backfill`, `run`, `watch`, `reprocess` and `export`."""

import sys
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...daemon.home import Home
from ..client import Client
from .output import NOTHING_ENABLED, Json, count, printable, say, say_json, say_table

if TYPE_CHECKING:
    from ...daemon.process import ChooseModes
    from ...daemon.settings import Settings
    from ...daemon.views import BackfillReport

Harnesses = Annotated[
    list[str] | None,
    typer.Option("--harness", "-H", metavar="NAME", help="Only this harness, whatever its mode; may repeat."),
]
LogFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Log here, in at most 2 MB, instead of to stderr.")]


def backfill(
    harness: Harnesses = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only sessions active on or after this.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count what would be imported, and write nothing.")
    ] = False,
    reset: Annotated[
        bool,
        typer.Option(
            "--reset",
            help="Read all again, storing nothing twice. Rebuilds OpenViking's sessions.",
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Import the conversations that are already on disk."""
    from ...daemon.backfill import Backfill, Request
    from ...daemon.service.arguments import parse_date
    from ...daemon.settings import load_settings
    from ...daemon.workspace import Workspace

    home, started = Home.from_environment(), time.monotonic()
    settings = load_settings(home)
    start = None if since is None else parse_date(since)
    names = settings.harnesses_to("backfill", harness or [])
    if not harness:
        _explain_omissions(settings, names, "backfill", as_json)
    if not (names or as_json):
        return
    workspace = Workspace(home, settings, read_only=dry_run or not names)
    with _progress_bar() as on_progress:
        job = Backfill(workspace, Request(names, start, reset, dry_run or not names), on_progress)
        report = job.run()
    report["targets"] = job.send(_say_once)
    workspace.journal.close()
    if as_json:
        say_json(report)
    else:
        _summarise(report, time.monotonic() - started)
        _summarise_targets(report)
    errors = [error for tally in report["harnesses"].values() for error in tally["errors"]]
    errors += (f"{name}: {target['error']}" for name, target in report["targets"].items() if target["error"])
    for error in errors:
        typer.echo(f"lored: {printable(error)}", err=True)
    raise typer.Exit(bool(errors))


def run(log_file: LogFile = None) -> None:
    """Run the daemon: import the logs, then keep reading."""
    _serve(lambda settings: {name: settings.harness(name).mode for name in settings.enabled_harnesses()}, log_file)


def watch(harness: Harnesses = None, log_file: LogFile = None) -> None:
    """Run the daemon on what is said from now on."""
    _serve(lambda settings: dict.fromkeys(settings.harnesses_to("watch", harness or []), "watch"), log_file)


def reprocess(as_json: Json = False) -> None:
    """Apply today's redaction and extractor to stored history."""
    result = Client().service.maintenance.reprocess()
    if as_json:
        say_json(result)
        return
    say(
        f"Went through {count(result['messages'], 'message')}: {result['redacted']:,} newly redacted, "
        f"{count(result['added'], 'memory', 'memories')} added, {len(result['removed']):,} removed."
    )
    for text in result["removed"]:
        say(f"  removed: {text}")


def export(as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True) -> None:
    """Print every stored message, as JSON Lines."""
    import msgspec

    from ...daemon.service.history import export_messages
    from ...daemon.settings import load_settings
    from ...daemon.workspace import Workspace

    home, encode = Home.from_environment(), msgspec.json.Encoder().encode
    sys.stdout.buffer.writelines(encode(each) + b"\n" for each in export_messages(Workspace(home, load_settings(home))))
    sys.stdout.buffer.flush()


def _serve(choose_modes: "ChooseModes", log_file: Path | None) -> None:
    from ...daemon.log import start_logging
    from ...daemon.process import run_daemon
    from ...daemon.settings import load_settings

    home = Home.from_environment()
    settings = load_settings(home)
    if not choose_modes(settings):
        _explain_omissions(settings, [], "watch")
        return
    start_logging(log_file)
    run_daemon(home, choose_modes)


def _explain_omissions(settings: "Settings", names: list[str], command: str, as_json: bool = False) -> None:
    if not (enabled := settings.enabled_harnesses()):
        typer.echo(NOTHING_ENABLED, err=as_json)
    for name in enabled:
        if name not in names:
            mode = settings.harness(name).mode
            typer.echo(
                f"{name} is left out, as its mode is {mode}; `lored {command} --harness {name}` reads it.", err=True
            )


@contextmanager
def _progress_bar() -> Generator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}"), BarColumn(), DownloadColumn(), TimeElapsedColumn()
    # No thread to redraw it: a large backfill forks.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("Looking", total=None)

        def show(done: int, total: int) -> None:
            progress.update(task, completed=min(done, total), total=total, description="Reading", refresh=True)

        yield show


@cache
def _say_once(note: str) -> None:
    typer.echo(printable(note), err=True)


def _summarise_targets(report: "BackfillReport") -> None:
    for name, target in report["targets"].items():
        messages = count(target["messages"], "message")
        if target["tokens"] is None:
            say(f"{name}: sent {messages}, {target['waiting']:,} waiting ({target['detail']}).")
        else:
            say(f"{name}: would send {messages}, for about {target['tokens']:,} model tokens ({target['detail']}).")


def _summarise(report: "BackfillReport", seconds: float) -> None:
    tallies = report["harnesses"]
    columns = ("sources", "sessions", "messages", "tokens", "skipped", "withheld")
    rows = ((name, *(tally[column] for column in columns)) for name, tally in tallies.items())
    say_table(("harness", "files", "sessions", "new messages", "tokens", "bad records", "excluded"), rows)
    messages = count(sum(tally["messages"] for tally in tallies.values()), "message")
    if report["dry_run"]:
        say(f"\nWould import {messages}. Nothing was written.")
        return
    memories, candidates = count(report["memories"], "memory", "memories"), count(report["candidates"], "candidate")
    say(f"\nImported {messages} in {seconds:.1f} s: {memories} and {candidates} are new.")
    if report["memories"] or report["candidates"]:
        say("`lored list` shows the memories, and `lored review` goes through the candidates.")
