"""How a message is laid out in the history index, and the queries that depend on that layout."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tantivy import Document, FieldType, Occur, Query, Schema, SchemaBuilder

from .words import ANALYZER, normalize, spell_out

VERSION = 1
"""Raise it when the fields or the terms change: an index of another version is rebuilt."""
TOKENIZER = "words"
TURN_BITS = 28
"""A slot is a session number above a turn number, so neighbouring turns have neighbouring slots."""


class Entry(NamedTuple):
    """A message to index."""

    seq: int
    """Its row in the journal, rising from 1."""
    session: int
    turn: int
    """0, 1, 2… within the session."""
    place: int
    """Stands for the session's folder."""
    harness: str
    role: str
    sender: str | None
    time: float
    text: str


@dataclass(frozen=True)
class Filter:
    """Which messages a search may return. None allows any; `since` is included and `until` is not."""

    places: Collection[int] | None = None
    harness: str | None = None
    role: str | None = None
    since: float | None = None
    until: float | None = None


def _build_schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("text", tokenizer_name=TOKENIZER)
    builder.add_text_field("tag", tokenizer_name="whitespace", index_option="basic")
    builder.add_integer_field("slot", indexed=True, fast=True)
    builder.add_integer_field("seq", fast=True)
    builder.add_integer_field("size", fast=True)
    builder.add_integer_field("asks", fast=True)
    builder.add_float_field("time", fast=True)
    return builder.build()


SCHEMA = _build_schema()


def document(entry: Entry) -> Document:
    fields = Document()
    fields.add_text("text", spell_out(entry.text))
    fields.add_text("tag", _tags(entry.place, entry.harness, entry.role, entry.sender))
    fields.add_integer("slot", (entry.session << TURN_BITS) + entry.turn)
    fields.add_integer("seq", entry.seq)
    fields.add_integer("size", len(entry.text))
    fields.add_integer("asks", "?" in entry.text[-200:] or "？" in entry.text[-200:])
    fields.add_float("time", entry.time)
    return fields


@lru_cache(maxsize=256)
def _tags(place: int, harness: str, role: str, sender: str | None) -> str:
    names = map(sender_tag, ANALYZER.analyze(normalize(sender or "")))
    return " ".join([f"place:{place}", f"harness:{harness}", f"role:{role}", *names])


def sender_tag(stem: str) -> str:
    return f"sender:{stem}"


def has(field: str, value: str | int) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq")


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def conditions(wanted: Filter) -> list[Query]:
    found = [
        has("tag", normalize(f"{name}:{value}"))
        for name, value in (("harness", wanted.harness), ("role", wanted.role))
        if value is not None
    ]
    if wanted.places is not None:
        found.append(any_of(has("tag", f"place:{place}") for place in wanted.places))
    if wanted.since is not None or wanted.until is not None:
        since = float("-inf" if wanted.since is None else wanted.since)
        until = float("inf" if wanted.until is None else wanted.until)
        found.append(Query.range_query(SCHEMA, "time", FieldType.Float, since, until, include_upper=False))
    return found


def restricted(query: Query, required: list[Query], occur: Occur = Occur.Must) -> Query:
    """`query` among the messages that meet every condition. The conditions add nothing to the score."""
    if not required:
        return query
    return Query.boolean_query([(occur, query), *((Occur.Must, Query.const_score_query(one, 0)) for one in required)])
