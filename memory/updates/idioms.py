"""Turns of phrase whose parts stand apart, rewritten so that they can be read word by word."""

import re
from functools import cache

_PHRASE = r"([^,.;，。；]{1,60}?)"
_ASKED = r"(?:I (?:explicitly )?(?:ask|say|tell|request)|asked)\b(?: (?:you|to|for|it|so|them|one)\b){0,3}"
_END = r"(?=[,;。]|$)"
_NEVER = r"\b(?:never|don't|do not)"
_NAME = r"(?!it |th(?:is|at|ere) )([\w./+#-]{2,30})"
_PERSON = rf"([小老阿].)了?{_END}"
_CANNOT = "就?(?:不[能准许得要]|别)"
_LEAVE = r"ask|my |perm|approval|conf|check|being|tell|consent"
# (what the text must hold, pattern, replacement)
_IDIOMS = (
    (" is ", rf"^{_NAME} is (?:the one who|the|(our)|what|where) ([\w' -]{{1,60}})(?=[.;]?$)", r"\3 is \2 \1"),
    (" is a", r"\bis an? (?=(?:\w{1,20} )?(?:reviewer|maintainer|owner|lead|manager)\b)", "is also "),
    (" up", rf"\bback (?!up){_PHRASE} up\b", r"\1 backup"),
    ("nder ", r"\bunder (?=[\w.~-]{0,30}/)", "in "),
    ("能", rf"^能{_PHRASE}就(?:别|不要?){_PHRASE}{_END}", r"\1,不要\2"),
    ("I do ", r"\bI do (\w{1,20}) (?:development|engineering|work)\b", r"I am a \1 developer"),
    ("我", rf"我(现在)?(?:是做?|做)(\w{{1,8}}?)(?:开发|(?<=[端栈维法]))的?{_END}", r"\1我是\2工程师"),
    ("以", r"以 ?([^,。 ]{1,40}) ?(?:开头|打头|作?为前缀)", r"前缀是 \1 "),
    ("交给", rf"交给{_PERSON}", r"现在由\1负责"),
    ("归", rf"归{_PERSON}", r"由\1负责"),
    (" on ", r"\b(runs?|running|served|is) on (?=\d{4,5}\b)", r"\1 on port "),
    ("跑在", r"跑在 ?(?=\d{4,5}(?! ?端口)\b)", "端口 "),
    ("管", r"(用[^,。]{1,20}?)管(?![理控])", r"\1管理"),
    ("eave ", rf"\bleave {_PHRASE} (?:out|off)\b(?! of)", r"skip \1"),
    ("eave ", rf"\bleave {_PHRASE} (?:alone|untouched|unchanged|as (?:it )?is)(?=[,.;]| unless|$)", r"don't modify \1"),
    (" to me", rf"\bleave {_PHRASE} to me\b", r"never \1 unasked"),
    ("myself", rf"\bI(?:'ll| will)? {_PHRASE} myself\b", r"never \1 unasked"),
    ("-free", r"\b([a-z]{2,20})-free\b", r"without \1"),
    ("without", rf"{_NEVER} {_PHRASE} without (?!{_LEAVE}){_PHRASE}(?=[.;]|$)", r"\2 before \1"),
    ("ther than", rf"{_NEVER} use anything other than\b", "use"),
    ("nce a", r"\bonce (?:a|an|per) (?=hour|day|week|month|year)", "every "),
    ("nly ", rf"\bonly {_PHRASE} (?:when|if|after) {_ASKED}", r"never \1 unasked"),
    ("nly ", rf"\bonly {_PHRASE} (?:when|if|once) ", r"never \1 unless "),
    (" un", rf"{_NEVER} {_PHRASE} un(?:til|less) ([^,.;]{{1,60}}? (?:pass|green|approved)\w*)", r"\2 before \1"),
    ("irst", rf"(?:^|(?<=[.;] )){_PHRASE} first,? (?:and )?then {_PHRASE}(?=[.;]|$)", r"\1 before \2"),
    ("再", rf"先{_PHRASE},?(?:然后)?再{_PHRASE}{_END}", r"\2之前\1"),
    ("后再", rf"(?:^|(?<=[,;。])){_PHRASE}[之以]?后再{_PHRASE}{_END}", r"\2之前\1"),
    ("才", rf"{_PHRASE}了?才(?:能|可以|准){_PHRASE}{_END}", r"\2之前\1"),
    ("没", rf"没有?(?!经?过?我|问|让)(?:[经通]过)?{_PHRASE}{_CANNOT}{_PHRASE}{_END}", r"\2之前\1"),
    ("不", r"不[能得可]不", "必须"),
    ("$", r"\$(\d[\d,.]{0,12}k?)(?<![.,])", r"\1 dollars"),
    ("midnight", r"\bmidnight\b", "0:00"),
    ("noon", r"\bnoon\b", "12:00"),
    ("wice a", r"\btwice (?:a|per) (?=day|week|month|year)", "every 0.5 "),
    ("half a", r"\bhalf an? (?=hour|day|year)", "0.5 "),
    ("半", r"半个?(?=小时|天|年|月)", "0.5 "),
)  # fmt: skip
_compiled = cache(re.compile)


def plain(text: str) -> str:
    for trigger, pattern, replacement in _IDIOMS:
        if trigger in text:
            text = _compiled(pattern, re.IGNORECASE).sub(replacement, text)
    return text
