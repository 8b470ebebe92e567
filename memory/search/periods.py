"""The day, week, month or year that a query names, in local time."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>20\d\d)"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b{_YEAR}[-/](?P<month>\d\d?)(?:[-/]{_DAY})?\b",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        # Without a number beside it, "may" or "march" is a month only after such a word.
        rf"\b(?:in|during|of|last|early|late) {_MONTH}",
        rf"\b(?:in|during) {_YEAR}\b",
        rf"{_YEAR} ?年",
    )
]
_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_WEEKS_AGO = {"this week": 0, "本周": 0, "这周": 0, "last week": 1, "上周": 1}
_MONTHS_AGO = {"this month": 0, "这个月": 0, "last month": 1, "上个月": 1}
_RELATIVE = re.compile("|".join([*_DAYS_AGO, *_WEEKS_AGO, *_MONTHS_AGO]))


class Period(NamedTuple):
    start: float
    end: float
    words: str
    """As the query put it, in lower case."""


def named_period(query: str, today: date) -> Period | None:
    query = query.lower()
    for pattern in _DATES:
        if (match := pattern.search(query)) and (days := _calendar_days(match.groupdict(), today)):
            return _period(*days, match[0])
    if match := _RELATIVE.search(query):
        return _period(*_recent_days(match[0], today), match[0])
    return None


def _calendar_days(fields: dict[str, str | None], today: date) -> tuple[date, int] | None:
    """The first day and the number of days. Without a year, the last time that the date came round."""
    year, month_name, day = fields.get("year"), fields.get("month"), fields.get("day")
    if not month_name:
        first = date(int(year or today.year), 1, 1)
        return first, 365 + calendar.isleap(first.year)
    month = int(month_name) if month_name.isdigit() else _MONTHS.index(month_name[:3]) + 1
    still_to_come = (month, int(day or 1)) > (today.month, today.day)
    try:
        first = date(int(year or today.year - still_to_come), month, int(day or 1))
    except ValueError:
        return None
    return first, 1 if day else _days_in_month(first)


def _recent_days(words: str, today: date) -> tuple[date, int]:
    if words in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[words]), 1
    if words in _WEEKS_AGO:
        return today - timedelta(days=today.weekday(), weeks=_WEEKS_AGO[words]), 7
    first = (today.replace(day=1) - timedelta(days=_MONTHS_AGO[words])).replace(day=1)
    return first, _days_in_month(first)


def _days_in_month(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


def _period(first: date, days: int, words: str) -> Period:
    start = datetime.combine(first, time.min)
    return Period(start.timestamp(), (start + timedelta(days=days)).timestamp(), words)
