"""From one turn to its proposals: rules and model judge each statement, and their agreement sets its strength."""

import re
from collections.abc import Sequence

from ..model import Strength
from ..privacy import refusal
from .confirmations import confirmed
from .cues import any_of
from .model import Model, shipped
from .proposal import MAX_LENGTH, Kind, Proposal, Turn
from .prose import own_prose
from .rules import Grade, is_about_the_person, kind_from, verdict_on
from .scanner import Reading, read
from .statements import statements, tidy

MAX_PROPOSALS = 8
_NAMED_PROJECT = (
    r"(?i)\b(?:in|for|on|inside|within) (?:the|that|my|our) (?:(?!(?:of|an?|in|every|any) )\S{1,40} ){0,3}"
    r"(?:project|repo|repository|codebase|monorepo|service|app|package)\b"
    r"|(?:在|对于?|针对)(?!.{0,6}(?:所有|任何|每|哪|什么|其他|别的))[^，。,]{1,24}?(?:项目|仓库)(?!经理)"
)

# The least score for each strength, chosen by cross-validation (see `training/`).
STATED: dict[Grade, float] = {"firm": 0.4, "fair": 0.75, "weak": 0.95}
LIKELY = 0.6
HINTED = 0.37

_NEVER_KEPT = any_of("question", "musing")
_TURN_IN_DOUBT = any_of("musing", "persona", "copy")
_ERRAND = any_of("task", "request", "particular", "trouble", "product")
_POINTERS = frozenset(["it", "its", "that", "thats", "they", "those", "它"])
_AUXILIARIES = frozenset(["should", "must", "will", "would", "can", "was", "needs", "has", "are"])
_OPENS_ON_POINTER = re.compile(
    r"(?:(?:from now on|going forward|always|never|dont|ever|please|ok|yes|and|,) )++"
    r"(?:do|use|follow) (?:that|this|it) "
)
_FEWEST_WORDS = 3
_MARKER_WORDS = 6


def extract(text: str, before: Sequence[Turn]) -> list[Proposal]:
    """Propose what is worth keeping from the owner's redacted turn, given the turns `before` it, oldest first."""
    return extract_with(shipped(), text, before)


def guess_kind(text: str) -> Kind:
    """The kind of a statement that was given without one; "fact" when nothing else fits."""
    return kind_from(read(text).cues)


def extract_with(model: Model, text: str, before: Sequence[Turn]) -> list[Proposal]:
    prose = own_prose(text)
    readings = statements(prose.sentences)
    if not readings:
        return []
    is_doubtful = prose.is_document or not all(_TURN_IN_DOUBT.isdisjoint(r.cues) for r in readings)
    proposals: list[Proposal] = []
    for reading in readings:
        if "one_off" in reading.cues and _sets_the_rest_aside(reading):
            break
        if _can_stand_alone(reading):
            score = model.score(reading, len(readings))
            if (strength := _strength(reading, score, is_doubtful)) and not reading.is_hollow:
                kind, is_global = _kind_and_scope(reading)
                proposals.append(Proposal(tidy(reading.text), kind, is_global, strength, round(score, 3)))
    proposal = confirmed(readings, before) if before and before[-1].role == "assistant" else None
    if proposal and not read(proposal.text).is_hollow:
        # The confirmation itself ("B, from now on") means nothing without what it confirms.
        proposals = [*(p for p in proposals if p.text != tidy(readings[0].text) or p.kind != proposal.kind), proposal]
    if not proposals:
        return []
    allowed = {p.text: p for p in proposals if 0 < len(p.text) <= MAX_LENGTH and not refusal(p.text)}
    best = sorted(allowed.values(), key=lambda p: (p.strength != "stated", -p.score))[:MAX_PROPOSALS]
    return [proposal for proposal in allowed.values() if proposal in best]


def _kind_and_scope(reading: Reading) -> tuple[Kind, bool]:
    """A habit or a taste is the person's, unless they tie it to one project by name."""
    kind, is_global = kind_from(reading.cues), is_about_the_person(reading.cues)
    if is_global and re.search(_NAMED_PROJECT, reading.text):
        return "preference" if "habit" in reading.cues else kind, False
    return kind, is_global


def _sets_the_rest_aside(reading: Reading) -> bool:
    """Whether it is a bare "Just for today." or "For this run:", which governs what follows."""
    if not reading.cues.isdisjoint(_ERRAND):
        return False
    return len(reading.words) <= _MARKER_WORDS or reading.text.endswith((":", "："))


def _can_stand_alone(reading: Reading) -> bool:
    is_whole = len(reading.words) >= _FEWEST_WORDS and not reading.text.endswith((":", "："))
    return is_whole and len(reading.text) <= MAX_LENGTH and reading.cues.isdisjoint(_NEVER_KEPT)


def _strength(reading: Reading, score: float, is_doubtful: bool) -> Strength | None:
    verdict = verdict_on(reading.cues)
    if not verdict or is_doubtful or _dangles(reading):
        return "hinted" if score >= HINTED else None
    if score >= STATED[verdict.grade]:
        return "stated"
    if score >= LIKELY:
        return "likely"
    return "hinted" if score >= HINTED or verdict.grade != "weak" else None


def _dangles(reading: Reading) -> bool:
    """Whether it points at something that it does not name: "never do that again"."""
    first, second = reading.words[:2]
    if first in _POINTERS or (first in ("this", "these") and second in _AUXILIARIES):
        return True
    if "assent" in reading.cues and "backward" in reading.cues and len(reading.words) <= _MARKER_WORDS:
        return True
    if _OPENS_ON_POINTER.match(" ".join(reading.words)) and ":" not in reading.words:
        return True
    return "pronoun" in reading.cues and len(reading.words) <= 12 and reading.cues.isdisjoint(("tool", "conduct"))
