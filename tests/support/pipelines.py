"""The daemon's pipeline in this process, polled on demand, so that a test needs no sleep."""

from contextlib import ExitStack

import anyio.from_thread

from lored.daemon.home import Home
from lored.daemon.pipeline import Pipeline
from lored.daemon.service import Service
from lored.daemon.service.history import export_messages
from lored.daemon.service.status import Live
from lored.daemon.settings import load_settings

ON_DEMAND = "poll_interval_seconds = 3600"


class Polled:
    """With `restarts`, every poll is made by a new pipeline that knows only what is on disk."""

    def __init__(self, scratch, restarts=False):
        self._home, self._restarts = Home(scratch.lored), restarts
        self._running = ExitStack()
        self._pipeline = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def poll(self):
        """Read and commit all that is new. Returns the text of every stored message."""
        if self._restarts:
            self.stop()
        if not self._pipeline:
            self._start()
        self._portal.call(self._pipeline.flush)
        return [message["text"] for message in export_messages(self.service.workspace)]

    def status(self, harness="claude_code"):
        return self.service.health.status()["harnesses"][harness]

    def stop(self):
        self._running.close()
        self._pipeline = None

    def _start(self):
        settings = load_settings(self._home)
        self.service = Service(self._home, settings, self._live)
        self._running.callback(self.service.close)
        self._portal = self._running.enter_context(anyio.from_thread.start_blocking_portal())
        modes = dict.fromkeys(settings.enabled_harnesses(), "both")
        self._pipeline = self._portal.call(lambda: Pipeline(self.service.workspace, modes, paused=False))
        self._portal.start_task_soon(self._pipeline.run)
        self._running.callback(self._portal.call, self._pipeline.stop)

    def _live(self):
        return Live(0, 0, False, {name: poller.backlog for name, poller in self._pipeline.pollers.items()}, {})
