"""Text to index terms: English stems, the parts of identifiers, and runs of one to three Chinese characters."""

import re
import string
import unicodedata
from operator import add

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Kana, Han and Hangul, which are cut by length since spaces do not mark their words. "Chinese" stands for them all.
CHINESE = "\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
# Twice as fast as `[...]+`: the engine skips ahead only to a plain first set.
CHINESE_RUN = re.compile(f"([{CHINESE}][{CHINESE}]*)")
LONGEST_WORD = 130  # bytes; a SHA-512 in hex still fits

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(LONGEST_WORD))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)

_FROM_FIRST_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*")
_PART = re.compile(r"[A-Z]+(?![a-z]{2})[a-z]?[0-9]*|[A-Z]?[a-z0-9]+")
SNAKE_CASE = re.compile(r"\b[a-z0-9]*+_\w++", re.ASCII | re.IGNORECASE)
_ALPHANUMERIC = string.ascii_letters + string.digits


def spell_out(text: str, *, triples: bool = True) -> str:
    """Add the terms that ANALYZER cannot find alone, so that the rest of the work can run on tantivy's thread."""
    if not text.isascii():
        text = CHINESE_RUN.sub(lambda run: _grams(run[0], triples), normalize(text))
    return " ".join([text, *identifier_parts(text)])


def normalize(text: str) -> str:
    """Fold full-width and decomposed letters, and replace lone surrogates, which tantivy refuses."""
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode())


def identifier_parts(text: str) -> list[str]:
    """The parts of each camelCase word. ANALYZER itself splits at underscores, dots and slashes."""
    parts: list[str] = []
    for tail in _FROM_FIRST_HUMP.finditer(text):
        start, end = tail.span()
        if end - start < LONGEST_WORD:
            before = text[max(0, start - LONGEST_WORD) : start]
            head = before[len(before.rstrip(_ALPHANUMERIC)) :]
            parts += _PART.findall(head + tail[0])
    return parts


def snake_case_names(text: str) -> list[str]:
    return SNAKE_CASE.findall(text.lower()) if "_" in text else []


def character_pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def character_triples(run: str) -> list[str]:
    return list(map(add, character_pairs(run), run[2:]))


def _grams(run: str, triples: bool) -> str:
    return " ".join(["", *run, *character_pairs(run), *(character_triples(run) if triples else ()), ""])
