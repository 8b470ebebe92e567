"""What a word's place in its clause says about it: is it the value that is chosen, a name, or a mere verb?"""

from functools import lru_cache
from typing import Literal, NamedTuple

from .lexicon import Family, Word, lexicon

Link = Literal["use", "loose", ""]

VALUES = frozenset({"value", "number", "name"})
CONTENT = VALUES | {"weak", "open", "single", "scope", "general", "broad", "topic", "unknown", "action"}
VERBS = frozenset({"verb", "be", "use", "prefer", "change", "replace"})
WEAK_VERBS = frozenset({"keep", "run", "write", "create", "send", "manage", "show", "listen", "iam"})
EDGE = Word("", "stop")

_CHOOSING = frozenset({"use", "prefer", "change", "replace"})
_USING = frozenset({"use", "using", "用", "使用", "用了"})
_NOUNS = frozenset({"topic", "scope", "general", "broad", "unknown"})
_PROVIDING = frozenset({"keep", "run", "send", "manage", "listen", "host", "handle"})
_NUMBERED = frozenset({"issue", "pr", "option", "step", "bug", "customer"})
FIRST_PERSON = frozenset({"i", "iam", "i'm_on", "我"})
_LISTING = frozenset({"need", "needs", "require", "rely_on", "has", "have", "is_our", "需要", "有", "用到", "是我们的"})
_DUTIES = frozenset({"owner", "review", "oncall", "lead", "manager", "boss", "reviewer"})


class Slot(NamedTuple):
    """A word's surroundings."""

    before: Word
    rest: list[Word]
    """The words after it."""
    verb: str
    """The role of the clause's verb, if that has been read."""
    span: str
    has_choice: bool
    follows_choice: bool
    follows_change: bool
    """It comes after the "to" of "moved to"."""

    def ahead(self, distance: int = 1) -> Word:
        return self.rest[distance - 1] if distance <= len(self.rest) else EDGE


@lru_cache(1024)
def _families_of(word: Word) -> tuple[Family, ...]:
    known = lexicon().families
    return tuple(known[name] for name in word.families if name in known)


def holds_name(slot: Slot) -> bool:
    """Is an unknown word where only a name can be?"""
    before, after = slot.before, slot.ahead()
    if before is EDGE:
        return after.meaning in _DUTIES or (after.role in ("be", "verb") and slot.ahead(2).meaning in _DUTIES)
    if after.meaning in ("work", "owner") and before.role in ("in", "be", "use", "change"):
        return True
    return (before.role in _CHOOSING or before.role == "single" or slot.follows_change) and after.role not in CONTENT


def is_incidental(slot: Slot) -> bool:
    """Is an unknown word a verb, or an adjective of the value, rather than part of the subject?"""
    before, after = slot.before, slot.ahead()
    if slot.span or not before.meaning.isascii():
        return False
    if before.role in ("subject", "verb"):
        return before.meaning not in ("has", "have")
    return after.role == "value" and before.role in ("be", "use") and slot.ahead(2).role not in CONTENT


def is_restrictive(slot: Slot) -> bool:
    """Is a verb a fact of its own, as in "sign and store" or "store hashed passwords"?"""
    before, after = slot.before, slot.ahead()
    modifies = after.role in _NOUNS and (before.meaning in WEAK_VERBS or before.role in ("topic", "broad", "use", "be"))
    return "and" in (before.role, after.role) or (modifies and before.meaning.isascii() and slot.verb != "be")


def is_limit(slot: Slot) -> bool:
    """Does a noun narrow its clause or add to it, as in "API keys", "for the API" or "docs and config"?"""
    before, after = slot.before, slot.ahead()
    return bool(slot.span) or "and" in (before.role, after.role) or after.role in _NOUNS | {"single"}


def is_chosen(word: Word, slot: Slot) -> bool:
    """Is this value what the clause decides, rather than what it is about, as Go is in "Go uses tabs"?"""
    before, after = slot.before, slot.ahead()
    if slot.span == "if" or (before.meaning == "owner" and slot.has_choice):
        return False
    if word.role == "number":
        return not _is_label(slot)
    families = _families_of(word)
    if any(family.when == "trait" for family in families):
        # But not in "small changes need no review".
        is_subject = after.role in CONTENT and not slot.verb and slot.ahead(2).role in VERBS
        return not is_subject and slot.span != "for"
    if slot.span in ("for", "place"):
        return False
    if before.role in _CHOOSING or before.meaning in ("iam", "employer") or slot.follows_change or slot.follows_choice:
        return True
    if after.meaning == "的":
        return slot.ahead(2).role not in CONTENT
    if slot.verb or before.role in ("in", "from", "subject"):
        modifies = after.role in _NOUNS and not any(after.meaning in family.implied for family in families)
        return not modifies or before.role in ("in", "to") or (before.role == "be" and slot.ahead(2) is EDGE)
    return _is_chosen_subject(word, slot, families)


def link_to(value: Word, lead: list[Word]) -> Link:
    """How the words that lead up to a value tie it to the subject."""
    if lead and lead[0].meaning in FIRST_PERSON and not {"weekday", "daytime", "month"}.isdisjoint(value.families):
        return "loose"
    if lead and lead[-1].meaning in _LISTING:
        return "loose"
    if len(lead) > 2 and (lead[-1].role in ("in", "to") or lead[-1].meaning == "with"):
        # An unlisted verb or adjective: "crashes with", "is frozen on".
        is_unlisted = lead[-2].role in ("unknown", "action") and lead[-2].meaning not in lexicon().spellings
        if is_unlisted or (lead[-2].meaning in ("work", "reply") and lead[-3].role in _NOUNS | {"name"}):
            return "loose"
    return "use" if lead and lead[-1].role == "use" and lead[-1].meaning in _USING else ""


def sole_value(words: list[Word]) -> list[Word]:
    """Wherever it stands, a value is chosen if the rest only says what it is for: "UUID primary keys"."""
    for word in words:
        if word.role == "value":
            rest = {each.meaning for each in words if each != word and each.role not in ("weak", "general")}
            if any(rest & family.attributes and rest <= family.implied for family in _families_of(word)):
                return [word]
    return []


def _is_label(slot: Slot) -> bool:
    """The number in "port 80 is open", or in "Python 2 code"."""
    before, after = slot.before, slot.ahead()
    if before.meaning in _NUMBERED and after.role not in CONTENT:
        return True
    if before.role in VALUES and not slot.follows_choice and after.role in CONTENT:
        return True
    in_subject = before.role in CONTENT and not slot.verb and after.role in ("be", "use", "verb")
    return in_subject and any(word.role in CONTENT for word in slot.rest)


def _is_chosen_subject(word: Word, slot: Slot, families: tuple[Family, ...]) -> bool:
    """Ahead of the verb, a value is chosen if it does a job or the rest names its attribute: "Redis is our cache"."""
    after, rest = slot.ahead(), slot.rest
    if after.role in ("change", "quit") or (len(rest) < 3 and not any(each.role in CONTENT for each in rest)):
        return True
    if word.families[0] in ("weekday", "daytime"):
        return not any(each.role == "be" for each in rest)
    attributes = _DUTIES if word.role == "name" else {meaning for family in families for meaning in family.attributes}
    if (
        after.meaning in _PROVIDING
        and word.role == "value"
        and not any(each.role in ("name", "number") for each in rest)
    ):
        return slot.ahead(2).role in _NOUNS or "discipline" in slot.ahead(2).families
    is_verb = after.role in (*VERBS, "single", "now", "action") or after.meaning in WEAK_VERBS | _DUTIES | {"host"}
    return is_verb and any(each.meaning in attributes for each in rest)
