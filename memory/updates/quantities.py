"""Numbers with their units, in one form: "half an hour", "30 min" and "三十分钟" are equal."""

import re

from .lexicon import Word

_DAY = 86_400
_UNITS = {
    spelling: (dimension, scale)
    for dimension, scale, spellings in (
        ("duration", 0.001, "ms millisecond milliseconds 毫秒"),
        ("duration", 1, "s sec secs second seconds 秒 秒钟"),
        ("duration", 60, "m min mins minute minutes 分钟"),
        ("duration", 3600, "h hr hrs hour hours 小时 钟头"),
        ("duration", _DAY, "d day days night 天 日 晚"),
        ("duration", 7 * _DAY, "week weeks 周 星期"),
        ("duration", 30 * _DAY, "month months 月"),
        ("duration", 90 * _DAY, "quarter quarters 季度"),
        ("duration", 365 * _DAY, "year years 年"),
        ("size", 1, "byte bytes 字节"),
        ("size", 2**10, "kb kib"),
        ("size", 2**20, "mb mib megabytes 兆"),
        ("size", 2**30, "g gb gib gigabytes"),
        ("size", 2**40, "tb tib"),
        ("share", 1, "% percent"),
        ("count", 1000, "k thousand 千"),
        ("count", 10_000, "万"),
        ("count", 1_000_000, "million"),
    )
    for spelling in spellings.split()
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
SPELLED = {
    **{word: str(number) for number, word in enumerate(_SMALL.split())},
    **{word: f"{tens}0" for tens, word in enumerate(_TENS.split(), 2)},
    "twice": "2",
    "single": "1",
}
_DAYS_APART = {"daily": 1, "nightly": 1, "weekly": 7, "biweekly": 14, "monthly": 30, "quarterly": 90, "yearly": 365}
PERIODS = {"hourly": 3600} | {word: days * _DAY for word, days in _DAYS_APART.items()}

_DIGITS = dict(zip("零一二三四五六七八九两", (*range(10), 2), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_CHINESE_UNITS = "|".join(sorted((unit for unit in _UNITS if not unit.isascii()), key=len, reverse=True))
# 一 is mostly an article or part of a word, so it counts only before a unit or after a bound.
_NUMERAL = (
    rf"(?<![周第统唯])(?<!星期|礼拜)(?:(?!一[^十百千]|千万|十分[^钟])[零一二三四五六七八九十两][零一二三四五六七八九十百千]{{0,6}}"
    rf"(?=[个次条位人行点岁台份倍层万]|空格|{_CHINESE_UNITS})|一(?=个?(?:{_CHINESE_UNITS}))|(?<=[少多要需留])一(?=[个次位人]))"
)
_CLOCK = (
    r"(?:(?P<part>[上中下]午|[早晚]上|凌晨) ?)?(?P<hour>\d\d?)"
    r"(?:(?::(?P<minute>\d\d))? ?(?P<half>[aApP][mM])\b|:(?P<sharp>\d\d)(?!\d)| ?点(?P<past>半|\d\d)?[分钟]?| o'clock)"
)
_ENGLISH_UNITS = "|".join(unit for unit in _UNITS if unit.isascii() and unit != "%")
_AMOUNT = (
    r"(?P<every>每隔? ?)?[vV]?(?P<digits>\d++(?:\.\d++|,\d\d\d)*+)(?![_/]|[A-Za-z]+\d)"
    rf"(?:[ -]?个?(?P<unit>%|{_CHINESE_UNITS}|(?i:{_ENGLISH_UNITS})(?![A-Za-z])))?"
)
QUANTITY = rf"{_CLOCK}|{_AMOUNT}|每个?(?P<period>小时|天|晚|周(?![一二三四五六日])|月|季度|年)"


def with_digits(text: str) -> str:
    """Chinese numerals, rewritten in digits."""
    return text if text.isascii() else re.sub(_NUMERAL, _numeral, text)


def matched(match: re.Match[str]) -> Word:
    """The word for a match of QUANTITY."""
    if match["period"]:
        return period(_UNITS[match["period"]][1])
    if match["hour"]:
        minute = match["minute"] or match["sharp"] or match["past"] or "0"
        half = (match["half"] or "").lower() or match["part"] or ("am" if match["hour"][0] == "0" else "")
        return clock(int(match["hour"]), 30 if minute == "半" else int(minute), half)
    return amount(match["digits"].replace(",", ""), match["unit"] or "", every=bool(match["every"]))


def amount(digits: str, unit: str = "", *, every: bool = False) -> Word:
    if unit.lower() not in _UNITS or digits.count(".") > 1:
        return Word(digits, "number", ("count",))
    dimension, scale = _UNITS[unit.lower()]
    size = float(digits) * scale
    if every and dimension == "duration":
        return period(size)
    return Word(f"{size:.12g}" if dimension == "count" else f"{dimension}:{size:.12g}", "number", (dimension,))


def period(seconds: float) -> Word:
    return Word(f"every:{seconds:.12g}", "number", ("period",))


def clock(hour: int, minute: int = 0, half: str = "") -> Word:
    # Nobody who says "at 3" means the night.
    afternoon = half in ("pm", "下午", "晚上") or (half in ("", "中午") and 0 < hour < 7)
    hour = hour % 12 + 12 if afternoon else hour % 12 if half == "am" else hour
    return Word(f"{hour}:{minute:02}", "number", ("clock",))


def is_unit(spelling: str) -> bool:
    return len(spelling) > 1 and spelling in _UNITS


def _numeral(match: re.Match[str]) -> str:
    total = digit = 0
    for character in match[0]:
        if character in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[character], 0
        else:
            digit = digit * 10 + _DIGITS[character]
    return str(total + digit)
