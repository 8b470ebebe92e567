import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.adapters.records import RecordDecoder
from lored.adapters.text import Block


class Turn(msgspec.Struct, rename="camel"):
    turn_id: str
    model: str | None = None
    content: str | list[Block] = ""


decode = RecordDecoder(Turn).decode


def test_odd_fields_and_items_are_dropped_and_the_rest_is_kept():
    record = b' {"turnId": "1", "model": {}, "content": [7, {"type": "text", "text": "hi"}, {"type": 1, "text": "x"}]}'
    assert decode(record) == Turn("1", None, [Block("text", "hi"), Block("", "x")])


def test_a_required_field_cannot_be_dropped():
    with pytest.raises(ValueError, match="turnId"):
        decode(b'{"turnId": 1}')


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "😀", "\\", "\\ud83d", "u", "字"])).map("".join))
def test_only_lone_surrogates_are_replaced(text):
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert decode(json.dumps({"turnId": text, "unused": "\udc00"}).encode()).turn_id == expected
