"""Full-text search over every stored message."""

import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import tantivy

from ..errors import LoredError
from ..files import make_folder
from .words import ANALYZER, spell_out, terms


class IndexDamaged(LoredError):
    """The index cannot be read. Clear it and add the messages again."""


class Entry(NamedTuple):
    seq: int
    session: int
    turn: int
    place: int
    harness: str
    role: str
    sender: str | None
    time: float
    text: str


@dataclass(frozen=True)
class Filter:
    places: Collection[int] | None = None
    harness: str | None = None
    role: str | None = None
    since: float | None = None
    until: float | None = None


_builder = tantivy.SchemaBuilder()
_builder.add_text_field("text", tokenizer_name="words")
_builder.add_text_field("tag", tokenizer_name="raw")
_builder.add_integer_field("seq", fast=True)
_builder.add_float_field("time", fast=True)
SCHEMA = _builder.build()
Q = tantivy.Query


class HistoryIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _open(self) -> tantivy.Searcher | None:
        try:
            return tantivy.Index.open(str(self._folder)).searcher()
        except (ValueError, OSError):
            return None

    def position(self) -> int:
        searcher = self._open()
        hits = searcher.search(Q.all_query(), 1, order_by_field="seq").hits if searcher else []
        return hits[0][0] if hits else 0

    def add(self, entries: Iterable[Entry]) -> None:
        if not self.position():
            self.clear()
        make_folder(self._folder)
        index = tantivy.Index(SCHEMA, str(self._folder))
        index.register_tokenizer("words", ANALYZER)
        writer = index.writer(30_000_000, 1)
        for entry in entries:
            tags = [f"p{entry.place}", f"h{entry.harness}", f"r{entry.role}"]
            writer.add_document(
                tantivy.Document(text=spell_out(entry.text), tag=tags, seq=entry.seq, time=float(entry.time))
            )
        writer.commit()
        writer.wait_merging_threads()
        for file in self._folder.iterdir():
            file.chmod(0o600)

    def clear(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def search(self, query: str, limit: int, filter: Filter) -> list[tuple[int, float]]:
        searcher = self._open()
        if searcher is None or limit < 1:
            return []
        found = Q.boolean_query(
            [(tantivy.Occur.Should, Q.term_query(SCHEMA, "text", term)) for term in set(terms(query[:2000]))]
        )
        if filter.places is not None:
            found = found.and_must_match(Q.term_set_query(SCHEMA, "tag", [f"p{place}" for place in filter.places]))
        for prefix, value in (("h", filter.harness), ("r", filter.role)):
            if value is not None:
                found = found.and_must_match(Q.term_query(SCHEMA, "tag", prefix + value))
        if filter.since is not None or filter.until is not None:
            found = found.and_must_match(
                Q.range_query(SCHEMA, "time", tantivy.FieldType.Float, filter.since, filter.until)
            )
        hits = searcher.search(found, limit, count=False).hits
        seqs = searcher.fast_field_values("seq", [address for _, address in hits])
        return [(int(seq or 0), score) for seq, (score, _) in zip(seqs, hits, strict=True)]
