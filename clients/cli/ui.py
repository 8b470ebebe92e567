"""`ui`: the review page."""

from typing import Annotated

import typer

from ..client import Client
from .output import say


def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free port.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the link, but open no browser.")] = False,
) -> None:
    """See and correct what is remembered, in a browser."""
    from ..ui.server import Server

    client = Client()
    # Bad settings are reported here, and the store is loaded before the page asks for it.
    client.service.memories.browse(limit=1)
    server = Server(client, port)
    say(f"The review page is at {server.link}")
    say("Anyone on this machine who has the link can use it, until you press Ctrl-C.", dim=True)
    server.run(open_browser=not no_open)
