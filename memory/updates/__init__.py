"""Judges whether two statements say the same thing, contradict each other, or can both stand. See docs/updates.md."""

import unicodedata
from typing import Literal, NamedTuple

from .clauses import split, summed_up
from .compare import agree, clash
from .lexicon import lexicon
from .nuance import forbids_only_part, is_reversed
from .reader import Clause
from .slots import VALUES
from .words import read

Relation = Literal["same", "conflict", "doubt"]

# Anything longer is a note with many facts, which no one statement repeats or replaces.
MAX_WORDS = 120


class Claim(NamedTuple):
    """An analysed statement. Two claims can only be related if they share a key."""

    keys: tuple[str, ...]
    wording: str
    clauses: tuple[Clause, ...]


def canonical(text: str) -> str:
    """Equal forms are the same wording."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!。")


def analyse(text: str) -> Claim:
    wording = canonical(text)
    words = read(unicodedata.normalize("NFKC", text))
    clauses = tuple(split(words)) if len(words) <= MAX_WORDS else ()
    keys = {key for clause in clauses if not clause.aside for key in _keys(clause)}
    return Claim(tuple(sorted(keys)) or (wording,), wording, clauses)


def relate(a: Claim, b: Claim) -> Relation | None:
    """Symmetric: "conflict" means that whichever was said later replaces the other."""
    if a.wording == b.wording:
        return "same"
    if set(a.keys).isdisjoint(b.keys):
        return None
    if b.wording < a.wording:
        a, b = b, a
    mine, theirs = _rules(a), _rules(b)
    clashes = [(one, other, verdict) for one in mine for other in theirs if (verdict := clash(one, other))]
    # Both may hold a pair that clashes within itself: "tabs for now, spaces later".
    clashes = [each for each in clashes if not (_is_among(each[0], theirs) or _is_among(each[1], mine))]
    if not clashes:
        return "same" if _say_the_same(a, b) and not is_reversed(a.wording, b.wording) else None
    settled = [clause for one, other, verdict in clashes if verdict == "conflict" for clause in (one, other)]
    return "conflict" if settled and _can_go(a, b, settled) and _can_go(b, a, settled) else "doubt"


def _keys(clause: Clause) -> list[str]:
    families = lexicon().families
    keys = [word.meaning for word in clause.words + clause.rejected if word.role not in ("weak", "open")]
    if not clause.topic and "keep" in clause.meanings and any(word.role == "name" for word in clause.chosen):
        keys.append("place")
    # Values of a family clash with no word in common, or next to one that is too weak to be a key.
    return keys + [name for word in clause.chosen for name in word.families if name in families]


def _rules(claim: Claim) -> list[Clause]:
    return [clause for clause in claim.clauses if not clause.aside]


def _is_among(clause: Clause, others: list[Clause]) -> bool:
    return any(agree(clause, other) for other in others)


def _can_go(claim: Claim, other: Claim, settled: list[Clause]) -> bool:
    """Would replacing this statement keep every fact that the other does not contradict?"""
    clauses, others = _rules(claim), _rules(other)
    is_ban = any(clause.negative and clause in settled for clause in clauses)
    if is_ban and forbids_only_part(claim.wording, other.wording):
        return False
    rest = [clause for clause in clauses if clause not in settled and not _is_among(clause, others)]
    return all(_is_remark(clause) for clause in rest)


def _is_remark(clause: Clause) -> bool:
    """Words around an announcement, such as "I have graduated", rather than a second rule."""
    return clause.changed and (clause.negative or not any(word.role in VALUES for word in clause.chosen))


def _say_the_same(a: Claim, b: Claim) -> bool:
    mine, theirs = ([clause for clause in claim.clauses if not _is_slight(clause)] for claim in (a, b))
    if not (mine and theirs):
        return False
    if all(_is_among(one, theirs) for one in mine) and all(_is_among(other, mine) for other in theirs):
        return True
    if (len(mine) == 1) == (len(theirs) == 1):
        return False
    # A sentence may be cut in two, or restate itself: "Be brief. Keep answers short."
    one, other = _whole(mine), _whole(theirs)
    return one is not None and other is not None and agree(one, other)


def _is_slight(clause: Clause) -> bool:
    """A passing reason, such as "it's faster"."""
    return clause.aside and len(clause.words) < 4 and not any(w.role in ("number", "name") for w in clause.words)


def _whole(clauses: list[Clause]) -> Clause | None:
    if len({clause.negative for clause in clauses}) > 1:
        return None
    whole = clauses[0]._replace(
        words=tuple(word for clause in clauses for word in clause.words),
        chosen=tuple(word for clause in clauses for word in clause.chosen),
        rejected=tuple(word for clause in clauses for word in clause.rejected),
        limits=tuple(word for clause in clauses for word in clause.words),
    )
    return summed_up(whole, whole.changed)
