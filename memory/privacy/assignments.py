"""Secrets known by their name: `API_KEY=…`, `"password": "…"`, `--token …`, "the password is …", 密码是…"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .names import FOREIGN_NAMES, Holds, holds, names_a_secret
from .spans import Span, compiled
from .values import is_expression, is_generated, is_location, is_ordinary, is_placeholder, is_reference, is_wordlike

_GAP = r"[ \t]{0,40}+"
_NEXT_LINE = r"[|>]-?\r?\n|\r?\n(?=[ \t]{0,8}+[^\s:=]{6,200}+\r?(?:\n|\Z))"
_ASSIGNED = (
    rf"(?:\\?[\"'`]\]?|\*\*)?{_GAP}(?:(?:: ?&?[a-z]{{3,12}}+|string) (?== ))?"
    rf"(?::=|=>|===?|\?=|<-(?= )|[=:：＝])(?:\*\*(?= ))?(?:{_GAP}(?:{_NEXT_LINE}))?{_GAP}"
    r"|[\"']?,?\s{1,40}+\"?value\"?[:=] ?|>(?=[^<\n]{1,200}+</)"
)
_STATED = (
    r"[\"'`]?(?: (?:for|of|to|on|in)(?: [^\s,]{1,40}+){1,5}?)?"
    r"(?:(?:'s| (?:is|was|are|should be|will be)(?: now| still| just)?(?: set to)?"
    r"|(?: has been| is| was)? (?:changed|set|reset) to)(?::\s{0,4}+| )|: | [-–—] )"
    r"|[\"'`]? ?(?:已经|已|都|就|现在|默认|统一|还|也|应该|仍然|一直|我)?"
    r"(?:是|为|為|用|(?:[改换设]|设置|修改|重置)[成为為]了?|如下|は)[:：]?\s{0,4}+"
)
_BESIDE = (
    r"[\"'], ?(?=[\"'])|\((?=[\"'])|(?:[\"'][)\]])? (?:\|\||\?\?|or|\?:) (?=[\"'])"
    r"|(?: to | as | {1,40}+\| |[ \t]{1,8}+| (?:->|→) |(?<![!-~]))(?=[\"'`“「]|[a-z_-]{0,40}+[0-9@#$%!]|[a-z]{12})"
)
_LINK = rf"(?:(?<=[a-z])[a-z0-9_-]{{0,40}}+)?+(?:(?P<assigned>{_ASSIGNED})|(?P<stated>{_STATED})|(?P<beside>{_BESIDE}))"

_VALUE = (
    r"(?:[rbf]?(?P<quote>\\[\"']|\"{3}|[\"'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\]))*+)(?P=quote)"
    r"|[“「‘](?P<curly>[^”」’\n“「‘]{1,200}+)"
    r"|[\"']?(?P<bare>(?:(?![,;&][\w.-]{1,40}+(?: \w{1,20}+)?=|</|<redacted>|\\[nr\"'])[!#-&(-_a-~])++))"
)
# "api key" is one name in prose, though any other word before "key" is not part of it.
_NAME_BEFORE_STEM = r"(?ia)(?:\b(?:api|access|secret|private|license|auth|bot) |[\w-]*+)\Z"
_COUNT_OR_TEST = r"[\d/%.,]++\Z|Test[A-Z_]"
_LONGEST_NAME = 48
_SHORTEST: dict[Holds, int] = {"password": 4, "key": 8, "code": 6, "hint": 16}


class _Assignment(NamedTuple):
    name: str
    holds: Holds
    form: str | None  # "assigned", "stated" or "beside"
    link: str
    value: str
    quoted: bool
    after: str


def find_assignments(stem: str, text: str, lowered: str) -> Iterator[Span]:
    resume = 0
    while (at := lowered.find(stem, resume)) >= 0:
        resume = at + len(stem)
        link = compiled(_LINK).match(lowered, resume)
        if not link:
            continue
        link_start = link.start(link.lastindex or 0)
        name = _name(text, at, link_start)
        meaning = FOREIGN_NAMES.get(stem) or holds(name)
        value = compiled(_VALUE).match(lowered, link.end()) if meaning else None
        if not meaning or not value:
            continue
        start, end = _extent(value)
        quoted, after = value["bare"] is None, text[end : end + 3]
        found = _Assignment(
            name, meaning, link.lastgroup, text[link_start : link.end()], text[start:end], quoted, after
        )
        if _is_secret(found):
            yield start, end, "a password" if meaning == "password" else "a key or token"
            resume = end
        elif not quoted:
            # A harmless value may end in another assignment; reading all of it again would take quadratic time.
            resume = max(resume, value.end() - _LONGEST_NAME)


def _name(text: str, stem_start: int, end: int) -> str:
    before = compiled(_NAME_BEFORE_STEM).search(text, max(0, stem_start - _LONGEST_NAME), stem_start)
    return text[before.start() if before else stem_start : end]


def _extent(value: re.Match[str]) -> tuple[int, int]:
    """Where the value lies, without its quotes or the punctuation that follows it."""
    start, end = value.span(value.lastindex or 0)
    return start, start + len(value["bare"].rstrip(",;.:)]}")) if value["bare"] else end


def _is_secret(found: _Assignment) -> bool:
    value = found.value
    if len(value) < _SHORTEST[found.holds] or is_placeholder(value) or is_location(value) or names_a_secret(value):
        return False
    if not _is_environment(found) and (is_reference(value) or (not found.quoted and is_expression(value))):
        return False
    if found.holds == "hint":
        return compiled(r"[\w+/=.:~-]++\Z").match(value) is not None and is_generated(value)
    if " " in value or is_wordlike(value):
        return found.holds != "code" and not is_ordinary(value) and _word_is_secret(found)
    if found.holds == "password":
        return found.form != "beside" or len(value) >= 6
    if found.form == "assigned" and not compiled(_COUNT_OR_TEST).match(value):
        return True
    return (len(value) >= 10 and is_generated(value)) or (len(value) >= 16 and found.form == "stated")


def _is_environment(found: _Assignment) -> bool:
    """`NAME=value` has no variables or calls on its right, as code has."""
    return found.name.isupper() and found.link == "=" and not found.quoted and found.after[:1] not in (",", ")")


def _word_is_secret(found: _Assignment) -> bool:
    """A plain word is a secret only where it cannot be a variable, or the start of a remark."""
    if found.form == "beside":
        return found.holds == "password" and found.quoted and found.link.isspace()
    if found.quoted:
        return found.form == "assigned" or found.holds == "password"
    if found.form == "stated":
        return found.holds == "password" and compiled(r"[.,，。]|\s*+\Z|\r?\n").match(found.after) is not None
    if _is_environment(found):
        return True
    is_variable = "=" in found.link and compiled(r"[a-z]*+[_A-Z](?<!\A[A-Z])").match(found.value)
    return not is_variable and compiled(r"\r?\n|[\"'&，。]|;[A-Z]|</| #|\.?\Z").match(found.after) is not None
