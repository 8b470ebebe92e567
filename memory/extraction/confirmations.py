"""An assistant's words that the user confirmed: a diagnosis that proved right, or an option that was chosen."""

import re

from .cues import Cues, any_of
from .proposal import MAX_LENGTH, Proposal
from .prose import own_prose
from .rules import DOUBT
from .scanner import Reading, read
from .statements import join, tidy

_DIAGNOSIS = any_of("cause", "pitfall", "reason")
_FOR_GOOD = any_of("henceforth", "decided", "memo", "convention", "absolute")
_LABEL = r"(?:option |方案)?([a-d1-4一二三四])"
_CHOSEN = rf"(?i)(?:^|with |use |pick |[选用就按]|(?=option |方案)){_LABEL}(?=$|[,.，。吧!]| (?:it is|please|then|for|from|and))"
_OPTION = rf"(?im)^[-* ]*+{_LABEL}(?:\*\*)?[.):：、）] ?(.+)"
_OFFER = r"(?i)(?:(?:do you )?want me to|should (?:i|we)|shall (?:i|we)|would you like me to) (.+)\?|(?:要不要|需要我|要我)(.+?)吗?[？?]"
_ORDINALS = "a1一", "b2二", "c3三", "d4四"
_LONGEST_ANSWER = 6000


def confirmed(reply: list[Reading], answer: str) -> Proposal | None:
    """What the opening sentences of the user's `reply` confirm in the assistant's `answer`, if anything."""
    opening = reply[0]
    cues: Cues = frozenset[str]().union(*(reading.cues for reading in reply[:2]))
    if "denial" in cues or not opening.cues.isdisjoint(DOUBT - {"one_off"}):
        return None
    answer = answer[-_LONGEST_ANSWER:] if "```" not in answer else answer
    if "solved" in cues:
        return _lesson(answer)
    if "one_off" in opening.cues:
        return None
    is_for_good = not cues.isdisjoint(_FOR_GOOD)
    if option := _chosen_option(opening.text, answer):
        return Proposal(option, "decision", False, *(("stated", 0.8) if is_for_good else ("hinted", 0.3)), True)
    if is_for_good and "assent" in opening.cues and (offer := _offer(answer)):
        return Proposal(offer, "preference", False, "hinted", 0.6, True)
    return None


def _lesson(answer: str) -> Proposal | None:
    readings = [read(sentence.text) for sentence in own_prose(answer).sentences]
    readings = [reading for reading in readings if reading.cues.isdisjoint(("question", "request"))]
    cause = next((n for n, reading in enumerate(readings) if not reading.cues.isdisjoint(_DIAGNOSIS)), None)
    if cause is None or "slip" in readings[cause].cues:
        return None
    remedy = next((n for n in range(cause + 1, len(readings)) if "remedy" in readings[n].cues), cause)
    # The sentence before the cause often names the symptom. It is the first to go when room is short.
    for chosen in (range(max(cause - 1, 0), remedy + 1), range(cause, remedy + 1), sorted({cause, remedy}), [cause]):
        text = ""
        for index in chosen:
            text = join(text, readings[index].text).strip()
        if len(text) <= MAX_LENGTH:
            is_whole = remedy in chosen and "remedy" in readings[remedy].cues
            return Proposal(text, "lesson", False, *(("stated", 0.8) if is_whole else ("hinted", 0.5)), True)
    return None


def _chosen_option(reply: str, answer: str) -> str | None:
    if not (choice := re.search(_CHOSEN, tidy(reply))):
        return None
    labels = next(labels for labels in _ORDINALS if choice[1].lower() in labels)
    options = list(re.finditer(_OPTION, answer))
    chosen = [option for option in options if option[1].lower() in labels]
    if len(options) < 2 or len(chosen) != 1:
        return None
    topic = answer[: options[0].start()].strip().rpartition("\n")[2]
    text = chosen[0][2].replace("**", "").strip()
    return f"{topic.rstrip(':：')} → {text}" if 0 < len(topic) <= 80 else text


def _offer(answer: str) -> str | None:
    sentences = own_prose(answer).sentences
    offer = re.fullmatch(_OFFER, sentences[-1].text) if sentences else None
    return offer and (offer[1] or offer[2])
