import os
import tempfile

import pytest
from hypothesis import settings

from lored.daemon.home import Home
from lored.daemon.service import Service
from lored.daemon.settings import load_settings
from support.homes import Scratch

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """An empty home folder, and no variable that points outside it. Its path is short enough for a socket."""
    with tempfile.TemporaryDirectory(prefix="lored") as root:
        for name in os.environ.keys() - {"PATH", "PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", os.path.realpath(root))
        yield Scratch(os.path.realpath(root))


@pytest.fixture
def open_service(scratch):
    """Builds the service in this process, on the settings that the scratch home has at that moment."""
    opened = []

    def open_service():
        home = Home(scratch.lored)
        opened.append(Service(home, load_settings(home)))
        return opened[-1]

    yield open_service
    for service in opened:
        service.close()
