"""Reads one clause: what it is about, which values it chooses or rejects, and whether it forbids."""

from collections.abc import Iterable
from typing import NamedTuple

from .lexicon import Word, lexicon, name
from .slots import (
    CONTENT,
    EDGE,
    FIRST_PERSON,
    VALUES,
    VERBS,
    WEAK_VERBS,
    Link,
    Slot,
    holds_name,
    is_chosen,
    is_incidental,
    is_limit,
    is_restrictive,
    link_to,
    sole_value,
)

_UNWANTED = frozenset({"unused", "unnecessary", "whitespace", "commented_out"})
_CAREER = frozenset({"occupation", "seniority", "discipline"})
_EMPLOYER = Word("employer", "single")
_UNASKED = Word("unasked", "topic")


class Clause(NamedTuple):
    words: tuple[Word, ...]
    """All that carry meaning, but for the rejected ones."""
    chosen: tuple[Word, ...]
    """The values that it gives its subject. In "Go uses tabs", Go is not one."""
    rejected: tuple[Word, ...]
    negative: bool
    changed: bool
    """It announces a change: "now", "moved to", 改用."""
    aside: bool
    """It gives a reason or a remark, and is no rule of its own."""
    purpose: bool
    """It says what its value is, or is for, which leaves room for one only."""
    link: Link
    """Its value is merely used, or is loosely tied to it: needed, one of a kind, or part of a habit."""
    limits: tuple[Word, ...]
    """The words that narrow it or add to it: a condition, a purpose, a modifier or an item of a list."""
    topic: tuple[str, ...] = ()
    """The meanings that cannot go without saying."""
    meanings: tuple[str, ...] = ()
    """All that it mentions, and what could stand in for them."""


def read_clause(words: list[Word]) -> Clause:
    return _Reader(words).clause()


def has_rival(word: Word, others: Iterable[Word]) -> bool:
    return any(other != word and not set(word.families).isdisjoint(other.families) for other in others)


class _Reader:
    """Reads one clause from left to right."""

    def __init__(self, part: list[Word]) -> None:
        self.part = part
        self.words: list[Word] = []
        self.chosen: list[Word] = []
        self.rejected: list[Word] = []
        self.origins: list[Word] = []
        self.limits: list[Word] = []
        self.negative = self.changed = self.quitting = self.purpose = self.moving = self.excessive = self.denied = False
        self.link: Link = ""
        self.verb = ""
        self.span = ""
        """What the coming words are: a condition, a place, rejected, or an origin."""

    def clause(self) -> Clause:
        for at, word in enumerate(self.part):
            if word.role in CONTENT:
                self._content(at, word)
            else:
                self._grammar(at, word)
        if self.quitting and self.negative:
            self.words.append(Word("stop", "topic"))
        self.negative |= self.quitting
        self._settle_meanings()
        if self.moving:
            self._reject_origin()
        complains = self.excessive and not self.negative and not self.moving
        self._restate()
        words, chosen, rejected = tuple(self.words), tuple(self.chosen), tuple(self.rejected)
        opening = self.part[0]
        # "So" leads to the rule as often as to its reason.
        aside = complains or (opening.role in ("it", "so") and not chosen) or opening.role == "because"
        limits = tuple(self.limits)
        return Clause(words, chosen, rejected, self.negative, self.changed, aside, self.purpose, self.link, limits)

    def _at(self, at: int) -> Word:
        return self.part[at] if 0 <= at < len(self.part) else EDGE

    def _grammar(self, at: int, word: Word) -> None:
        role = word.role
        if role in VERBS:
            self._verb(at, word)
        elif role in ("not", "omit", "optional", "without"):
            if self.span == "if" or (role in ("not", "without") and self.denied):
                self.words.append(Word("not", "scope"))
            elif self._rejects_next(at, role):
                self.span = "rejected"
            else:
                self.negative, self.denied = not self.negative, self.denied or role == "not"
                self.verb = self.verb or "not"
                if role == "optional":
                    self.words.append(Word("may", "open"))
        elif role == "quit":
            self.quitting = self.changed = True
            self.verb = self.verb or "not"
        elif role == "now":
            self.changed = True
        elif role == "too":
            self.excessive = self._at(at + 1) is not EDGE
            self.words += [] if self.excessive else [Word("also", "open")]
        elif role == "instead" or (role in ("over", "to") and self._compares(at)):
            self.span = "rejected"
        elif role == "over":
            self.words.append(Word("exceed", "weak"))
        elif role in ("unasked", "consent"):
            self.words = [each for each in self.words if not each.meaning.startswith("before ")] + [_UNASKED]
            self.negative ^= role == "consent"
        else:
            self._preposition(at, word)

    def _rejects_next(self, at: int, role: str) -> bool:
        """As in "tabs not spaces" and "Postgres without Docker"."""
        after = self._at(at + 1)
        if role == "without":
            return bool(self.chosen) and after.role in (*VALUES, "action", "weak")
        return role == "not" and self._at(at - 1) in self.chosen and has_rival(after, self.chosen)

    def _verb(self, at: int, word: Word) -> None:
        role, following = word.role, self._at(at + 1)
        if role in ("change", "replace"):
            ahead = {each.role for each in self.part[at + 1 :]}
            is_act = self.negative or word.meaning in ("change", "改") or ahead.isdisjoint(CONTENT)
            if is_act and ahead.isdisjoint((*VALUES, "to", "from")):
                # With nothing to change to, it is the act itself: "never change the schema".
                self.words += [Word("modify", "topic")] * (self.negative or at == 0 or word.meaning == "change")
                self.changed |= not self.negative and at > 0 and word.meaning != "change"
                return
            self.changed = self.moving = True
            if role == "replace" and self._at(at - 1).role in VALUES and following.role != "use":
                self.chosen += [each for each in self.words[-1:] if each not in self.chosen]
                self.span = "rejected"
                return
        self.purpose |= role == "be"
        if self.span != "if" or not word.meaning.isascii():
            self.span = ""
        if self.verb not in ("use", "prefer") and word.meaning not in ("with", "by", "as", "via", "through"):
            self.verb = role
        self.verb = self.verb or "verb"

    def _preposition(self, at: int, word: Word) -> None:
        role = word.role
        if role in ("before", "after", "beforehand", "afterwards"):
            step = 1 if role in ("before", "after") else -1
            anchor = self._at(at + step)
            while anchor.role in ("subject", "weak", "every") and self._at(at + 2 * step).role in CONTENT | {"subject"}:
                at += step
                anchor = self._at(at + step)
            if anchor.role in CONTENT and anchor.role != "number" and _UNASKED not in self.words:
                self.words.append(Word(f"{'before' if role[0] == 'b' else 'after'} {anchor.meaning}", "scope"))
                self.span = "if" if step > 0 else ""
        elif role in ("if", "for"):
            self.purpose |= role == "for"
            self.span = role
            if word.meaning in ("unless", "except", "until", "除非", "除了"):
                self.words.append(Word("unless", "scope"))
        elif role == "then":
            self.chosen.clear()
            self.span = self.verb = ""
        elif role == "in" and self.span != "if":
            # "In Go" limits "use tabs in Go", and is the choice in "written in Go".
            has_object = self.chosen or (
                self.verb in ("use", "prefer", "not") and self.words and self.words[-1].meaning != "reply"
            )
            self.span = "place" if (has_object and not self.moving) or (at == 0 and word.meaning.isascii()) else ""
        elif word.meaning == "off" and self._at(at + 1) is EDGE:
            self.negative = not self.negative
        elif role == "from":
            self.span = "origin"
        elif role == "stop" or (role == "to" and self.span == "origin"):
            self.span = ""

    def _compares(self, at: int) -> bool:
        """Is this the "over" of "tabs over spaces"?"""
        before, after = self._at(at - 1), self._at(at + 1)
        if self.part[at].role == "to":
            return (
                self.verb == "prefer"
                and before.role in CONTENT
                and after.role in VALUES | {"unknown", "topic", "broad"}
            )
        is_tool = before.role == "value" or (before.role == "name" and self.verb in ("", "use"))
        rivals = is_tool and (after.role != "value" or has_rival(after, [before]))
        return after.role != "number" and (self.verb == "prefer" or rivals)

    def _content(self, at: int, word: Word) -> None:
        if self.span == "rejected":
            self.rejected.append(word)
            return
        if at == len(self.part) - 1 and self._classifies(at, word):
            word = Word(word.meaning, "weak")
        elif word.role == "unknown":
            slot = self._slot(at)
            if holds_name(slot):
                word = name(word.meaning)
            elif is_incidental(slot):
                word = Word(word.meaning, "action")
        if word.role in VALUES and is_chosen(word, self._slot(at)):
            self.chosen.append(word)
            self.link = self.link or link_to(word, self.part[:at])
            before = self._at(at - 1)
            self.purpose |= word.families == ("path",) and (before.role in ("in", "to") or before.meaning == "is_on")
            if self.span == "origin":
                self.origins.append(word)
        elif word.role == "action" and (self.span in ("if", "for") or is_restrictive(self._slot(at))):
            word = Word(word.meaning, "unknown")
        elif word.meaning in WEAK_VERBS or word.role in ("open", "action"):
            self.verb = self.verb or "verb"
        if word.role in ("broad", "single") and is_limit(self._slot(at)):
            self.limits.append(word)
        self.words.append(word)

    def _classifies(self, at: int, word: Word) -> bool:
        """Does a last noun only say what the value is: "is a Hugo site", "in the Dublin region"?"""
        value, link = self._at(at - 1), self._at(at - 2)
        is_kind = word.role in ("unknown", "broad") or word.meaning in ("web", "region")
        is_linked = link.role in ("be", "in", "to") and link.meaning.isascii()
        return is_kind and is_linked and value.role == "value" and value in self.chosen

    def _slot(self, at: int) -> Slot:
        before = self._at(at - 1)
        follows_change = self.moving and before.role in ("to", "in")
        rest = self.part[at + 1 :]
        return Slot(before, rest, self.verb, self.span, bool(self.chosen), before in self.chosen, follows_change)

    def _settle_meanings(self) -> None:
        """What a few words mean depends on the rest of the clause."""
        meanings = {word.meaning for word in self.words}
        if "work" in meanings and any(word.role == "name" or "company" in word.families for word in self.chosen):
            self.words = [_EMPLOYER if word.meaning == "work" else word for word in self.words]
            meanings.add("employer")
        if "team" in meanings:
            self._settle_team("owner" in meanings and not self.chosen)
        jobs = [word for word in self.words if not _CAREER.isdisjoint(word.families)] if self.changed else []
        if jobs and all(word in jobs or word.role == "weak" for word in self.words):
            # Chinese leaves out the "I am" of a new job.
            self.words, self.chosen = [*self.words, Word("iam", "weak")], jobs
            meanings.add("iam")
        if not meanings.isdisjoint(("min", "max", "below")):
            # A bound has one value, even if it is worded as a permission.
            self.words = [word for word in self.words if word.meaning not in ("may", "support")]
        # "Backend" is a value in "I am a backend developer", and a subject anywhere else.
        families = lexicon().families
        self.chosen = self.chosen or sole_value(self.words)
        self.chosen = [
            word
            for word in self.chosen
            if word.role != "value"
            or any(
                families[n].when != "named" or not meanings.isdisjoint(families[n].attributes) for n in word.families
            )
        ]

    def _settle_team(self, owns: bool) -> None:
        """In "I am on the search team" and "the search team owns it", search is a name."""
        at = next(at for at, word in enumerate(self.words) if word.meaning == "team")
        before = self.words[at - 1]
        is_mine = self.part[0].meaning in FIRST_PERSON and at == len(self.words) - 1 and before.role != "weak"
        if at and before.role not in ("single", "open") and (owns or is_mine):
            self.words[at - 1 : at + 1] = name(before.meaning), Word("team" if owns else "my team", "single")
            self.chosen.append(self.words[at - 1])

    def _reject_origin(self) -> None:
        """In "from X to Y", "replace X with Y" and "X 换成 Y", X is what was left."""
        rivals = [word for word in self.chosen if has_rival(word, self.chosen)]
        former = self.origins or (rivals[:1] if len(rivals) == 2 else [])
        if former and len(former) == len(self.chosen):
            self.negative = True
        elif former:
            self.rejected += former
            self.chosen = [word for word in self.chosen if word not in former]
            self.words = [word for word in self.words if word not in former]
            self.negative &= not self.quitting

    def _restate(self) -> None:
        """One form for each idea: "never over 80" is "at most 80", and "no long answers" is "short answers"."""
        for at, word in enumerate(self.words):
            if self.chosen and (word.meaning == "below" or (word.meaning == "exceed" and self.negative)):
                bound = "min" if word.meaning == "below" and self.negative else "max"
                self.words[at], self.negative = Word(bound, "weak"), False
            elif word.meaning == "exceed" and self.part[0].meaning == "keep":
                self.words[at] = Word("min", "weak")
            elif word.meaning == "delete" and at == 0 and not self.negative and self._at(1).meaning in _UNWANTED:
                self.words[at], self.negative = Word("keep", "weak"), True
            elif word.meaning == "manual" and not self.negative:
                self.words[at], self.negative = _UNASKED, True
                return
            elif self.negative and self.chosen == [word] and (opposite := lexicon().opposites.get(word.meaning)):
                self.words[at] = self.chosen[0] = word._replace(meaning=opposite)
                self.negative = False
