"""What two clauses have in common, and what is left over on each side."""

from .lexicon import Family, Word, lexicon
from .reader import Clause
from .slots import VALUES

NOTHING: frozenset[str] = frozenset()
QUANTITY = Family("topic", NOTHING, NOTHING)
# Say what kind of thing a name or a number is.
_LABELS = frozenset({"directory", "address", "channel", "command", "region", "port", "name", "branch", "bucket"})
# What holds of one value often holds of its rivals too: "fails on Windows", "new to React".
_OCCASIONS = frozenset(
    {"fail", "slow", "flaky", "problem", "beginner", "some", "maybe", "office", "vacation"}
    | {"benchmark", "read", "connection", "install", "dependency"}
)
_STATUS_CODES = frozenset({"401", "403", "404", "409", "422", "429", "502", "503", "504"})
_KEEPING = frozenset({"keep", "send"})


class Difference:
    """The words that two clauses share, and those that each has alone."""

    def __init__(self, a: Clause, b: Clause) -> None:
        self.clauses = a, b
        self.meanings = mine, theirs = {word.meaning for word in a.words}, {word.meaning for word in b.words}
        common = mine & theirs
        # Only a value makes loose wording safe: "don't run it" is not "don't deploy it".
        if a.chosen and b.chosen:
            common |= _stand_ins(mine - theirs, theirs - mine)
        self.shared = {word for word in a.words + b.words if word.meaning in common}
        implies = lexicon().implies
        said = common.union(*[implies[meaning] for meaning in common if meaning in implies])
        self.own = tuple([word for word in clause.words if word.meaning not in said] for clause in (a, b))
        self.changed = a.changed or b.changed
        # "The app" goes without saying, unless the other clause is about something else.
        if not all(any(word.role not in ("weak", "action", "open", *VALUES) for word in own) for own in self.own):
            self.own = tuple([word for word in own if word.role != "general"] for own in self.own)

    def subject(self, family: Family = QUANTITY) -> set[Word]:
        return {w for w in self.shared if w.role not in ("weak", "open") and w.meaning not in family.implied}

    def framing(self) -> set[str]:
        """A broad word that one clause has and the other does without: "in ISO format", "the #ops channel"."""
        nouns = [
            (word, clause)
            for clause, own in zip(self.clauses, self.own, strict=True)
            for word in own
            if word.role not in ("weak", "action") or word.meaning == "file"
        ]
        if len({word for word, _ in nouns}) != 1:
            return set()
        word, clause = nouns[0]
        is_label = word.meaning in _LABELS and any(each.role in ("name", "number") for each in self.shared)
        return {word.meaning} if (is_label or word.role == "broad") and word not in clause.limits else set()

    def contrary(self, meanings: frozenset[str]) -> bool:
        """Has each clause its own one of these?"""
        return all(any(word.meaning in meanings for word in own) for own in self.own)

    def leaves_room(self, family: Family) -> bool:
        """Could both of this family's values hold, as in "needs Redis" and "needs Postgres"?"""
        named = sum(not family.attributes.isdisjoint(meanings) for meanings in self.meanings)
        if self.changed or named == 2:
            return False
        links = {clause.link for clause in self.clauses}
        if links == {"loose"} or any(word.meaning in _OCCASIONS for word in self.subject(family)):
            return True
        is_placed = all(not _KEEPING.isdisjoint(meanings) for meanings in self.meanings)
        return family.when == "several" and not (named or is_placed) and links != {""}

    def are_cases(self, numbers: set[str]) -> bool:
        """Do these numbers name cases rather than measure something, as in "retry on 502"?"""
        return not (self.changed or _STATUS_CODES.isdisjoint(numbers)) and len(self.subject()) < 2

    def applies(self, family: Family) -> bool:
        """Are both clauses about the attribute that this family's values fill?"""
        named = sum(not family.attributes.isdisjoint(meanings) for meanings in self.meanings)
        if family.when == "named":
            return named == 2
        # A shared verb is no subject: one can teach both Go and Rust.
        has_subject = any(word.role != "action" for word in self.subject(family))
        return family.when not in ("topic", "several") or named + self.changed > 1 or has_subject


def _stand_ins(mine: set[str], theirs: set[str]) -> set[str]:
    """The meanings that take each other's place, as in "runs on Heroku" and "deployed on Heroku"."""
    known = lexicon().stand_ins
    return {each for one in mine for other in known.get(one, ()) if other in theirs for each in (one, other)}
