"""Cuts a statement into clauses, and joins those that only complete each other."""

from collections.abc import Collection

from .lexicon import Word, lexicon
from .reader import Clause, has_rival, read_clause
from .slots import EDGE, VERBS

_CONDITIONS = frozenset({"if", "for", "before", "after"})
_TOPICAL = frozenset({"topic", "scope", "unknown", "value", "name", "number"})
_OPENS_CLAUSE = frozenset({"subject", "not", "omit", "quit", "verb", "it", "now"})


def split(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    changed = False
    for part in _parts(words):
        clause = read_clause(part)
        changed |= clause.changed
        if not (clause.words or clause.rejected):
            continue
        if clauses and (joined := _join(clauses[-1], clause, part[0].meaning)):
            clauses[-1] = joined
        else:
            clauses.append(clause)
    return [summed_up(clause, changed) for clause in clauses]


def summed_up(clause: Clause, changed: bool) -> Clause:
    """The clause with its topic and meanings filled in."""
    known = lexicon()
    families, implies, stand_ins = known.families, known.implies, known.stand_ins
    implied: list[Collection[str]] = [implies[word.meaning] for word in clause.words if word.meaning in implies]
    implied += [families[name].implied for word in clause.words for name in word.families if name in families]
    topic = [word.meaning for word in clause.words if word.role in _TOPICAL and word not in clause.chosen]
    topic = [meaning for meaning in topic if not any(meaning in each for each in implied)] if implied else topic
    meanings = [word.meaning for word in clause.words + clause.rejected]
    if clause.chosen:
        meanings += [each for meaning in meanings if meaning in stand_ins for each in stand_ins[meaning]]
    return Clause(*clause[:4], changed, *clause[5:-2], tuple(topic), tuple(meanings))


def _parts(words: list[Word]) -> list[list[Word]]:
    """Cut at punctuation and conjunctions, but keep a condition with the clause that it limits."""
    parts: list[list[Word]] = [[]]
    for word, following in zip(words, [*words[1:], EDGE], strict=False):
        role, part = word.role, parts[-1]
        if role == "stop" or role == "but" or (role == "and" and _opens_clause(following)):
            if (
                following.role == "if"
                or (following.meaning == "only" and not _denies(part))
                or (part and _is_condition(part))
            ):
                part.append(EDGE)
            elif part:
                parts.append([])
        elif role in ("because", "so") and part:
            parts.append([word])
        elif role != "filler" or word.meaning == "的":
            part.append(word)
    if len(parts) > 1 and parts[-1] and _is_condition(parts[-1]):
        parts[-2:] = [parts[-2] + parts[-1]]
    return [part for part in parts if part]


def _denies(part: list[Word]) -> bool:
    return any(word.role == "not" for word in part)


def _opens_clause(word: Word) -> bool:
    return word.role in _OPENS_CLAUSE or word.meaning in ("use", "always", "keep")


def _is_condition(part: list[Word]) -> bool:
    opens = part[0].role in _CONDITIONS or (part[0].role == "in" and not any(w.role in VERBS for w in part))
    return (opens and EDGE not in part) or part[-1].role in ("then", "inside", "beforehand", "afterwards")


def _join(first: Clause, second: Clause, opening: str) -> Clause | None:
    """One clause for two, where one of them only completes the other: "use pnpm, not npm"."""
    if first.aside or second.aside:
        return None
    if first.negative != second.negative:
        yes, no = (second, first) if first.negative else (first, second)
        contrasts = len(no.words) < (4 if opening in ("not", "不是") else 2 * bool(yes.chosen))
        if no is second and contrasts and not (no.chosen and yes.chosen):
            return yes._replace(rejected=yes.rejected + no.words)
        if yes.chosen and no.chosen and (_is_bare(yes) or _is_bare(no) or _subject(yes) == _subject(no)):
            topic = tuple(word for word in no.words if word not in no.chosen and word not in yes.words)
            return yes._replace(words=yes.words + topic, rejected=yes.rejected + no.chosen)
    elif (second.chosen and _is_bare(second)) or _restates(second, first) or (not first.chosen and _is_bare(first)):
        if second.changed and (former := tuple(word for word in first.chosen if has_rival(word, second.chosen))):
            topic = tuple(word for word in first.words if word not in former)
            return second._replace(words=topic + second.words, rejected=former)
        return first._replace(
            words=first.words + second.words,
            chosen=first.chosen + second.chosen,
            rejected=first.rejected + second.rejected,
            limits=first.limits + second.limits,
        )
    return None


def _restates(second: Clause, first: Clause) -> bool:
    """Does it only spell out the first: "rebase, and keep the individual commits"?"""
    families = lexicon().families
    said = {word.meaning for word in first.words} | {"unasked"}
    said = said.union(*(families[name].implied for word in first.chosen for name in word.families if name in families))
    return all(word.role == "weak" or word.meaning in said for word in second.words)


def _is_bare(clause: Clause) -> bool:
    return not _subject(clause)


def _subject(clause: Clause) -> set[Word]:
    return {word for word in clause.words if word.role != "weak" and word not in clause.chosen}
