"""The index of every stored message: its life on disk. It holds no text, and can always be rebuilt."""

import contextlib
import os
import shutil
import threading
from collections.abc import Generator, Iterable
from itertools import chain
from pathlib import Path

from tantivy import Index, Query, Searcher

from ..errors import LoredError
from ..files import Stamp, make_folder, stamp
from .ranking import rank
from .schema import SCHEMA, TOKENIZER, VERSION, Entry, Filter, document
from .words import ANALYZER

__all__ = ["Entry", "Filter", "HistoryIndex", "IndexDamaged"]

_WRITER_HEAP_BYTES = 24_000_000
# tantivy queues this many documents whatever their size, and only a commit waits for the queue to empty.
_QUEUE_DOCUMENTS = 10_000
_MOST_QUEUED_CHARACTERS = 16_000_000
# An open index has a thread that polls its folder, which tantivy cannot turn off, and keeps its files mapped.
_KEEP_OPEN_SECONDS = 5.0


class IndexDamaged(LoredError):
    """The index cannot be read. Clear it and add the messages again."""


class HistoryIndex:
    """Any thread or process may read at any time. Callers of `add` and `clear` must exclude each other."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = folder / f"v{VERSION}"
        self._commit_file = self._files / "meta.json"
        self._opened: tuple[Stamp, Searcher] | None = None
        self._position: tuple[Stamp | None, int] = (None, 0)

    def position(self) -> int:
        """The last `seq` committed; 0 if the index is missing, damaged or of another version."""
        commit = stamp(self._commit_file)
        known_commit, position = self._position
        if commit != known_commit:
            try:
                position = self._read_position() if commit else 0
            except IndexDamaged:
                return 0
            self._position = commit, position
        return position

    def add(self, entries: Iterable[Entry]) -> None:
        """Index `entries`, in rising order. After a failure or a crash, `position` says where to go on.

        Raises IndexDamaged if the index broke after `position` vouched for it.
        """
        entries = iter(entries)
        first = next(entries, None)
        if first is None:
            return
        if self.position():
            with self._reading():
                self._open()
        else:
            self.clear()
        make_folder(self._files)
        try:
            self._write(chain([first], entries))
        except ValueError as error:  # tantivy's one error class, also for a full disk
            raise LoredError(f"cannot write the search index in {self._folder}: {error}") from error
        finally:
            for file in self._files.iterdir():
                file.chmod(0o600)  # tantivy follows the umask

    def clear(self) -> None:
        """Remove the index, in whatever state and version it is."""
        self._close()
        if self._files.exists():
            # In one step, so that neither a reader nor a crash meets half an index.
            self._files.rename(self._folder / f"removed-{os.urandom(4).hex()}")
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def search(self, query: str, limit: int, filter: Filter) -> list[tuple[int, float]]:
        """The `seq` and score of the best messages, best first."""
        commit = stamp(self._commit_file)
        if commit is None or limit < 1:
            return []
        try:
            with self._reading():
                return rank(self._searcher(commit), query, limit, filter)
        except IndexDamaged:
            if stamp(self._commit_file) == commit:
                raise
        return self.search(query, limit, filter)  # not damage: a writer replaced the files meanwhile

    def _write(self, entries: Iterable[Entry]) -> None:
        index = Index(SCHEMA, str(self._files))
        index.config_reader("manual")
        index.register_tokenizer(TOKENIZER, ANALYZER)
        writer = index.writer(_WRITER_HEAP_BYTES, num_threads=1)
        try:
            queued = 0
            for number, entry in enumerate(entries):
                writer.add_document(document(entry))
                queued = len(entry.text) + (queued if number % _QUEUE_DOCUMENTS else 0)
                if queued > _MOST_QUEUED_CHARACTERS:
                    writer.commit()
                    queued = 0
            writer.commit()
        finally:
            # Ends the writer. Merges cut short would never be finished, and segments would pile up.
            writer.wait_merging_threads()

    def _read_position(self) -> int:
        with self._reading():
            hits = self._open().search(Query.all_query(), 1, count=False, order_by_field="seq").hits
        return hits[0][0] if hits else 0

    def _searcher(self, commit: Stamp) -> Searcher:
        opened = self._opened
        if opened is None or opened[0] != commit:
            was_closed, opened = opened is None, (commit, self._open())
            self._opened = opened
            if was_closed:
                closer = threading.Timer(_KEEP_OPEN_SECONDS, self._close)
                closer.daemon = True
                closer.start()
        return opened[1]

    def _open(self) -> Searcher:
        index = Index.open(str(self._files))
        index.config_reader("manual")
        return index.searcher()

    def _close(self) -> None:
        self._opened = None

    @contextlib.contextmanager
    def _reading(self) -> Generator[None]:
        try:
            yield
        except BaseException as error:
            # A Rust panic arrives as a BaseException of a class that cannot be imported.
            # A garbled column gives missing or wrong values instead, on which ranking trips.
            if (
                isinstance(error, ValueError | OSError | KeyError | TypeError)
                or type(error).__name__ == "PanicException"
            ):
                raise IndexDamaged(f"the search index in {self._folder} is damaged: {error}") from error
            raise
