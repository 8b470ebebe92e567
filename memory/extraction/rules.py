"""Which combinations of cues make a lasting statement, of what kind, and for whom."""

from functools import lru_cache
from typing import Literal, NamedTuple

from .cues import Cue, Cues, any_of
from .proposal import Kind

# Firm wording says outright that it lasts. Fair wording usually does. Weak wording is as often about one task.
Grade = Literal["firm", "fair", "weak"]


class Rule(NamedTuple):
    kind: Kind
    needs: tuple[Cues, ...]  # One cue from each set.
    unless: Cues


class Verdict(NamedTuple):
    kind: Kind
    grade: Grade


def _rule(kind: Kind, *needs: Cue | Cues, unless: Cues = frozenset()) -> Rule:
    return Rule(kind, tuple(any_of(need) if isinstance(need, str) else need for need in needs), unless)


DOUBT = any_of("question", "hedge", "musing", "reported", "past", "one_off")
DIRECTIVE = any_of("instruct", "prohibit", "oblige", "absolute", "cease")
_WANTED = DIRECTIVE | any_of("should", "wish")
_BROAD = any_of("general", "invariant")
_ABOUT_WORK = any_of("conduct", "tool")
# "Always return the full list" is as likely to describe the product, unless something ties it to the work.
_TO_THE_AGENT = _ABOUT_WORK | any_of("craft", "setting", "here", "personal", "nagging", "recurring")
_TOLD = any_of("practice", "ours", "arrangement", "constraint", "definition", "purpose", "schedule")
_LOCAL = any_of("product", "particular", "trouble")
_ERRAND = _LOCAL | any_of("task", "request")
_OF_THE_MOMENT = _ERRAND | any_of("story")
_LOOKING_BACK = any_of("cause", "lesson", "decided")

# The first rule that fits gives the verdict. None fits a statement with a cue of DOUBT.
_RULES: dict[Grade, tuple[Rule, ...]] = {
    "firm": (
        _rule("identity", "self", unless=any_of("product", "pasting", "particular")),
        _rule("identity", "self_is", "role", unless=any_of("product", "pasting", "trouble")),
        _rule("lesson", "lesson", unless=any_of("slip")),
        _rule("decision", "decided", unless=_LOCAL),
        _rule("decision", "henceforth", "choosing", unless=_LOCAL),
        _rule("decision", "henceforth", "tool", any_of("here", "team"), unless=_LOCAL | any_of("conduct", "recurring")),
        _rule("preference", "henceforth", DIRECTIVE | _ABOUT_WORK | _BROAD | any_of("wish"), unless=any_of("product")),
        _rule("preference", "convention", unless=any_of("product", "trouble")),
        _rule("preference", "absolute", _TO_THE_AGENT, unless=_LOCAL | any_of("story")),
        _rule(
            "preference", "whenever", _WANTED | any_of("task"), unless=_LOCAL | any_of("story", "pronoun", "nagging")
        ),
        _rule("preference", "prohibit", "reserved", _ABOUT_WORK, unless=_LOCAL),
        _rule("preference", "manner", unless=_LOCAL | any_of("task")),
        _rule("preference", "personal", DIRECTIVE | any_of("taste", "general"), _ABOUT_WORK),
        _rule("preference", "memo", _WANTED | any_of("taste", "invariant"), unless=_LOCAL),
        _rule("identity", "memo", "habit", unless=_LOCAL),
        _rule("fact", "memo", unless=_LOCAL | any_of("pronoun", "story")),
        _rule("preference", any_of("cease", "taste"), _ABOUT_WORK | _BROAD | any_of("nagging"), unless=_LOCAL),
        _rule("preference", "nagging", any_of("prohibit", "here", "convention"), unless=_LOCAL),
        _rule("preference", "here", any_of("prohibit", "oblige"), unless=any_of("product", "trouble", "request")),
        _rule("preference", "practice", "invariant", unless=_LOCAL),
        _rule("fact", "practice", _BROAD | any_of("here", "schedule", "tool", "contrast"), unless=_LOCAL),
        _rule("identity", "habit", "tool", unless=_LOCAL),
        _rule("lesson", "cause", any_of("solved", "pitfall"), unless=any_of("slip", "denial")),
    ),
    "fair": (
        _rule("preference", any_of("taste", "cease"), unless=_LOCAL),
        _rule("preference", "later", DIRECTIVE | any_of("recurring"), unless=_LOCAL),
        _rule("preference", "unwanted", _ABOUT_WORK | _BROAD, unless=_ERRAND),
        _rule("preference", "prohibit", "correction", _ABOUT_WORK, unless=_LOCAL),
        _rule("preference", "prohibit", "reason", "conduct", unless=_OF_THE_MOMENT | any_of("pronoun")),
        _rule("preference", "invariant", _WANTED, _ABOUT_WORK | any_of("setting"), unless=_OF_THE_MOMENT),
        _rule("preference", "recurring", _WANTED | any_of("conduct", "task"), unless=_LOCAL | any_of("story")),
        _rule("preference", any_of("here", "personal", "nagging"), _WANTED, unless=_ERRAND),
        _rule("preference", "general", DIRECTIVE | any_of("contrast"), _ABOUT_WORK, unless=_OF_THE_MOMENT),
        _rule("decision", "choosing", any_of("general", "here"), unless=_ERRAND),
        _rule("identity", "habit", unless=_ERRAND),
        _rule("lesson", "pitfall", "reason", any_of("oblige", "prohibit", "solved"), unless=_ERRAND),
        _rule("lesson", "cause", "remedy", unless=_ERRAND | any_of("slip")),
        _rule("fact", any_of("practice", "purpose", "definition", "schedule"), unless=_ERRAND),
        _rule("fact", "constraint", any_of("oblige", "reason", "tool"), unless=_OF_THE_MOMENT),
        _rule("fact", _TOLD, any_of("background", "here", "general"), unless=_ERRAND | any_of("backward")),
        # "Our database" is a setting in itself, and is as often the start of a complaint.
        _rule("fact", _TOLD - {"ours"}, "setting", unless=_ERRAND | any_of("backward")),
        _rule("fact", "ours", "tool", unless=_ERRAND | any_of("backward")),
        _rule("fact", "here", _BROAD | any_of("tool", "contrast"), unless=_OF_THE_MOMENT),
    ),
    "weak": (
        _rule("preference", any_of("prohibit", "oblige"), "conduct", unless=_OF_THE_MOMENT | any_of("wish", "pronoun")),
        _rule("preference", _BROAD, _WANTED | any_of("contrast"), unless=_OF_THE_MOMENT),
        _rule("preference", any_of("unwanted", "correction"), unless=_ERRAND),
        _rule("lesson", "cause", any_of("state", "reason"), unless=_ERRAND | any_of("slip")),
        _rule("fact", _TOLD, unless=_OF_THE_MOMENT | any_of("backward")),
        _rule("fact", "background", "state", unless=_OF_THE_MOMENT),
    ),
}

# For a statement that only the model finds.
_KIND_BY_CUE: tuple[tuple[Kind, Cues], ...] = (
    ("lesson", any_of("lesson", "cause", "pitfall")),
    ("decision", any_of("decided", "choosing")),
    ("preference", _WANTED | any_of("taste", "recurring", "manner", "request", "task")),
)


@lru_cache(maxsize=4096)
def verdict_on(cues: Cues) -> Verdict | None:
    if cues.isdisjoint(DOUBT):
        for grade, rules in _RULES.items():
            for kind, needs, unless in rules:
                if cues.isdisjoint(unless) and not any(map(cues.isdisjoint, needs)):
                    return Verdict(kind, grade)
    return None


def is_plain(cues: Cues) -> bool:
    """Whether nothing ties the statement to the work in hand. A lesson or a decision may well be told as a story."""
    return cues.isdisjoint(DOUBT) and cues.isdisjoint(_OF_THE_MOMENT if cues.isdisjoint(_LOOKING_BACK) else _ERRAND)


def kind_from(cues: Cues) -> Kind:
    if verdict := verdict_on(cues):
        return verdict.kind
    for kind, signs in _KIND_BY_CUE:
        if not cues.isdisjoint(signs):
            return kind
    return "fact"


def is_about_the_person(cues: Cues) -> bool:
    """A project's rule that leaks into other projects does more harm than a personal one that stays in its own."""
    if "here" in cues or not (verdict := verdict_on(cues)):
        return False
    if verdict.kind == "identity":
        return verdict.grade == "firm"
    if verdict.kind != "preference" or not cues.isdisjoint(("team", "ours", "setting")):
        return False
    # A liking for a tool is often a choice for one project.
    is_own_taste = "taste" in cues and verdict.grade == "firm" and "tool" not in cues
    return is_own_taste or "personal" in cues or "manner" in cues
