"""An assistant's words that the user confirmed: a diagnosis that proved right, or an option that was chosen."""

import re
from collections.abc import Sequence

from .cues import any_of
from .proposal import MAX_LENGTH, Proposal, Turn
from .prose import own_prose
from .rules import DOUBT, is_plain, kind_from, verdict_on
from .scanner import Reading, read
from .statements import join, tidy

_DIAGNOSIS = any_of("cause", "pitfall", "reason")
# A bug in the project's own code is gone once it is fixed. What lasts is how something else behaves.
_BEYOND_THE_CODE = any_of("tool", "setting", "pitfall")
_FOR_GOOD = any_of("henceforth", "decided", "memo", "convention", "absolute")
_UNSURE = DOUBT - any_of("one_off")
_LABEL = r"(?:option |方案)?([a-d1-4一二三四])"
_CHOSEN = re.compile(
    rf"(?i)(?:^|with |use |pick |[选用就按]|(?=option |方案)){_LABEL}"
    r"(?=$|[,.，。吧!]| (?:it is|please|then|for|from|and))"
)
_OPTION = rf"(?im)^[-* ]*+{_LABEL}(?:\*\*)?[.):：、）] ?(.+)"
_OFFER = (
    r"(?i)(?:(?:do you )?want me to|should (?:i|we)|shall (?:i|we)|would you like me to) (.+)\?"
    r"|(?:要不要|需要我|要我)(.+?)吗?[？?]"
)
_ORDINALS = "a1一", "b2二", "c3三", "d4四"
_ADVICE = r"(?i)(?:I(?:'d| would)? (?:recommend|suggest) |我?(?:建议|推荐))(.{8,})"
_NAMED = re.compile(r"(?i)(?:([\w.+#-]{2,30}) it is|那?就[用选]? ?([a-z][\w.+#-]{1,30}?) ?[吧了])(?:$|[,.!，。 ])")
_LONGEST_CHOICE = 12  # words
_LONGEST_OPTIONS = 6000


def confirmed(reply: list[Reading], before: Sequence[Turn]) -> Proposal | None:
    """What the opening sentences of the user's `reply` confirm in the assistant's last turn, if anything."""
    opening = reply[0]
    cues = opening.cues | reply[1].cues if len(reply) > 1 else opening.cues
    if "denial" in cues or not opening.cues.isdisjoint(_UNSURE):
        return None
    answer = before[-1].text
    if "solved" in cues:
        return _lesson(answer)
    if "one_off" in opening.cues or (len(opening.words) > _LONGEST_CHOICE and cues.isdisjoint(_FOR_GOOD)):
        return None
    text = tidy(opening.text)
    is_for_good = not cues.isdisjoint(_FOR_GOOD)
    if option := _chosen_option(text, answer[-_LONGEST_OPTIONS:]):
        return Proposal(option, "decision", False, *(("stated", 0.8) if is_for_good else ("hinted", 0.3)), True)
    if choice := _named_choice(text, before):
        return choice
    if is_for_good and "assent" in opening.cues:
        return _accepted(answer)
    return None


def _lesson(answer: str) -> Proposal | None:
    prose = own_prose(answer)
    readings = [read(sentence.text) for sentence in prose.sentences]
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
            # A long report of work done holds many a "because", and few are what the user confirmed.
            is_whole = remedy in chosen and "remedy" in readings[remedy].cues and not prose.is_document
            lasts = is_whole and not read(text).cues.isdisjoint(_BEYOND_THE_CODE)
            return Proposal(text, "lesson", False, *(("stated", 0.8) if lasts else ("hinted", 0.5)), True)
    return None


def _chosen_option(reply: str, answer: str) -> str | None:
    if not (choice := _CHOSEN.search(reply)):
        return None
    labels = next(labels for labels in _ORDINALS if choice[1].lower() in labels)
    options = list(re.finditer(_OPTION, answer))
    chosen = [option for option in options if option[1].lower() in labels]
    if len(options) < 2 or len(chosen) != 1:
        return None
    topic = answer[: options[0].start()].strip().rpartition("\n")[2]
    text = chosen[0][2].replace("**", "").strip()
    return f"{topic.rstrip(':：')} → {text}" if 0 < len(topic) <= 80 else text


def _named_choice(reply: str, before: Sequence[Turn]) -> Proposal | None:
    """Pair "TOML it is" with the question that it settles."""
    if not (named := _NAMED.match(reply)):
        return None
    choice = named[1] or named[2]
    for sentence in (sentence.text for turn in before[-2:] for sentence in own_prose(turn.text).sentences):
        if choice.lower() in sentence.lower() and (" or " in sentence or "还是" in sentence):
            strength = "stated" if "tool" in read(choice).cues else "hinted"
            return Proposal(f"{sentence} → {choice}", "decision", False, strength, 0.6, True)
    return None


def _accepted(answer: str) -> Proposal | None:
    """The advice, the offer or the rule that the answer ends with."""
    for sentence in reversed(own_prose(answer).sentences[-2:]):
        if advice := re.fullmatch(_ADVICE, sentence.text):
            return Proposal(advice[1], "decision", False, "stated", 0.7, True)
        if offer := re.fullmatch(_OFFER, sentence.text):
            return Proposal(offer[1] or offer[2], "preference", False, "hinted", 0.6, True)
        cues = read(sentence.text).cues
        if is_plain(cues) and (verdict_on(cues) or "oblige" in cues):
            return Proposal(sentence.text, kind_from(cues), False, "hinted", 0.6, True)
    return None
