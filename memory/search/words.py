"""Text to index terms: English stems, the parts of identifiers, and runs of one to three Chinese characters."""

import re
import string
import unicodedata
from operator import add

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Scripts written without spaces: kana, Hangul and the Han blocks.
UNSPACED = "\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
UNSPACED_RUN = re.compile(f"([{UNSPACED}][{UNSPACED}]*)")
LONGEST_WORD = 80

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(LONGEST_WORD))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)

# A word from its first hump on. Starting with a capital lets the engine skip through prose.
_HUMPS = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*")
_PART = re.compile(r"[A-Z]+(?![a-z]{2})[a-z]?[0-9]*|[A-Z]?[a-z0-9]+")


def terms(text: str) -> list[str]:
    return ANALYZER.analyze(spell_out(text))


def spell_out(text: str) -> str:
    """Add what the analyser cannot find alone, so that the rest of the work can run on tantivy's thread."""
    if not text.isascii():
        text = UNSPACED_RUN.sub(_grams, normalize(text))
    return " ".join([text, *_identifier_parts(text)])


def normalize(text: str) -> str:
    """Fold full-width and decomposed letters, and drop lone surrogates, which tantivy refuses."""
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode())


def _grams(match: re.Match[str]) -> str:
    run = match[0]
    pairs = list(map(add, run, run[1:]))
    return " ".join(["", *run, *pairs, *map(add, pairs, run[2:]), ""])


def _identifier_parts(text: str) -> list[str]:
    parts: list[str] = []
    for humps in _HUMPS.finditer(text):
        start, end = humps.span()
        if end - start < LONGEST_WORD:
            before = text[max(0, start - LONGEST_WORD) : start]
            head = before[len(before.rstrip(string.ascii_letters + string.digits)) :]
            parts += _PART.findall(head + humps[0])
    return parts
