"""Damages records at random, and checks what an adapter makes of them."""

import copy

from hypothesis import strategies as st


def _places(value):
    """Every (container, key) inside a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


_ODD_VALUES = [None, True, -1, 1e308, 10**30, "", "\ud83d", "a\0b", "9999-99", [], [[]], [7, "x"], {}, {"text": 1}]


@st.composite
def mutations(draw, records):
    """`records` with a few values removed, or replaced by odd ones or by others from the same log."""
    records = copy.deepcopy(list(records))
    places = [place for record in records for place in _places(record)]
    values = _ODD_VALUES + [copy.deepcopy(container[key]) for container, key in places]
    for index in draw(st.lists(st.integers(0, len(places) - 1), min_size=1, max_size=12)):
        container, key = places[index]
        if isinstance(container, dict) and draw(st.booleans()):
            container.pop(key, None)
        else:
            choices = len(_ODD_VALUES) if draw(st.booleans()) else len(values)
            container[key] = copy.deepcopy(values[draw(st.integers(0, choices - 1))])
    return records


def assert_storable(messages):
    for message in messages:
        assert message.session and message.id and message.identity and message.text
        assert message.role in ("user", "assistant")
        assert 0 < message.time < 1e11
        assert 0 <= message.position < 2**63
        for name in ("session", "id", "identity", "text", "folder", "model", "provider", "sender", "sender_id"):
            (getattr(message, name) or "").encode()
