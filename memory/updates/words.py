"""A statement as a list of words, each with its meaning and its role, in English, Chinese or both."""

import re
import sys
from functools import lru_cache

from . import quantities
from .idioms import plain
from .lexicon import Word, lexicon, name, stem

_HAN = "\u4e00-\u9fd5"
_LETTER = rf"[^\W{_HAN}]"
_TOKEN = "|".join(
    (
        r"(?P<plain>(?:[A-Za-z]++(?: |$))++)",
        r"(?P<literal>@?[a-z]{2,9}://[^\s,;)`\"]*[A-Za-z0-9]|\d{4}-\d\d-\d\d[\dT:.Z]*(?<![.:])"
        r"|(?:\d{1,3}\.){3}\d{1,3}(?![\d.]?\d)|[YMD]{2,4}(?:-[YMD]{2,4}){2})",
        rf"(?P<quantity>{quantities.QUANTITY})",
        rf"(?P<han>(?:(?!每|[上中下早晚凌][午上晨] ?\d)[{_HAN}])+|[{_HAN}])",
        rf"(?P<word>(?:(?<!{_LETTER})(?:--?|[.~]{{0,2}}/|[.#@$]))?{_LETTER}+(?:[-./':@]{_LETTER}+)*(?:\+\+|[#/])?)",
        r"(?P<symbol>!=|(?<![^ `])![a-z]+|[≠\u2600-\u27bf\U0001f300-\U0001faff])",
        r"(?P<stop>[,;!?。()—]|\.(?!\w)|(?<= )[-–](?= ))",
        r"(?P<tick>[`\"“”「」])",
        r"(?P<sign>[:=<>≤≥+、&])",
    )
)
_STOP = Word(",", "stop")
_SIGNS = {"<": "max", "≤": "max", ">": "min", "≥": "min", "+": "plus", "、": "and", "&": "and"}
_DERIVED = re.compile(r"(?<=...[ts])ions?$|(?<=....)(?:ly|ments?|ness)$")
_BRITISH = re.compile(r"(?<=...[iy])s(?=(?:e[sd]?|ing|ations?)$)|(?<=...o)u(?=rs?$)")
_VERSIONED = re.compile(r"([A-Za-z]{3,})(\d+)")
_CONTRACTION = re.compile(r"'(?:s|d|ll|ve|re)$")
_PATH = re.compile(r"[/.@#:]|^__")
_LEADS_TO_NAME = frozenset({"use", "prefer", "instead", "over", "change", "replace", "quit"})
_PLAIN_NOUNS = frozenset({"topic", "broad", "single"})
_METHODS = frozenset({"GET", "POST", "PUT", "PATCH"})
_FAMILIAR = "小老阿"
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜"
    "崔钟谭陆汪范金石廖贾夏韦傅邹孟熊秦邱江尹薛方顾齐鲁纪樊侯雷戴孔汤康洪葛邵郝钱柳岳倪俞殷"
)
_FIRMS = frozenset({"科技", "网络", "集团", "公司", "银行", "软件", "信息", "智能", "电子", "互娱", "传媒"})
_LONGEST_PHRASE = 5
_NAME_TAGS = frozenset({"nr", "nrt", "nrfg", "nt", "nz"})


@lru_cache(1)
def _token() -> re.Pattern[str]:
    return re.compile(_TOKEN)


def read(text: str) -> list[Word]:
    """`text` is in NFKC."""
    words: list[Word] = []
    run: list[str] = []
    quoted, chinese = False, not text.isascii() and re.search(f"[{_HAN}]", text) is not None
    for match in _token().finditer(quantities.with_digits(plain(text.replace("’", "'")))):
        kind = match.lastgroup
        if kind == "plain":
            run += match[0].split()
            continue
        if kind == "word":
            run += _taken_apart(match[0])
            continue
        if run:
            _read_english(run, words, quoted, chinese)
            run = []
        if kind == "quantity":
            _add_number(quantities.matched(match), words)
        elif kind == "literal":
            words.append(Word(match[0].lower(), "name", ("path",)))
        elif kind == "symbol":
            words.append(Word(match[0], "scope"))
        elif kind == "han":
            words += _read_chinese(match[0])
        elif kind == "tick":
            quoted = not quoted
        elif kind == "stop":
            # A question decides nothing.
            words += (lexicon().spellings["maybe"], _STOP) if match[0] == "?" else (_STOP,)
        else:
            words.append(lexicon().spellings[_SIGNS.get(match[0], "is")])
    _read_english(run, words, quoted, chinese)
    return words


@lru_cache(8192)
def _taken_apart(spelling: str) -> tuple[str, ...]:
    """The words of "end-to-end", "utf-8" or "Vue3". A flag, a path or a name such as "eu-west-2" stays whole."""
    versioned = _VERSIONED.fullmatch(spelling)
    if versioned and not lexicon().find(spelling.lower()) and _entry(versioned[1])[2].role == "value":
        return versioned[1], versioned[2]
    parts = spelling.split("-")
    is_prose = all(part.isalpha() for part in parts) or lexicon().find("_".join(parts).lower())
    return tuple(parts) if is_prose else (spelling,)


def _read_english(run: list[str], words: list[Word], quoted: bool, among_chinese: bool) -> None:
    known = lexicon()
    entries = list(map(_entry, run))
    lowers, stems = [entry[0] for entry in entries], [entry[1] for entry in entries]
    at, end = 0, len(run)
    while at < end:
        lower, _, word = entries[at]
        at += 1
        if at < end and (longest := known.phrases.get(f"{stems[at - 1]}_{stems[at]}")):
            for length in range(min(longest, end - at + 1), 1, -1):
                if phrase := known.find_phrase(lowers[at - 1 : at - 1 + length], stems[at - 1 : at - 1 + length]):
                    word, lower, at = phrase, "", at + length - 1
                    break
        if lower and run[at - 1] in _METHODS:
            word = Word(run[at - 1], "scope")
        elif lower in known.names or (lower and word.role in ("unknown", "action")):
            first = not words or words[-1] is _STOP
            capital = run[at - 1] != lower and (not first or not run[at - 1].istitle())
            as_name = quoted or among_chinese or capital
            if lower in known.names:
                opens = (
                    first
                    and at < end
                    and entries[at][2].role in ("be", "use", "topic", "broad", "weak", "verb")
                    and lower != "make"
                )
                if as_name or (opens and lower != "just") or _expects_name(words):
                    word = known.names[lower]
            elif as_name:
                word = name(word.meaning)
        elif (
            lower and word.role in _PLAIN_NOUNS and run[at - 1].istitle() and words and words[-1].role in ("in", "use")
        ):
            word = name(word.meaning)
        elif (quoted or among_chinese) and end == 1 and word.role == "filler":
            word = known.find(f"{lower}_type") or name(lower)
        elif word.role == "number" or word.role == "every" or lower in ("a", "an", "per"):
            if word.role == "every" and lowers[at : at + 1] == ["other"]:
                words.append(word)
                word, at = quantities.amount("2"), at + 1
            unit = lowers[at] if at < end else ""
            if quantities.is_unit(unit) and (word.role != "filler" or unit != "second"):
                digits = word.meaning if word.role == "number" else "1"
                is_rate = word.role != "number" and (
                    lower not in ("a", "an") or any(w.role == "number" for w in words[-2:])
                )
                word, at = quantities.amount(digits, unit, every=is_rate), at + 1
        if word.role == "number":
            _add_number(word, words)
        elif not (lower == "long" and any(each.role == "number" for each in words[-2:])):
            words.append(word)


def _expects_name(words: list[Word]) -> bool:
    """After "use" or "switched to", but not after the "to" of an infinitive."""
    if words and words[-1].role in ("to", "from"):
        return any(word.role == "change" for word in words[-4:])
    return bool(words) and words[-1].role in _LEADS_TO_NAME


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
        lower = _CONTRACTION.sub("", lower)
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
    if lower.isdecimal():
        return quantities.amount(lower)
    if not lower.isalpha():
        return name(lower)
    american = _BRITISH.sub(lambda match: "z" * (match[0] == "s"), lower)
    root = stem(_DERIVED.sub("", american.replace("ization", "ize")))
    # A derived word means what its root does, unless that is grammar: a requirement is no "require".
    if (word := lexicon().find(root) or lexicon().find(root + "e")) and word.role in ("topic", "broad", "action"):
        return word
    return Word(sys.intern(root), "action" if lower.endswith(("ed", "ly")) else "unknown")


def _read_chinese(run: str) -> list[Word]:
    from .chinese import segment

    known, pieces = lexicon().spellings, segment(run)
    words: list[Word] = []
    at = 0
    while at < len(pieces):
        # Our phrases, such as 先问我, are made of words so common that jieba leaves them apart.
        ends = range(min(at + _LONGEST_PHRASE, len(pieces)), at + 1, -1)
        end = next((end for end in ends if "".join(pieces[at:end]) in known), at + 1)
        if end == at + 1 and _starts_name(pieces[at]) and end < len(pieces) and _ends_name(pieces[end]):
            end += 1
            words.append(name("".join(pieces[at:end])))
        elif pieces[at] in _FIRMS and (start := _unlisted_tail(words)) < len(words):
            words[start:] = [name("".join(word.meaning for word in words[start:]))]
        else:
            words += _chinese_word("".join(pieces[at:end]))
        at = end
    return words


def _unlisted_tail(words: list[Word]) -> int:
    """Where the last few words begin that are in no list, such as the 星 and 澜 of 星澜科技."""
    start = len(words)
    while start > max(0, len(words) - 3) and _is_unlisted(words[start - 1]):
        start -= 1
    return start


def _is_unlisted(word: Word) -> bool:
    return not word.meaning.isascii() and word.meaning not in lexicon().spellings


def _starts_name(piece: str) -> bool:
    """A person's name, such as 小樊 or 张伟, is in no dictionary and comes apart."""
    return len(piece) == 1 and (piece in _FAMILIAR or piece in _SURNAMES)


def _ends_name(piece: str) -> bool:
    return len(piece) == 1 and (piece in _SURNAMES or piece not in lexicon().spellings)


@lru_cache(8192)
def _chinese_word(spelling: str) -> tuple[Word, ...]:
    from .chinese import part_of_speech

    known = lexicon().spellings
    if spelling in known:
        return (known[spelling],)
    tag = part_of_speech(spelling)
    if tag == "ns":
        return (Word(spelling.removesuffix("市"), "value", ("place",)),)
    is_familiar = len(spelling) == 2 and spelling[0] in _FAMILIAR and spelling[1] in _SURNAMES
    # The dictionary takes many a single character for a name.
    if is_familiar or (tag in _NAME_TAGS and len(spelling) > 1 and not all(each in known for each in spelling)):
        return (name(spelling),)
    for cut in range(len(spelling) - 1, 0, -1):
        head, tail = spelling[:cut], spelling[cut:]
        if head in known and tail in known:
            return known[head], known[tail]
        if min(len(head), len(tail)) > 1 and (head in known or tail in known):
            return _chinese_word(head) + _chinese_word(tail)
    return (Word(spelling, "action" if tag in ("v", "d", "ad", "c", "p", "u", "y", "f") else "unknown"),)
