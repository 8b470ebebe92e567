"""Drives adapters as the daemon does, and holds the checks that every adapter must pass."""

import json


def jsonl(*records):
    return b"".join(json.dumps(record, ensure_ascii=False).encode() + b"\n" for record in records)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def append(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


class Follower:
    """Keeps what the journal keeps: a cursor for each source and the first message of each identity.

    Every read gets a new adapter, so each one is also a restart.
    """

    def __init__(self, adapter, root, **options):
        self.new_adapter = lambda: adapter([root], **options)
        self.root = root
        self.cursors = {}
        self.stored = {}
        self.batches = []

    def sources(self):
        found = (path for pattern in self.new_adapter().patterns for path in sorted(self.root.glob(pattern)))
        return self.new_adapter().in_reading_order(list(dict.fromkeys(map(str, found))))

    def poll(self):
        """Read every source. Return the messages that were delivered, copies included."""
        delivered = []
        for source in self.sources():
            for batch in self.new_adapter().read(source, self.cursors.get(source)):
                self.cursors[source] = batch.cursor
                self.batches.append(batch)
                delivered += batch.messages
        for message in delivered:
            self.stored.setdefault(message.identity, message)
        return delivered

    @property
    def messages(self):
        return list(self.stored.values())

    @property
    def texts(self):
        return [message.text for message in self.messages]

    @property
    def turns(self):
        return [(message.session, message.role, message.text) for message in self.messages]

    @property
    def skipped(self):
        return sum(batch.skipped for batch in self.batches)

    @property
    def drift(self):
        return [batch.drift for batch in self.batches if batch.drift]


def backfill(adapter, root, **options):
    follower = Follower(adapter, root, **options)
    follower.poll()
    return follower


def appends(path, data, size=37):
    """Steps that write `data` to `path`, cut without regard for lines or characters."""
    return [lambda start=start: append(path, data[start : start + size]) for start in range(0, len(data), size)]


def assert_piecewise_equals_backfill(adapter, root, steps):
    """Polling after each step, a function that writes some more, must store what one read at the end does."""
    live = Follower(adapter, root)
    for step in steps:
        step()
        live.poll()
    whole = backfill(adapter, root)
    assert whole.messages
    assert live.stored == whole.stored
    assert live.skipped == whole.skipped
    assert not live.drift
