"""How two clauses stand to each other."""

from collections.abc import Iterator
from typing import Literal

from .difference import NOTHING, QUANTITY, Difference
from .lexicon import Family, Word, lexicon
from .reader import Clause, has_rival
from .slots import VALUES

Clash = Literal["conflict", "doubt"]

_CLOCK = Family("topic", NOTHING, frozenset({"every:86400", "every:604800", "morning", "afternoon", "evening"}))
_NAME = Family("topic", NOTHING, frozenset({"directory", "prefix", "address", "channel", "command"}))
_UNLISTED = {"clock": _CLOCK, "path": _NAME}
_ACTS = frozenset({"keep", "run", "write", "create", "send", "show", "start"})
_MAKING = frozenset({"keep", "write", "create", "show"})
_PLACING = frozenset({"keep", "send", "host", "listen", "directory", "address"})
# Verbs that one statement may have and the other lack. Any other, such as "muted", may be the point.
_BLAND = frozenset(
    {"access", "dump", "define", "specify", "draw", "render", "load", "fetch", "collect", "organize", "represent"}
    | {"serialize", "provision", "orchestrate", "coordinate", "calculate", "measure", "control", "capture", "drive"}
    | {"used", "finish", "pass", "describe", "list", "mention", "distribute", "register", "assign", "cover", "match"}
)
_ASPECTS = frozenset({"time", "version", "value", "place", "period", "first", "start", "end", "up", "down"})
_BOUNDS = frozenset({"max", "min", "exceed"})
# Concerns that take many tools at once.
_WIDE = frozenset(
    {"test", "unit_test", "integration_test", "e2e", "build", "ci", "deploy", "lint", "documentation", "database"}
    | {"ui", "web", "api", "styling", "auth", "log", "monitor", "security", "debugging", "analysis", "data", "cloud"}
)
_LEADERS = frozenset({"lead", "manager", "director", "cto", "vp", "architect"})
_SCHEDULE = frozenset({"weekday", "clock", "daytime", "period", "month"})


def _covers(a: Clause, b: Clause) -> bool:
    """Does `a` mention all that `b` is about? This settles most pairs, and quickly."""
    return all(map(a.meanings.__contains__, b.topic))


def agree(a: Clause, b: Clause) -> bool:
    """Do they say the same, so that either could go without loss?"""
    if a.negative != b.negative or not (_covers(a, b) and _covers(b, a)) or _rejects(a, b) or _rejects(b, a):
        return False
    if not (_adds_no_rejection(a, b) and _adds_no_rejection(b, a)):
        return False
    difference = Difference(a, b)
    values = [word for word in difference.shared if word.role in VALUES]
    if difference.contrary(_BOUNDS) or difference.contrary(_ASPECTS):
        return False
    if difference.contrary(_ACTS) and not values:
        acts = {word.meaning for own in difference.own for word in own} & _ACTS
        if len(difference.subject()) < 2 or not acts <= _MAKING:
            return False
    extra = {word.meaning for own in difference.own for word in own if word.role != "weak"}
    if values and len(difference.shared) > 1:
        extra -= difference.framing()
    if len(extra) == 1 and len(difference.subject()) > 1:
        extra -= _BLAND
    if all(word.role != "name" and word.families[0] in ("size", "length", "tone", "shade") for word in values):
        extra.discard("like")
    if not extra:
        return bool(difference.subject())
    families = (_family(name) for word in values for name in word.families)
    return any(extra <= _unsaid(family) and difference.applies(family) for family in families)


def _unsaid(family: Family) -> set[str]:
    """The implied words that tell nothing more. Staging is implied by no value, but "frontend" can be."""
    known = lexicon().spellings
    facts = {word for word in family.implied if word in known and known[word].role in ("value", "scope")}
    return set(family.attributes) | (family.implied - facts if family is not _CLOCK else family.implied)


def _adds_no_rejection(a: Clause, b: Clause) -> bool:
    """ "pnpm, not npm" says no more than "pnpm"."""
    if not a.rejected:
        return True
    families = {name for word in a.chosen if word.role != "name" for name in word.families}
    others = {word.meaning for word in b.rejected}
    return all(w.role == "weak" or w.meaning in others or not families.isdisjoint(w.families) for w in a.rejected)


def clash(a: Clause, b: Clause) -> Clash | None:
    if (a.negative and b.negative) or not (_covers(a, b) or _covers(b, a)):
        return None
    if not (a.negative or b.negative or a.rejected or b.rejected or _may_be_rivals(a, b)):
        return None
    difference = Difference(a, b)
    verdicts = set(_opposed(difference) if a.negative != b.negative else _rivals(difference))
    return "conflict" if "conflict" in verdicts else "doubt" if "doubt" in verdicts else None


def _may_be_rivals(a: Clause, b: Clause) -> bool:
    return any("name" in (one.role, other.role) or has_rival(one, (other,)) for one in a.chosen for other in b.chosen)


def _opposed(difference: Difference) -> Iterator[Clash | None]:
    """One clause forbids what the other asks for."""
    no = next(clause for clause in difference.clauses if clause.negative)
    if not difference.subject() or difference.contrary(_ACTS) or difference.contrary(_BOUNDS):
        return
    narrowing = [word for word in no.words if word in no.chosen or word.meaning in ("new", "exceed", "below")]
    if any(word in own for word in narrowing for own in difference.own):
        return
    values = [word for word in no.words if word in difference.shared]
    for family in [QUANTITY, *(_family(name) for word in values for name in word.families)]:
        extra = [
            [
                w
                for w in own
                if w.role != "weak" and w.meaning not in ("may", "like") and w.meaning not in family.implied
            ]
            for own in difference.own
        ]
        of_no, of_yes = extra if no is difference.clauses[0] else extra[::-1]
        if any(word.meaning == "maybe" for word in of_no + of_yes):
            continue
        if not (of_no or of_yes):
            yield "conflict"
        elif not of_no and no.changed and no.chosen:
            # "We dropped Redis" ends every use of it.
            yield "conflict" if len(of_yes) < 3 and not any(word.role in VALUES for word in of_yes) else "doubt"
        elif not (of_no and of_yes) and len(of_no + of_yes) < len(difference.subject()):
            yield "doubt"


def _rivals(difference: Difference) -> Iterator[Clash | None]:
    """The clauses give one subject different values."""
    a, b = difference.clauses
    mine, theirs = ([w for w in own if w in c.chosen] for c, own in zip((a, b), difference.own, strict=True))
    if named := _rejects(a, b) | _rejects(b, a):
        # One names the other's choice as wrong, so the two need not be known as rivals.
        values = named | {word.meaning for word in mine + theirs if word.role != "number" or named & _numbers(a, b)}
        families = {name for word in a.words + b.words if word.meaning in values for name in word.families}
        for family in [QUANTITY, *map(_family, families)]:
            verdict = _verdict(difference, values, family, named=True)
            yield verdict and "doubt" if difference.shared.intersection(a.chosen, b.chosen) else verdict
    if not (mine and theirs) or any(word.role == "open" for word in a.words + b.words):
        return
    common = {name for word in mine for name in word.families} & {name for word in theirs for name in word.families}
    for name in common - {"name", "path"}:
        family = _family(name)
        if name == "count":
            # A version is about whatever its owner is about.
            owners = (_family(each) for word in difference.shared if word.role == "value" for each in word.families)
            family = family._replace(implied=NOTHING.union(*(owner.implied for owner in owners)))
        if difference.applies(family) and not (difference.contrary(_BOUNDS) or difference.contrary(_ASPECTS)):
            names = _SCHEDULE & common if name in _SCHEDULE else {name}
            values = {word.meaning for word in mine + theirs if not names.isdisjoint(word.families)}
            verdict = _verdict(difference, values, family, strict=name in _SCHEDULE or name not in lexicon().families)
            if verdict:
                is_listed = name in lexicon().families
                has_room = difference.leaves_room(family) if is_listed else difference.are_cases(values)
                yield "doubt" if has_room or _is_list(a, b, name) or _is_finer(values) else verdict
    if any(word.role == "name" for word in mine + theirs):
        yield _unlisted_rivals(difference, mine, theirs)


def _is_finer(values: set[str]) -> bool:
    """Version 3.12.1 does not contradict 3.12, nor Ubuntu Linux."""
    wider = {value.rpartition(".")[0] for value in values if value.count(".") > 1}
    return not values.isdisjoint(wider.union(*(lexicon().implies.get(value, ()) for value in values)))


def _is_list(a: Clause, b: Clause, family: str) -> bool:
    """Has a clause several values, of which the other may replace only one?"""
    mine, theirs = ({word.meaning for word in clause.chosen if family in word.families} for clause in (a, b))
    return len(mine) != len(theirs) or (family != "count" and not mine.isdisjoint(theirs))


def _unlisted_rivals(difference: Difference, mine: list[Word], theirs: list[Word]) -> Clash | None:
    """Names that we do not know clash only where the wording leaves room for one."""
    a, b = difference.clauses
    values = [word for word in mine + theirs if word.role != "number"]
    subject = difference.subject()
    if not all(0 < len(set(values) & set(own)) < 4 for own in (mine, theirs)):
        return None
    if difference.contrary(_NAME.implied) or not subject.isdisjoint(a.chosen + b.chosen):
        # With a value in common, the names are what the clauses are about.
        return None
    if any(":" in word.meaning for word in values) and any(word.meaning.isalpha() for word in values):
        # A thing can have both a folder and an address.
        return "doubt" if _verdict(difference, {word.meaning for word in values}, _NAME) else None
    family = _single_attribute(difference, values)
    # Nothing is known of a name, so "kept in X" and "written by Y" may be two facts.
    verdict = _verdict(difference, {word.meaning for word in values}, family or _NAME, strict=not difference.changed)
    if verdict and family is not _NAME and _may_be_companions(difference, family):
        return "doubt"
    if family:
        return verdict
    if not subject or (any(word.role == "value" for word in values) and not difference.changed):
        return None
    # "The frontend now uses Zod" need not end its use of anything else.
    is_specific = (
        a.purpose or b.purpose or any(word.role in ("topic", "broad", "unknown", "action") for word in subject)
    )
    alike = len({word.families == ("path",) for word in values}) == 1
    if alike and ((difference.changed and is_specific) or (a.purpose and b.purpose)):
        return verdict
    return "doubt" if verdict == "conflict" else None


def _may_be_companions(difference: Difference, family: Family | None) -> bool:
    """Could an unlisted name be used next to the other value, as Faker is next to pytest?"""
    a, b = difference.clauses
    if difference.changed:
        return False
    links = {clause.link for clause in (a, b) if any(word.role == "name" for word in clause.chosen)}
    is_wide = all(word.meaning in _WIDE or word.role == "value" for word in difference.subject())
    return ("use" in links and is_wide) or ("loose" in links and (not family or (is_wide and a.link == b.link)))


def _single_attribute(difference: Difference, values: list[Word]) -> Family | None:
    """The attribute with room for one value that both clauses name, if they do: an owner, an editor, a home."""
    subject = difference.subject()
    shared = {word.meaning for word in difference.shared}
    listed = [_family(name) for word in values if word.role == "value" for name in word.families]
    if fitting := [family for family in listed if not family.attributes.isdisjoint(shared)]:
        return Family("topic", NOTHING, NOTHING.union(*(family.implied for family in fitting)))
    if all(word.families == ("path",) for word in values):
        if subject and any(not _PLACING.isdisjoint(meanings) for meanings in difference.meanings):
            return _NAME
    elif ("keep" in shared and not subject) or (_family("place") in listed and difference.changed):
        # One may be the other's spelling, as Wuxi is of 无锡.
        unlisted = {word.meaning.isascii() for word in values if word.meaning not in lexicon().spellings}
        return _family("place") if len(unlisted) < 2 else None
    return _NAME if any(word.role == "single" or word.meaning in _LEADERS for word in subject) else None


def _verdict(
    difference: Difference, values: set[str], family: Family, *, named: bool = False, strict: bool = False
) -> Clash | None:
    """Given that `values` clash, are the clauses about the same thing? If `strict`, any two verbs differ."""
    unsaid = values | family.implied
    extra = [[word for word in own if word.meaning not in unsaid] for own in difference.own]
    for clause, words in zip(difference.clauses, extra, strict=True):
        words[:] = [word for word in words if not _measures(word, clause, values)]
    firm = [[word for word in words if word.role not in ("weak", "action")] for words in extra]
    if all(firm):
        return None
    verbs = [{w.meaning for w in words if w.role == "action" or w.meaning in _ACTS} for words in extra]
    if all(verbs) and not named and (strict or not (verbs[0] | verbs[1]) <= _ACTS):
        if not difference.changed:
            return None
        if strict or any(firm) or all(each - _ACTS for each in verbs):
            return "doubt"
    if not any(firm):
        # What is stored in one form may be shown in another.
        return "doubt" if verbs in ([{"keep"}, {"show"}], [{"show"}, {"keep"}]) else "conflict"
    side = 0 if firm[0] else 1
    narrower, wider = difference.clauses[side], difference.clauses[1 - side]
    if any(word.role in VALUES or word.role == "scope" for word in firm[side]):
        return "doubt" if (difference.changed or named) and len(firm[side]) < 3 else None
    # Whoever announces a change tends to leave out part of the subject.
    subject = difference.subject(family)
    is_brief = wider.changed and not narrower.changed and len(firm[side]) <= len(subject) + 2 * named
    if is_brief and (named or not any(_narrows(word, narrower, subject) for word in firm[side])):
        return "conflict"
    return "doubt" if subject or (named and len(firm[side]) < 3) else None


def _narrows(word: Word, clause: Clause, subject: set[Word]) -> bool:
    """Is this the "webhook" of "webhook timeout"?"""
    at = clause.words.index(word)
    return word.meaning != "api" and not subject.isdisjoint(clause.words[at + 1 : at + 2])


def _measures(word: Word, clause: Clause, values: set[str]) -> bool:
    """Is this the number in "Postgres 16" or "4 spaces", which goes with its value?"""
    at = clause.words.index(word)
    neighbours = clause.words[max(0, at - 1) : at + 2]
    is_count = word.families == ("count",) and word in clause.chosen
    return is_count and any(w.role != "number" and w.meaning in values for w in neighbours)


def _rejects(a: Clause, b: Clause) -> set[str]:
    """What `a` rejects and `b` asks for."""
    if not a.rejected:
        return set()
    asked = {word.meaning for word in b.words if word.role not in VALUES or word in b.chosen}
    kept = {word.meaning for word in a.words}
    rejected = {word.meaning for word in a.rejected if word.role != "weak"} - kept
    is_list = all(word.role in VALUES for word in a.rejected if word.meaning in rejected)
    return rejected & asked if is_list or rejected <= asked else set()


def _numbers(a: Clause, b: Clause) -> set[str]:
    return {word.meaning for word in a.rejected + b.rejected if word.role == "number"}


def _family(name: str) -> Family:
    return lexicon().families.get(name) or _UNLISTED.get(name, QUANTITY)
