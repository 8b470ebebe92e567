"""Small stores, and statements to put in them."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from lored.memory import Store
from lored.memory.model import Capture, Event, Source

NODE_20, NODE_22, NODE_24 = (f"The project targets Node {version}" for version in (20, 22, 24))


@contextmanager
def fresh_store():
    with tempfile.TemporaryDirectory() as folder:
        yield Store(Path(folder, "memory"), Path(folder, "state"))


def captured(text, at, act="stated", session="s1", project=None, kind="fact"):
    source = Source("claude_code", session, f"m{at}", f"{session}/{at}")
    return Capture(text, kind, project, Event(at, act, "claude_code", source))


def active(store):
    return sorted(memory.text for memory in store.memories() if memory.standing == "active")


def archived(store):
    return sorted(memory.text for memory in store.memories() if memory.standing == "archived")
