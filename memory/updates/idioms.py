"""Turns of phrase whose parts stand apart, rewritten so that they can be read word by word."""

import re
from functools import cache

_PHRASE = r"([^,.;，。；]{1,60}?)"
_ASKED = r"(?:I (?:explicitly )?(?:ask|say|tell|request)|asked)\b(?: (?:you|to|for|it|so|them|one)\b){0,3}"
_LEAVE = r"ask|my |perm|approval|conf|check|being|tell|consent"
# (what the text must hold, pattern, replacement)
_IDIOMS = (
    ("eave ", rf"\bleave {_PHRASE} (?:out|off)\b(?! of)", r"skip \1"),
    ("eave ", rf"\bleave {_PHRASE} (?:alone|untouched|as is)\b", r"don't modify \1"),
    (" to me", rf"\bleave {_PHRASE} to me\b", r"never \1 unasked"),
    ("myself", rf"\bI(?:'ll| will)? {_PHRASE} myself\b", r"never \1 unasked"),
    ("-free", r"\b([a-z]{2,20})-free\b", r"without \1"),
    ("without", rf"\b(?:never|don't|do not) {_PHRASE} without (?!{_LEAVE}){_PHRASE}(?=[.;]|$)", r"\2 before \1"),
    ("ther than", r"\b(?:never|don't|do not) use anything other than\b", "use"),
    ("nce a", r"\bonce (?:a|an|per) (?=hour|day|week|month|year)", "every "),
    ("nly ", rf"\bonly {_PHRASE} (?:when|if|after) {_ASKED}", r"never \1 unasked"),
    ("nly ", rf"\bonly {_PHRASE} (?:when|if) ", r"never \1 unless "),
    ("irst", rf"(?:^|(?<=[.;] )){_PHRASE} first,? (?:and )?then {_PHRASE}(?=[.;]|$)", r"\1 before \2"),
    ("再", rf"先{_PHRASE},?(?:然后)?再{_PHRASE}(?=[,;。]|$)", r"\2之前\1"),
    ("才", rf"{_PHRASE}了?才(?:能|可以|准){_PHRASE}(?=[,;。]|$)", r"\2之前\1"),
    ("不", r"不[能得可]不", "必须"),
    ("half a", r"\bhalf an? (?=hour|day|year)", "0.5 "),
    ("半", r"半个?(?=小时|天|年|月)", "0.5 "),
)  # fmt: skip
_compiled = cache(re.compile)


def plain(text: str) -> str:
    for trigger, pattern, replacement in _IDIOMS:
        if trigger in text:
            text = _compiled(pattern, re.IGNORECASE).sub(replacement, text)
    return text
