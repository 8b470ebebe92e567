"""The one API behind every door. A client reaches it in the daemon if that is up, else builds it for itself."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, get_type_hints

import msgspec

from ...memory.errors import BadInput, StoreBlocked
from ...memory.recall import Recall
from ..home import Home
from ..settings import Settings
from ..workspace import Workspace
from .history import History
from .hook import Hook
from .maintenance import Maintenance
from .memories import Memories
from .status import Health, Live


class Service:
    """A call is named by its part and method, such as `memories.search`."""

    def __init__(self, home: Home, settings: Settings, live: Callable[[], Live] | None = None) -> None:
        self.workspace = Workspace(home, settings)
        self._recall = Recall(self.workspace.store)
        self.history = History(self.workspace)
        self.memories = Memories(self.workspace, self._recall)
        self.hook = Hook(self.workspace, self._recall)
        self.maintenance = Maintenance(self.workspace)
        self.health = Health(self.workspace, live)

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> object:
        """Run a call that came from outside, checking its arguments against the method's annotations."""
        part, _, method = name.partition(".")
        known = part in ("history", "memories", "hook", "maintenance", "health") and not method.startswith("_")
        if not known or not inspect.ismethod(function := getattr(getattr(self, part), method, None)):
            raise BadInput(f"unknown request {name[:40]!r}; if lored was upgraded, restart the daemon")
        signature, types = _shape(function.__func__)
        try:
            given = signature.bind(None, *args, **kwargs).arguments
            checked = {key: msgspec.convert(value, types[key]) for key, value in given.items() if key != "self"}
        except (TypeError, msgspec.ValidationError) as error:
            raise BadInput(f"{name}: {error}") from None
        return function(**checked)

    def refresh(self) -> None:
        """Take in edits made by hand or by another process, so that the next prompt does not pay for them."""
        self._recall.warm()

    def tidy(self) -> None:
        self.workspace.shown.sweep()
        with suppress(StoreBlocked):
            self.workspace.store.fold_activity()

    def close(self) -> None:
        self.workspace.journal.close()


@cache
def _shape(function: Callable[..., object]) -> tuple[inspect.Signature, dict[str, Any]]:
    return inspect.signature(function), get_type_hints(function, include_extras=True)
