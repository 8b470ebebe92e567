"""Each harness's logs, and the targets that messages are sent on to."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ...daemon.home import Home
from ...daemon.service.status import Health
from ...daemon.settings import Settings
from ...daemon.views import HarnessStatus, Status
from ...daemon.workspace import Workspace
from ...memory.store import Store
from ..cli.output import ago, count
from .finding import Finding, fault, fault_from, ok, warning


def saved_status(home: Home, settings: Settings) -> Status:
    """Without the memories: reading those would take in edits made by hand, and write."""
    workspace = Workspace(home, settings, read_only=True)
    with TemporaryDirectory() as empty, closing(workspace.journal):
        workspace.store.keeper = Store(Path(empty), Path(empty)).keeper
        return Health(workspace, None).status()


def check_sources(settings: Settings, status: Status) -> Iterator[Finding]:
    for name, harness in settings.ingest.harnesses.items():
        if not harness.enabled or harness.mode == "off":
            continue
        state = status["harnesses"].get(name)
        if reason := settings.why_off(name):
            yield warning("source", f"{name} is not read: {reason}", f"run `lored init --harness {name}`")
        elif state and state["enabled"]:
            yield _check_source(name, state, settings.adapter(name).roots)
        else:
            message = f"{name} is enabled here, but not in the daemon's settings"
            yield warning("source", message, "run `lored reload`; if a variable enables it, `lored service install`")


def check_targets(status: Status) -> Iterator[Finding]:
    for name, target in status["targets"].items():
        if target["last_error"]:
            remedy = "run `lored sync` again" if name == "sync" else "check the server, and its address and key"
            yield fault_from("target", f"{name}: {target['last_error']}", f"{remedy}; nothing is lost meanwhile")
        else:
            yield ok("target", f"{name}: {target['detail']}; {target['backlog']:,} waiting")


def _check_source(name: str, state: HarnessStatus, roots: list[Path]) -> Finding:
    if state["last_error"]:
        remedy = "make that readable, or move it away; reading goes on from where it stopped"
        return fault("source", f"{name}: {state['last_error']}", remedy)
    if state["drift"]:
        remedy = "upgrade lored, then run `lored backfill --reset` to read what was missed"
        return warning("source", f"{name}: {state['drift']}", remedy)
    if not state["sources"]:
        remedy = f"if they are elsewhere, set `paths` under [ingest.harnesses.{name}]"
        return warning("source", f"{name}: no logs in {', '.join(map(str, roots))}", remedy)
    facts = [count(state["sources"], "log"), f"{count(state['messages'], 'message')} stored"]
    facts += [f"the last {ago(state['last_message'])}"] if state["last_message"] else []
    facts += [f"{count(state['backlog'], 'log')} still to read"] if state["backlog"] else []
    facts += [f"{count(state['skipped'], 'bad record')} skipped"] if state["skipped"] else []
    return ok("source", f"{name}: {', '.join(facts)}")
