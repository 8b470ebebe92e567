"""`sync`: share the memory folder between machines through git."""

import gc

from ...daemon.home import Home
from .output import Json, count, say, say_json


def sync(as_json: Json = False) -> None:
    """Merge the memory folder with its git remote."""
    # Not in the daemon: this process has the person's ssh agent and credential helpers.
    from ...daemon.settings import load_settings
    from ...daemon.sync.syncer import sync
    from ...daemon.workspace import Workspace

    gc.disable()  # A merge builds many objects and no cycles; collecting them only costs time.
    home = Home.from_environment()
    result = sync(Workspace(home, load_settings(home)))
    if as_json:
        say_json(result)
        return
    memories = count(result["memories"], "memory", "memories")
    steps = " and ".join(step for step in ("pulled", "pushed") if result[step])
    if not result["remote"]:
        done = "Committed" if result["committed"] else "Nothing new to commit"
        say(f"{done}; {memories}. There is no remote yet: add one with `git remote add origin URL`.", "yellow")
    elif steps:
        say(f"Synced with {result['remote']} ({steps}); {memories}.")
    else:
        say(f"Up to date with {result['remote']}; {memories}.")
