"""The `lored` command. Commands import what they need when they run, so that each starts fast."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from ...daemon import VERSION
from ...memory.errors import LoredError
from .output import printable

# Each command, and the function or group in this package that carries it out.
COMMANDS = {
    "init": "setup.init",
    "list-sources": "setup.list_sources",
    "backfill": "ingest.backfill",
    "run": "ingest.run",
    "watch": "ingest.watch",
    "status": "status.status",
    "pause": "control.pause",
    "resume": "control.resume",
    "flush": "control.flush",
    "reload": "control.reload",
    "stop": "control.stop",
    "search": "search.search",
    "conversation": "search.conversation",
    "list": "memories.listing",
    "show": "memories.show",
    "remember": "memories.remember",
    "adopt": "memories.adopt",
    "review": "review.review",
    "ui": "ui.ui",
    "forget": "forgetting.forget",
    "restore": "forgetting.restore",
    "prune": "forgetting.prune",
    "reprocess": "ingest.reprocess",
    "sync": "sync.sync",
    "export": "ingest.export",
    "connect": "integration.connect",
    "disconnect": "integration.disconnect",
    "service": "integration.service_app",
    "doctor": "doctor.doctor",
    "mcp": "mcp.mcp",
}


def main() -> None:
    os.umask(0o077)
    # Imports and loading make many objects and no garbage, and collecting at every 700 slows a command by a tenth.
    gc.set_threshold(50_000)
    arguments = _take_config(sys.argv[1:])
    try:
        build_app(arguments[0] if arguments else "")(arguments, prog_name="lored")
    except LoredError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error), 1)


def build_app(wanted: str = "") -> typer.Typer:
    """Every command, or just the one that is wanted: building the others would take longer than running it."""
    app = typer.Typer(rich_markup_mode=None, add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)
    app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})(_options)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        module, _, attribute = COMMANDS[name].partition(".")
        command = getattr(import_module(f".{module}", __name__), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"lored {VERSION}")
        raise typer.Exit


def _options(
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With any command: another config.toml, or an ov.conf.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Keeps what is worth remembering from your AI agents' logs, and hands it back to them.

    Start with `lored init`.
    """


def _take_config(arguments: list[str]) -> list[str]:
    """`--config` may stand anywhere. It becomes a variable, which child processes and the service inherit."""
    rest: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        name, _, value = argument.partition("=")
        if name != "--config":
            rest += [argument, *remaining] if argument == "--" else [argument]
        elif path := value or next(remaining, ""):
            os.environ["LORED_CONFIG"] = os.path.abspath(os.path.expanduser(path))
        else:
            _fail("--config needs a file", 2)
    return rest


def _fail(message: str, exit_code: int) -> None:
    typer.echo(f"lored: {printable(message)}", err=True)
    sys.exit(exit_code)
