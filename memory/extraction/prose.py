"""Cuts a turn down to the sentences that its author typed: no pasted, quoted or generated material."""

import re
from typing import NamedTuple

from .scanner import QUOTATION, read

# People speak before and after what they paste. The middle of a document is not read.
_HEAD, _TAIL = 3000, 1000
_FIRST_SENTENCES, _LAST_SENTENCES = 6, 4
_LONG_TURN = 1450
_LONG_QUOTATION = 100

_SPAN_OPENING = re.compile(r"```|~~~|\"\"\"|<(pasted_content|private|[a-z]++[-_][a-z_-]++)(?: [^<>\n]{0,300}+)?>")
_IDE_REQUEST = "## My request for Codex:"
_QUOTED_PARAGRAPHS = re.compile(r'["“](?:(?<![^\n:：].)|(?<=[:：] .))[^"“”\n]*+\n[^"“”]*+["”]')
_MACHINE_LINE = re.compile(
    r"""[ ]{4}(?![ ]*[-*•]) | \t | \s*+(?:
        [>$|{}<+│⎿●⏺✓✗❌✅⚠] | // | /\* | @@ | \[[^\]]{1,40}\](?!\() | \d{4}-\d\d-\d\d | \d\d:\d\d:\d\d
        | \w*(?:Error|Exception|Warning): | (?:error|warning|hint|fatal|remote|panic|info|note\[)[:\[]
        | (?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|Traceback|npm[ ](?:ERR|WARN))\b | at[ ]\S+[ ]\( | \S+:\d+[: ]
        | (?:import|from|const|def|func|let|var)[ ]\S+[ ]?(?:[=({]|import|from)
    )""",
    re.VERBOSE,
)
_DOCUMENT_LINE = re.compile(r"\s*+(?:#{1,6} |(?:[-*] |\d+\. )?\*\*[^*]{1,60}(?::\*\*|\*\*\s*[:：])|[-=]{3,}\s*$)")
_BULLET = re.compile(r"\s*+(?:[-*•]\s++(?:\[.\] )?|\d{1,2}(?:[.)]\s++|[、）]))")
_SENTENCE = re.compile(
    rf"""(?:[^.!?。！？"`“「]++|{QUOTATION}|["`“「]|[.!?](?=[\w/*)(,-])(?!I[ '])|(?<=e\.g|i\.e|.vs)\.)++[.!?。！？]*+"""
)
_QUOTATION = re.compile(QUOTATION)


class Sentence(NamedTuple):
    text: str
    opens_line: bool
    lead_in: str  # The line that introduces the list this sentence is in, if any.


class Prose(NamedTuple):
    sentences: list[Sentence]
    is_document: bool  # Long or laid out like a specification, so perhaps not the author's own.


def own_prose(text: str) -> Prose:
    text = _without_spans(text.rpartition(_IDE_REQUEST)[2])
    is_long = len(text) > _LONG_TURN
    if len(text) > _HEAD + _TAIL:
        text = text[:_HEAD].rpartition("\n")[0] + "\n\n" + text[-_TAIL:].partition("\n")[2]
    lines = text.strip().splitlines()
    if len(lines) > 1:
        lines = _without_introduced_paste(_QUOTED_PARAGRAPHS.sub("", text).strip().splitlines())
    sentences: list[Sentence] = []
    lead_in, has_layout = "", False
    for line in filter(str.strip, lines):
        if _DOCUMENT_LINE.match(line):
            has_layout = True
        elif not (_MACHINE_LINE.match(line) or line.rstrip().endswith(("{", "}", ");"))):
            bullet = _BULLET.match(line)
            parts = split_sentences(line[bullet.end() :] if bullet else line)
            sentences += [Sentence(part, not n, lead_in if bullet else "") for n, part in enumerate(parts)]
            if not bullet:
                lead_in = parts[-1] if parts else ""
    is_document = is_long or has_layout
    if is_document:
        del sentences[_FIRST_SENTENCES:-_LAST_SENTENCES]
    return Prose([sentence for sentence in sentences if not _quotes_at_length(sentence.text)], is_document)


def split_sentences(line: str) -> list[str]:
    return [" ".join(words) for part in _SENTENCE.findall(line.replace("**", "")) if (words := part.split())]


def _without_spans(text: str) -> str:
    """Drop code fences and a harness's tagged spans. One that is never closed runs to the end."""
    kept: list[str] = []
    position = 0
    while opening := _SPAN_OPENING.search(text, position):
        kept.append(text[position : opening.start()])
        closing = f"</{opening[1]}" if opening[1] else opening[0]
        end = text.find(closing, opening.end())
        if end < 0:
            return "\n".join(kept)
        position = text.find(">", end) + 1 or len(text) if opening[1] else end + len(closing)
    return "\n".join([*kept, text[position:]])


def _without_introduced_paste(lines: list[str]) -> list[str]:
    """Drop what follows "here is their email:", since nothing marks where it ends."""
    for index, line in enumerate(lines[:-1]):
        if line.rstrip().endswith((":", "：")):
            cues = read(line[-120:]).cues
            if ("pasting" in cues or "reported" in cues) and cues.isdisjoint(("convention", "memo", "henceforth")):
                return lines[: index + 1]
    return lines


def _quotes_at_length(sentence: str) -> bool:
    for quotation in _QUOTATION.findall(sentence):
        if len(quotation.encode(errors="replace")) > _LONG_QUOTATION or quotation == sentence:
            return True
    return False
