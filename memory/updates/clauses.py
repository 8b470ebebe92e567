"""Groups words into clauses: what each is about, which values it chooses or rejects, and whether it forbids."""

from typing import NamedTuple

from .lexicon import Word, lexicon

VALUES = frozenset({"value", "number", "name"})
_CONTENT = VALUES | {"weak", "open", "single", "scope", "topic", "unknown", "action"}
_VERBS = frozenset({"verb", "be", "use", "prefer", "change", "replace"})
_CHOOSING = frozenset({"use", "prefer", "change", "replace"})
_CONDITIONS = frozenset({"if", "for", "before", "after"})
_OPENS_CLAUSE = frozenset({"subject", "not", "omit", "quit", "verb", "it", "now"})
_WEAK_VERBS = frozenset({"keep", "run", "write", "create", "send", "manage", "show", "listen", "iam"})
_EDGE = Word("", "stop")
_FIRST_PERSON = frozenset({"i", "iam", "i'm_on", "我"})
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


def split(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    changed = False
    for part in _parts(words):
        clause = _Reader(part).clause()
        changed |= clause.changed
        if not (clause.words or clause.rejected):
            continue
        if clauses and (joined := _join(clauses[-1], clause, part[0].meaning)):
            clauses[-1] = joined
        else:
            clauses.append(clause)
    return [clause._replace(changed=True) for clause in clauses] if changed else clauses


def _parts(words: list[Word]) -> list[list[Word]]:
    """Cut at punctuation and conjunctions, but keep a condition with the clause that it limits."""
    parts: list[list[Word]] = [[]]
    for word, following in zip(words, [*words[1:], _EDGE], strict=False):
        role, part = word.role, parts[-1]
        if role == "stop" or role == "but" or (role == "and" and _opens_clause(following)):
            if following.role == "if" or following.meaning == "only" or (part and _is_condition(part)):
                part.append(_EDGE)
            elif part:
                parts.append([])
        elif role == "because" and part:
            parts.append([word])
        elif role != "filler" or word.meaning == "的":
            part.append(word)
    if len(parts) > 1 and parts[-1] and _is_condition(parts[-1]):
        parts[-2:] = [parts[-2] + parts[-1]]
    return [part for part in parts if part]


def _opens_clause(word: Word) -> bool:
    return word.role in _OPENS_CLAUSE or word.meaning in ("use", "always", "keep")


def _is_condition(part: list[Word]) -> bool:
    opens = part[0].role in _CONDITIONS or (part[0].role == "in" and not any(w.role in _VERBS for w in part))
    return (opens and _EDGE not in part) or part[-1].role in ("then", "inside", "beforehand", "afterwards")


def _join(first: Clause, second: Clause, opening: str) -> Clause | None:
    """One clause for two, where one of them only completes the other: "use pnpm, not npm"."""
    if first.aside or second.aside:
        return None
    if first.negative != second.negative:
        yes, no = (second, first) if first.negative else (first, second)
        if no is second and opening in ("not", "不是") and not (no.chosen and yes.chosen):
            return yes._replace(rejected=yes.rejected + no.words)
        if yes.chosen and no.chosen and (_is_bare(yes) or _is_bare(no)):
            topic = tuple(word for word in no.words if word not in no.chosen)
            return yes._replace(words=yes.words + topic, rejected=yes.rejected + no.chosen)
    elif (second.chosen and _is_bare(second)) or _restates(second, first) or (not first.chosen and _is_bare(first)):
        if second.changed and (former := tuple(word for word in first.chosen if _has_rival(word, second.chosen))):
            topic = tuple(word for word in first.words if word not in former)
            return second._replace(words=topic + second.words, rejected=former)
        return first._replace(
            words=first.words + second.words,
            chosen=first.chosen + second.chosen,
            rejected=first.rejected + second.rejected,
        )
    return None


def _restates(second: Clause, first: Clause) -> bool:
    """Does it only spell out the first: "rebase, and keep the individual commits"?"""
    families = lexicon().families
    said = {word.meaning for word in first.words}
    said = said.union(*(families[name].implied for word in first.chosen for name in word.families if name in families))
    return all(word.role == "weak" or word.meaning in said for word in second.words)


def _is_bare(clause: Clause) -> bool:
    return all(word.role == "weak" or word in clause.chosen for word in clause.words)


def _has_rival(word: Word, others: tuple[Word, ...] | list[Word]) -> bool:
    return any(other != word and not set(word.families).isdisjoint(other.families) for other in others)


class _Reader:
    """Reads one clause from left to right."""

    def __init__(self, part: list[Word]) -> None:
        self.part = part
        self.words: list[Word] = []
        self.chosen: list[Word] = []
        self.rejected: list[Word] = []
        self.origins: list[Word] = []
        self.negative = self.changed = self.quitting = self.purpose = self.moving = self.excessive = self.denied = False
        self.verb = ""
        self.span = ""
        """What the coming words are: a condition, a place, rejected, or an origin."""

    def clause(self) -> Clause:
        for at, word in enumerate(self.part):
            if word.role in _CONTENT:
                self._content(at, word)
            else:
                self._grammar(at, word)
        self.negative ^= self.quitting
        self._settle_meanings()
        if self.moving:
            self._reject_origin()
        complains = self.excessive and not self.negative and not self.moving
        self._restate()
        words, chosen, rejected = tuple(self.words), tuple(self.chosen), tuple(self.rejected)
        aside = self.part[0].role == "because" or (self.part[0].role == "it" and not chosen)
        aside |= complains
        return Clause(words, chosen, rejected, self.negative, self.changed, aside, self.purpose)

    def _at(self, at: int) -> Word:
        return self.part[at] if 0 <= at < len(self.part) else _EDGE

    def _grammar(self, at: int, word: Word) -> None:
        role = word.role
        if role in _VERBS:
            self._verb(at, word)
        elif role in ("not", "omit", "optional", "without"):
            if self.span == "if" or (role in ("not", "without") and self.denied):
                self.words.append(Word("not", "scope"))
            elif role == "without" and self.chosen:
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
            self.excessive = self._at(at + 1) is not _EDGE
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

    def _verb(self, at: int, word: Word) -> None:
        role, following = word.role, self._at(at + 1)
        if role in ("change", "replace"):
            if not any(each.role in VALUES or each.role in ("to", "from") for each in self.part[at + 1 :]) and (
                self.negative
                or not any(each.role in ("unknown", "scope", "topic") for each in self.part[at + 1 :])
                or word.meaning in ("change", "改")
            ):
                # With nothing to change to, it is the act itself: "never change the schema".
                self.words += [Word("modify", "topic")] * (self.negative or at == 0)
                self.changed |= not self.negative and at > 0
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
            while anchor.role in ("subject", "weak"):
                at += step
                anchor = self._at(at + step)
            if anchor.role in _CONTENT and anchor.role != "number" and _UNASKED not in self.words:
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
            self.purpose |= self._at(at + 1).families == ("path",)
            self.span = "place" if self.chosen or (self.verb in ("use", "prefer", "not") and self.words) else ""
            self.span = "place" if at == 0 and word.meaning.isascii() else self.span
        elif role == "from":
            self.span = "origin"
        elif role == "stop" or (role == "to" and self.span == "origin"):
            self.span = ""

    def _compares(self, at: int) -> bool:
        """Is this the "over" of "tabs over spaces"?"""
        before, after = self._at(at - 1), self._at(at + 1)
        if self.part[at].role == "to":
            return self.verb == "prefer" and before.role in _CONTENT and after.role in VALUES | {"unknown"}
        return after.role != "number" and (self.verb == "prefer" or before.role == "value")

    def _content(self, at: int, word: Word) -> None:
        before, after = self._at(at - 1), self._at(at + 1)
        if self.span == "rejected":
            self.rejected.append(word)
            return
        if word.role == "unknown" and self._is_name(before, after):
            word = Word(word.meaning, "name", ("name",))
        elif word.role == "unknown" and not self.span and self._is_incidental(at, before, after):
            word = Word(word.meaning, "action")
        if word.role in VALUES and self._is_chosen(at, word, before, after):
            self.chosen.append(word)
            if self.span == "origin":
                self.origins.append(word)
        elif word.role == "action" and self.span in ("if", "for"):
            word = Word(word.meaning, "unknown")
        elif word.meaning in _WEAK_VERBS or word.role in ("open", "action"):
            self.verb = self.verb or "verb"
        self.words.append(word)

    def _is_incidental(self, at: int, before: Word, after: Word) -> bool:
        """Is an unknown word a verb, or a description of the value, rather than part of the subject?"""
        if before.role in ("subject", "verb") and before.meaning.isascii() and before.meaning not in ("has", "have"):
            return True
        if before.role == "value" and before in self.chosen and after.role not in _CONTENT:
            return before.meaning.isascii()
        return after.role == "value" and before.role in ("be", "use") and self._at(at + 2).role not in _CONTENT

    def _is_name(self, before: Word, after: Word) -> bool:
        """Is an unknown word where only a name can be?"""
        if before is _EDGE:
            return after.meaning in ("owner", "review", "oncall")
        if after.meaning in ("work", "owner") and before.role in ("in", "be", "use", "change"):
            return True
        chosen = before.role in _CHOOSING or before.role == "single" or (before.role == "to" and self.moving)
        return chosen and after.role not in _CONTENT

    def _is_chosen(self, at: int, word: Word, before: Word, after: Word) -> bool:
        if self.span == "if":
            return False
        if word.role == "number":
            # In "port 80 is open" the number is a label.
            is_label = before.role in _CONTENT and not self.verb and after.role in ("be", "use", "verb")
            is_label = is_label and any(each.role in _CONTENT for each in self.part[at + 1 :])
            return not is_label and (before.role not in VALUES or before in self.chosen or after.role not in _CONTENT)
        families = [family for name in word.families if (family := lexicon().families.get(name))]
        if any(family.when == "trait" for family in families):
            # But not in "small changes need no review".
            is_subject = after.role in _CONTENT and not self.verb and self._at(at + 2).role in _VERBS
            return not is_subject and self.span != "for"
        if self.span in ("for", "place"):
            return self.moving and self.span == "place" and after is _EDGE
        if (
            before.role in _CHOOSING
            or (before.role == "to" and self.moving)
            or (before.meaning == "iam" or before in self.chosen)
        ):
            return True
        if after.meaning == "的":
            return self._at(at + 2).role not in _CONTENT
        implied = any(after.meaning in family.implied for family in families)
        if self.verb or before.role in ("in", "from"):
            return implied or after.role not in ("topic", "scope", "unknown") or before.role in ("in", "to")
        # Ahead of the verb it is the subject, unless the rest names its attribute: "Redis is our cache".
        rest = self.part[at + 1 :]
        if not any(each.role in _VERBS or each.role in _CONTENT for each in rest) or after.role in ("change", "quit"):
            return True
        if word.families[0] in ("weekday", "daytime"):
            return not any(each.role == "be" for each in rest)
        named = {"owner"}.union(*(family.attributes for family in families))
        if word.role == "name":
            named |= {"review", "oncall"}
        if after.role in ("be", "single", "now", "instead", "over", "verb") and len(rest) < 3:
            return any(each.meaning in named for each in rest) or not any(each.role in _CONTENT for each in rest)
        is_verb = after.role in (*_VERBS, "single", "now", "action") or after.meaning in _WEAK_VERBS | {"review"}
        return is_verb and any(each.meaning in named for each in rest)

    def _settle_meanings(self) -> None:
        """What a few words mean depends on the rest of the clause."""
        meanings = {word.meaning for word in self.words}
        if "work" in meanings and any(word.role == "name" or "company" in word.families for word in self.chosen):
            self.words = [_EMPLOYER if word.meaning == "work" else word for word in self.words]
            meanings.add("employer")
        if "team" in meanings and self.part[0].meaning in _FIRST_PERSON and len(self.words) > 1:
            self._settle_team()
        if "may" in meanings and ("max" in meanings or "below" in meanings):
            self.words = [word for word in self.words if word.meaning != "may"]
        # "Backend" is a value in "I am a backend developer", and a subject anywhere else.
        families = lexicon().families
        self.chosen = [
            word
            for word in self.chosen
            if word.role != "value"
            or any(
                families[n].when != "named" or not meanings.isdisjoint(families[n].attributes) for n in word.families
            )
        ]

    def _settle_team(self) -> None:
        """In "I am on the search team", search is a name."""
        if self.words[-1].meaning == "team" and self.words[-2].role not in ("weak", "open"):
            self.words[-2:] = Word(self.words[-2].meaning, "name", ("name",)), Word("my team", "single")
            self.chosen.append(self.words[-2])

    def _reject_origin(self) -> None:
        """In "from X to Y", "replace X with Y" and "X 换成 Y", X is what was left."""
        rivals = [word for word in self.chosen if _has_rival(word, self.chosen)]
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
            if word.meaning == "below" or (word.meaning == "exceed" and self.negative):
                bound = "min" if word.meaning == "below" and self.negative else "max"
                self.words[at], self.negative = Word(bound, "weak"), False
            elif word.meaning == "manual" and not self.negative:
                self.words[at], self.negative = _UNASKED, True
                return
            elif self.negative and word.meaning == "detailed" and self.chosen == [word]:
                self.words[at] = self.chosen[0] = word._replace(meaning="short")
                self.negative = False
