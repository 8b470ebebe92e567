"""A statement as a list of words, each with its meaning and its role, in English, Chinese or both."""

import re
import sys
from functools import lru_cache

from . import quantities
from .lexicon import Word, lexicon, stem

_HAN = "\u4e00-\u9fd5"
_LETTER = rf"[^\W{_HAN}]"
_TOKEN = (
    rf"(?P<plain>[A-Za-z]+(?=[ ]|$))|(?P<quantity>{quantities.QUANTITY})|(?P<han>(?:(?![每]|[上中下早晚凌][午上晨] ?\d)[{_HAN}])+|[{_HAN}])"
    rf"|(?P<word>(?:(?<!\w)(?:--?|[.~]{{0,2}}/|[.#@$]))?{_LETTER}+(?:[./':@]{_LETTER}+)*(?:\+\+|[#/])?)"
    r"|(?P<stop>[,;!?。()—]|\.(?!\w)|(?<= )[-–](?= ))|(?P<be>[:=])|(?P<tick>[`\"“”「」])|(?P<sign>[<>≤≥+、&])"
)
_STOP = Word(",", "stop")
_SIGNS = {"<": "max", "≤": "max", ">": "min", "≥": "min", "+": "plus", "、": "and", "&": "and"}
_PATH = re.compile(r"[/.@#]")
_LEADS_TO_NAME = frozenset({"use", "prefer", "instead", "over"})
_NAME_TAGS = frozenset({"nr", "nrt", "nrfg", "nt", "nz"})


@lru_cache(1)
def _token() -> re.Pattern[str]:
    return re.compile(_TOKEN)


def read(text: str) -> list[Word]:
    """`text` is in NFKC."""
    words: list[Word] = []
    run: list[str] = []
    quoted, chinese = False, not text.isascii() and re.search(f"[{_HAN}]", text) is not None
    for match in _token().finditer(quantities.with_digits(text.replace("’", "'"))):
        kind = match.lastgroup
        if kind == "plain" or kind == "word":
            run.append(match[0])
            continue
        if run:
            _read_english(run, words, quoted, chinese)
            run = []
        if kind == "quantity":
            _add_number(quantities.matched(match), words)
        elif kind == "han":
            words += _read_chinese(match[0])
        elif kind == "tick":
            quoted = not quoted
        elif kind == "stop":
            words.append(_STOP)
        else:
            words.append(lexicon().spellings[_SIGNS.get(match[0], "is")])
    _read_english(run, words, quoted, chinese)
    return words


def _read_english(run: list[str], words: list[Word], quoted: bool, among_chinese: bool) -> None:
    known = lexicon()
    entries = list(map(_entry, run))
    stems = [entry[1] for entry in entries]
    at, end = 0, len(run)
    while at < end:
        lower, _, word = entries[at]
        at += 1
        if at < end and (longest := known.phrases.get(f"{stems[at - 1]}_{stems[at]}")):
            for length in range(min(longest, end - at + 1), 1, -1):
                if phrase := known.find_phrase(stems[at - 1 : at - 1 + length]):
                    word, lower, at = phrase, "", at + length - 1
                    break
        if lower in known.names or (lower and word.role in ("unknown", "action")):
            first = not words or words[-1] is _STOP
            capital = run[at - 1] != lower and (not first or not run[at - 1].istitle())
            as_name = quoted or among_chinese or capital
            if lower in known.names:
                opens = first and at < end and entries[at][2].role in ("be", "use", "topic", "weak") and lower != "make"
                if as_name or (opens and lower != "just") or (not first and words[-1].role in _LEADS_TO_NAME):
                    word = known.names[lower]
            elif as_name:
                word = Word(word.meaning, "name", ("name",))
        elif quoted and end == 1 and word.role == "filler":
            word = known.find(f"{lower}_type") or Word(lower, "name", ("name",))
        elif word.role == "number" or word.role == "every" or lower in ("a", "an"):
            unit = entries[at][0] if at < end else ""
            if quantities.is_unit(unit) and (word.role != "filler" or unit != "second"):
                digits = word.meaning if word.role == "number" else "1"
                word, at = quantities.amount(digits, unit, every=word.role == "every"), at + 1
        if word.role == "number":
            _add_number(word, words)
        else:
            words.append(word)


def _add_number(number: Word, words: list[Word]) -> None:
    before = words[-1] if words else _STOP
    if before.role == "every" and number.families == ("duration",):
        number = quantities.period(float(number.meaning.partition(":")[2]))
    elif before.meaning == "at" and number.meaning.isdecimal() and len(number.meaning) < 3 and int(number.meaning) < 13:
        number = quantities.clock(int(number.meaning))
    words.append(number)


@lru_cache(8192)
def _entry(spelling: str) -> tuple[str, str, Word]:
    """A spelling in lower case, its stem, and its word out of context."""
    lower = spelling.lower()
    word = lexicon().find(lower)
    if not word:
        lower = lower.removesuffix("'s")
        word = lexicon().find(lower) or _unlisted(lower)
    return lower, stem(lower), word


def _unlisted(lower: str) -> Word:
    if lower in quantities.SPELLED:
        return quantities.amount(quantities.SPELLED[lower])
    if lower in quantities.PERIODS:
        return quantities.period(quantities.PERIODS[lower])
    if lower.endswith("n't"):
        return Word("not", "not")
    if lower.startswith("-"):
        return Word(lower, "scope")
    if _PATH.search(lower):
        return Word(lower.removeprefix("./").rstrip("/"), "name", ("path",))
    if not lower.isalpha():
        return Word(lower, "name", ("name",))
    return Word(sys.intern(stem(lower)), "action" if lower.endswith(("ed", "ly")) else "unknown")


def _read_chinese(run: str) -> list[Word]:
    from .chinese import segment

    words: list[Word] = []
    previous = ""
    for spelling in segment(run):
        found = _chinese_word(spelling)
        # A familiar name such as 小樊 is in no dictionary, and comes apart.
        if len(spelling) == 1 and previous in ("小", "老", "阿") and found[0].role in ("unknown", "action", "name"):
            words[-1] = Word(previous + spelling, "name", ("name",))
        else:
            words += found
        previous = spelling
    return words


@lru_cache(8192)
def _chinese_word(spelling: str) -> tuple[Word, ...]:
    from .chinese import part_of_speech

    known = lexicon().spellings
    if spelling in known:
        return (known[spelling],)
    tag = part_of_speech(spelling)
    if tag == "ns":
        return (Word(spelling.removesuffix("市"), "value", ("place",)),)
    if tag in _NAME_TAGS or (len(spelling) == 2 and spelling[0] in "小老阿" and spelling[1] in "王李张刘陈杨黄赵周吴"):
        return (Word(spelling, "name", ("name",)),)
    for cut in range(len(spelling) - 1, 0, -1):
        head, tail = spelling[:cut], spelling[cut:]
        if head in known and tail in known:
            return known[head], known[tail]
    return (Word(spelling, "action" if tag in ("v", "d", "ad", "c", "p", "u", "y", "f") else "unknown"),)
