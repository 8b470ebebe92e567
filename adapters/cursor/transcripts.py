"""`agent-transcripts/`: JSONL, or plain text in older releases."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ..base import Batch, Message
from ..document import read_document
from ..jsonl import Parser, read_jsonl
from ..records import RecordDecoder
from ..text import Block, join_text
from .turns import Thread

_SPEAKER_LINE = r"(?m)^(user|assistant):[ \t]*+$"
_MACHINERY = r"(?m)^\[(?:Thinking|Tool call|Tool result)\][^\n]*+(?:\n(?!\S)[^\n]*+)*+"


class _Content(msgspec.Struct, gc=False):
    content: str | list[Block] | None = None


class _Line(msgspec.Struct, gc=False):
    role: str = ""
    message: _Content | None = None


class _State(Thread):
    lines: int = 0


class _JsonParser(Parser[_Line, _State]):
    decoder = RecordDecoder(_Line)

    def parse(self, record: _Line, offset: int) -> Iterable[Message]:
        self.state.lines += 1
        if record.role and record.message is None:
            self.drift = "a turn has no `message`"
        return self.state.agent_turn(
            record.role, join_text(record.message and record.message.content), self.state.lines
        )


class _PlainText(RecordDecoder[str]):
    def decode(self, data: bytes | str) -> str:
        return (data if isinstance(data, str) else data.decode("utf-8-sig", "replace")).replace("\r\n", "\n")


class _TextParser(Parser[str, _State]):
    decoder = _PlainText(str)

    def parse(self, record: str, offset: int) -> Iterator[Message]:
        _, *pieces = re.split(_SPEAKER_LINE, record)
        for position, (role, text) in enumerate(zip(pieces[::2], pieces[1::2], strict=True)):
            yield from self.state.agent_turn(
                role, re.sub(_MACHINERY, "", text) if role == "assistant" else text, position
            )


def read_transcript(source: str, cursor: bytes | None, folder: str | None) -> Iterator[Batch]:
    state = _State(Path(source).stem, folder)
    if source.endswith(".txt"):
        return read_document(source, cursor, _TextParser(state))
    return read_jsonl(source, cursor, _JsonParser(state))
