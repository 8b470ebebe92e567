"""The daemon: owns the socket, the signals, and a pipeline that starts afresh when the settings change."""

import os
import signal
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from functools import partial

import anyio
import anyio.to_thread
from anyio.abc import SocketListener

from ..memory.errors import LoredError
from ..memory.files import stamp
from ..memory.lock import LockBusy, locked
from . import VERSION, heap, systemd
from .control import Call, listen, serve_client
from .home import Home
from .log import describe, log
from .pipeline import Pipeline
from .service import Service
from .service.status import Live
from .settings import Mode, Settings, load_settings
from .supervisor import Task

TEND_SECONDS = 5
TIDY_SECONDS = 3600
SHUTDOWN_LOCK_SECONDS = 5

ChooseModes = Callable[[Settings], Mapping[str, Mode]]


def run_daemon(home: Home, choose_modes: ChooseModes) -> None:
    """Serve until SIGTERM, SIGINT or `stop`."""
    heap.settle_in()
    try:
        # A moment's patience: `stop` and `doctor` also take this lock, to see whether it is free.
        with locked(home.daemon_lock, 0.3):
            anyio.run(Daemon(home, choose_modes).run)
    except LockBusy:
        raise LoredError(f"a daemon is already running for {home.root}; see `lored status`") from None


class Daemon:
    def __init__(self, home: Home, choose_modes: ChooseModes) -> None:
        self._home = home
        self._choose_modes = choose_modes
        self._config_stamp = stamp(home.config)
        self._service = Service(home, load_settings(home), self._live)
        self._settings_error: str | None = None
        self._paused = False
        self._tidied_at = -float(TIDY_SECONDS)
        self._started = time.time()

    async def run(self) -> None:
        listener = await listen(self._home.socket)
        self._stopping, self._changing = anyio.Event(), anyio.Lock()
        self._tasks = [Task("upkeep", self._tend), Task("socket", partial(self._serve, listener))]
        self._pipeline = self._new_pipeline()
        try:
            with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
                async with listener, anyio.create_task_group() as self._group:
                    self._group.start_soon(self._pipeline.run)
                    for task in self._tasks:
                        self._group.start_soon(task.run)
                    self._group.start_soon(self._obey, signals)
                    systemd.notify("READY=1")
                    log("info", "started", version=VERSION, pid=os.getpid(), harnesses=",".join(self._pipeline.pollers))
                    await self._stopping.wait()
                    systemd.notify("STOPPING=1")
                    await self._stop_pipeline()
                    self._group.cancel_scope.cancel()
        finally:
            self._home.socket.unlink(missing_ok=True)
            self._service.close()
        log("info", "stopped")

    async def pause(self) -> None:
        await self._restart(paused=True)

    async def resume(self) -> None:
        await self._restart(paused=False)

    async def flush(self) -> None:
        async with self._changing:
            await self._pipeline.flush()
        await self._pipeline.couriers.flush()

    async def reload(self) -> None:
        """Bad settings are refused, and the old ones stay in force."""
        self._config_stamp = stamp(self._home.config)
        try:
            settings = load_settings(self._home)
            self._choose_modes(settings)
        except LoredError as error:
            self._settings_error = f"{error} (the daemon keeps its earlier settings)"
            raise
        former, self._service, self._settings_error = self._service, Service(self._home, settings, self._live), None
        await self._restart(self._paused)
        former.close()
        log("info", "reloaded")

    async def stop(self) -> None:
        self._stopping.set()

    async def _handle(self, call: Call) -> object:
        if call.name.startswith("daemon."):
            controls = {
                control.__name__: control for control in (self.pause, self.resume, self.flush, self.reload, self.stop)
            }
            if control := controls.get(call.name.removeprefix("daemon.")):
                return await control()
        return await anyio.to_thread.run_sync(self._service.call, call.name, call.args, call.kwargs)

    async def _serve(self, listener: SocketListener, _: Task) -> float:
        self._group.start_soon(serve_client, self._handle, await listener.accept())
        return 0

    async def _obey(self, signals: AsyncIterator[signal.Signals]) -> None:
        async for received in signals:
            if received == signal.SIGHUP:
                with suppress(LoredError):
                    await self.reload()
            else:
                await self.stop()

    async def _tend(self, _: Task) -> float:
        """Notice edits to the settings and the Markdown, and tell the watchdog that every task is moving."""
        if not any(task.is_stalled for task in self._pipeline.tasks.values()):
            systemd.notify("WATCHDOG=1")
        if stamp(self._home.config) != self._config_stamp:
            with suppress(LoredError):
                await self.reload()
        await anyio.to_thread.run_sync(self._service.refresh)
        heap.give_back()
        if time.monotonic() - self._tidied_at >= TIDY_SECONDS:
            self._tidied_at = time.monotonic()
            await anyio.to_thread.run_sync(self._service.tidy)
        polls = (
            self._service.workspace.settings.harness(name).poll_interval_seconds for name in self._pipeline.pollers
        )
        return min(TEND_SECONDS, systemd.watchdog_seconds() / 3, *polls)

    def _new_pipeline(self) -> Pipeline:
        workspace = self._service.workspace
        return Pipeline(workspace, self._choose_modes(workspace.settings), paused=self._paused)

    async def _stop_pipeline(self) -> None:
        await self._pipeline.stop()
        try:
            await self._pipeline.commit({}, SHUTDOWN_LOCK_SECONDS)
        except Exception as error:
            log("warning", "commit_still_owed", error=describe(error))
        await self._pipeline.couriers.finish()

    async def _restart(self, paused: bool) -> None:
        async with self._changing:
            self._paused = paused
            former, self._pipeline = self._pipeline, self._new_pipeline()
            await former.stop()
            self._group.start_soon(self._pipeline.run)

    def _live(self) -> Live:
        tasks = [*self._tasks, *self._pipeline.tasks.values()]
        errors = {task.name: task.error for task in tasks if task.error}
        if self._settings_error:
            errors["settings"] = self._settings_error
        backlogs = {name: poller.backlog for name, poller in list(self._pipeline.pollers.items())}
        return Live(os.getpid(), self._started, self._paused, backlogs, errors)
