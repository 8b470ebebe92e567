"""YAML. The parser says where things are and only those lines change: dumping it again would restyle the file."""

# ruamel.yaml annotates little of its interface.
# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportUnknownArgumentType=false

import io
import textwrap
from collections.abc import Iterator

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, Event, MappingStartEvent, NodeEvent

from . import Format, Keys, Value, nested
from .spans import Span, add_entry, indent_at, line_start, literal, remove_entry, splice


class Yaml(Format):
    def load(self, text: str) -> Value:
        try:
            return YAML(typ="safe", pure=True).load(text)
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            # The full message quotes lines of the file, and those may hold keys.
            raise ValueError(f"invalid YAML at line {mark.line + 1}" if mark else "invalid YAML") from error

    def add(self, text: str, keys: Keys, value: Value) -> str:
        addition = nested(keys[-1:], value)
        root = _spans(text)
        if root is None:
            return text + _block(addition, 0)
        container = root.find(keys[:-1])
        if container.bracketed:
            return add_entry(text, container, keys[-1], value, unfold=False)
        if container.children:
            column = _column(text, container.children[0])
        elif container.start == container.end:
            column = _column(text, container) + 2
        else:
            return self.replace(text, keys[:-1], addition)
        end = _line_end(text, container)
        return splice(text, end, end, _block(addition, column))

    def replace(self, text: str, keys: Keys, value: Value) -> str:
        old = _find(text, keys)
        return splice(text, old.start, old.end, literal(value))

    def remove(self, text: str, keys: Keys) -> str:
        container = _find(text, keys[:-1])
        entry = container.find(keys[-1:])
        if container.bracketed:
            return remove_entry(text, container, entry)
        return splice(text, line_start(text, entry.entry_start), _line_end(text, entry))


def _block(value: Value, column: int) -> str:
    writer, output = YAML(), io.StringIO()
    writer.width = 1 << 20
    writer.dump(value, output)
    return textwrap.indent(output.getvalue(), " " * column)


def _column(text: str, entry: Span) -> int:
    """The indentation of an entry's line: for a list item, the column of its dash."""
    return len(indent_at(text, entry.entry_start))


def _line_end(text: str, span: Span) -> int:
    return text.index("\n", span.end - 1) + 1


def _find(text: str, keys: Keys) -> Span:
    return (_spans(text) or Span(0, 0, 0)).find(keys)


def _spans(text: str) -> Span | None:
    events: Iterator[Event] = iter(YAML(typ="safe", pure=True).parse(text))
    first = next((event for event in events if isinstance(event, NodeEvent)), None)
    return first and _read_value(first, events)


def _read_value(first: Event, events: Iterator[Event]) -> Span:
    span = Span(first.start_mark.index, first.end_mark.index, first.start_mark.index)
    if not isinstance(first, CollectionStartEvent):
        return span
    while not isinstance(event := next(events), CollectionEndEvent):
        child = _read_value(event, events)
        if isinstance(first, MappingStartEvent):
            child = _read_value(next(events), events)
            child.key, child.entry_start = getattr(event, "value", ""), event.start_mark.index
            if child.start == child.end:
                # The parser puts an absent value at the next key, past any comments.
                child.start = child.end = event.end_mark.index + 1
        else:
            child.key = len(span.children)
        span.children.append(child)
    span.bracketed = bool(first.flow_style)
    # A block's own end mark lies past the comments that introduce whatever follows it.
    span.end = event.end_mark.index if span.bracketed else span.children[-1].end
    return span
