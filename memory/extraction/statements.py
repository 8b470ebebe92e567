"""Shapes sentences into statements that stand alone: joins what belongs together and trims today's business."""

import re

from . import chinese
from .cues import Cue, any_of
from .proposal import MAX_LENGTH
from .prose import Sentence
from .rules import DIRECTIVE
from .scanner import QUOTATION, Reading, read

_DURATION = any_of("henceforth", "memo", "convention", "personal", "here", "decided", "lesson")
_LASTING = _DURATION | any_of(
    *("absolute", "recurring", "cease", "manner", "practice", "ours", "taste", "habit", "self", "self_is"),
    *("arrangement", "constraint", "definition", "purpose", "schedule", "cause", "unwanted"),
)
_PASSING = any_of("task", "aside", "question", "request")
_AT_HAND = any_of("particular", "trouble")
# A clause with one of these changes the meaning of its neighbours, so it is never trimmed.
_QUALIFYING = any_of("hedge", "reported", "past", "pasting", "musing", "prohibit", "oblige")
_CONTINUING = _DURATION | any_of("one_off", "absolute", "reason", "recurring")
_CONDITION = re.compile(r"(?i)\b(?:if|unless|except|when|until|only|but)\b|如果|除非|除了|的话|但")
_CLAUSE_END = rf"{QUOTATION}|\([^()]*\)|([,;] |[，；]| - | (?=so |and you |and then ))"
_OPENING = re.compile(
    r"""(?ix)(?:
        (?:ok(?:ay)?|oh|also|and|so|btw|fyi|yes|yeah|yep|well|hey|anyway|alright|but|however|actually|nope|nah|hmm+|u[mh]
            )(?:[,:][ ]?|[ ](?!far|on))
        | (?:no|exactly|right|good|great|thanks)[,.!]++[ ]
        | (?:please[ ]|pls[ ]|just[ ])?+
          (?:remember|(?:keep|bear|have)[ ]in[ ]mind|don['’]?t[ ]forget|note(?:[ ]to[ ]self|(?=[:,]|[ ]that))
            |reminder(?=:)|for[ ](?:future[ ]reference|context|the[ ]record))
          (?:(?:[ ]this|[ ]that)?[,:.][ ]|[ ]-[ ]|[ ]that[ ](?!is[ ]|was[ ])
            |[ ](?=(?:we|i|my|our|the|all|always|never)[ ]))
        | (?:好的|不对|对|嗯|对了|另外|还有|哦|[说讲]一?下背景)[，,：\ ]
        | [请請]?你?(?:帮我)?[记記](?:住|一下)(?:[，,：:。！\ ]\ ?|(?=我|这个|這個|以后|以後))
    )++"""
)
_CLOSING = r"(?i)(?:(?<=[.!。！]) ?|[,，] ?)(?:(?:please )?remember (?:that|this|it)(?: please)?|请?记住了?)[.!。！]*+$"
# What follows "add to AGENTS.md that" is the rule itself.
_DICTATED = (
    r"(?i)(?:\b(?:add|update|extend|put|write|note|record|save|create)\b|[写加记]|更新).{0,60}?"
    r"(?:(?:\.md|rules?|memory|instructions)\b|规则|记忆)[^:：]{0,50}?"
    r"(?:(?<!so) that |[:：] ?| to (?:say|state|mention|note|ensure|make sure)(?: that)?+ | (?=always |never ))"
    r"(?!(?:can|could|will|would|is|are|was|has|have|needs?|should|says?|it|this|that) )(.{12,}?)[?？]?$"
)
_BARE, _SHORT = 4, 10  # words


def statements(sentences: list[Sentence]) -> list[Reading]:
    readings = [_lasting_part(reading) for reading in _joined(sentences) if reading.words]
    for index, reading in enumerate(readings):
        if "prohibit" in reading.cues and any("nagging" in r.cues for r in readings[max(index - 1, 0) : index + 2]):
            readings[index] = _with(reading, "correction")
    return readings


def tidy(text: str) -> str:
    """Drop the "ok, also" and the "remember that" which tied a statement to its conversation."""
    opening = _OPENING.match(text)
    return re.sub(_CLOSING, "", text[opening.end() :] if opening else text).strip(" ,;，；-")


def join(first: str, second: str) -> str:
    return first + second if first.endswith(("。", "：", "！")) else f"{first} {second}"


def _lasting_part(reading: Reading) -> Reading:
    if "codify" in reading.cues and reading.cues.isdisjoint(("question", "reported", "prohibit", "trouble")):
        rule = re.search(_DICTATED, reading.text)
        if rule and (dictated := read(rule[1])).words:
            return _with(dictated, "memo")
    if {"memo", "particular"} <= reading.cues and not reading.cues.isdisjoint(("state", "oblige", "should")):
        # "Remember that commit messages are short" points at no commit.
        rest = read(tidy(reading.text))
        if rest.words and "particular" not in rest.cues:
            reading = _with(rest, "memo")
    if reading.cues.isdisjoint(_LASTING) or reading.cues.isdisjoint(_PASSING | _AT_HAND):
        return reading
    return _trimmed(reading)


def _with(reading: Reading, cue: Cue) -> Reading:
    return reading._replace(cues=reading.cues | {cue})


def _joined(sentences: list[Sentence]) -> list[Reading]:
    readings: list[Reading] = []
    for sentence in sentences:
        reading = read(sentence.text)
        if sentence.lead_in and sentence.opens_line and _governs(read(sentence.lead_in)):
            reading = read(join(sentence.lead_in, sentence.text))
        elif readings and _belong_together(readings[-1], reading, sentence.opens_line):
            reading = read(join(readings.pop().text, sentence.text))
        readings.append(reading)
    return readings


def _governs(lead_in: Reading) -> bool:
    """Whether a list's items depend on its lead-in, as under "from now on:", "never:" or "for this run:"."""
    if not lead_in.text.endswith((":", "：")) or len(lead_in.text) > MAX_LENGTH // 3:
        return False
    return not lead_in.cues.isdisjoint(_CONTINUING | any_of("prohibit", "general", "invariant")) or bool(
        _CONDITION.search(lead_in.text)
    )


def _belong_together(first: Reading, second: Reading, across_lines: bool) -> bool:
    if len(first.text) + len(second.text) >= MAX_LENGTH or "question" in first.cues:
        return False
    if _is_bare_marker(first):
        return "task" not in second.cues and not first.text.lower().endswith(("that.", "that!", " it."))
    if across_lines or "aside" in first.cues:
        return False
    if "reserved" in second.cues and "prohibit" in first.cues:
        return True
    if "solved" in second.cues and not first.cues.isdisjoint(("cause", "pitfall")):
        return True
    points_back = "backward" in second.cues or ("pronoun" in second.cues and len(second.words) <= _SHORT)
    return (points_back or len(second.words) <= _BARE) and not second.cues.isdisjoint(_CONTINUING)


def _is_bare_marker(reading: Reading) -> bool:
    """Whether it only announces what comes next: "One rule for this repo.", "Found the cause." """
    announces = not reading.cues.isdisjoint(("memo", "convention", "lesson", "cause", "henceforth", "decided"))
    return announces and (reading.text.endswith((":", "：")) or len(reading.words) <= _BARE)


def _trimmed(reading: Reading) -> Reading:
    clauses = [read(clause) for clause in _clauses(reading.text)]
    lasting = [n for n, clause in enumerate(clauses) if not clause.cues.isdisjoint(_LASTING)]
    # In "we use tabs, right?" the doubt covers every clause.
    if not lasting or ("question" in reading.cues and not _asks_apart(clauses, lasting[-1])):
        return reading
    start = 0
    while start < lasting[0] and _is_passing(clauses[start]) and "task" not in clauses[start].cues:
        start += 1
    if not clauses[start].cues.isdisjoint(("backward", "pronoun")):
        start = 0
    last = lasting[-1] + _is_unfinished(clauses[lasting[-1]])
    end = next((n for n in range(last + 1, len(clauses)) if _moves_on(clauses[n])), len(clauses))
    if any(_qualifies(clause) for clause in clauses[end:]):
        end = len(clauses)
    return read("".join(clause.text for clause in clauses[start:end]).strip())


def _is_unfinished(clause: Reading) -> bool:
    """Whether it needs the next clause, even one that reads like a task: "when you commit,", "from now on,"."""
    if not clause.cues.isdisjoint(DIRECTIVE):
        return False
    is_marker = len(clause.words) <= _BARE + 1 and not clause.cues.isdisjoint(("henceforth", "memo", "convention"))
    return is_marker or not clause.cues.isdisjoint(("recurring", "definition"))


def _asks_apart(clauses: list[Reading], last_lasting: int) -> bool:
    """Whether the question is a whole one of its own, as in "we use tabs, why did you add spaces?"."""
    if not clauses[-1].text.endswith(("?", "？")):
        return True
    questions = (read(clause.text.rstrip("?？")) for clause in clauses[last_lasting + 1 :])
    return any("question" in question.cues and len(question.words) > _BARE for question in questions)


def _is_passing(clause: Reading) -> bool:
    is_whole = len(clause.words) > 2 or "aside" in clause.cues
    return not clause.cues.isdisjoint(_PASSING) and is_whole and not _qualifies(clause)


def _moves_on(clause: Reading) -> bool:
    """Whether a later clause turns to today's work. A short one may instead narrow the rule: ", in this file"."""
    is_at_hand = not clause.cues.isdisjoint(_AT_HAND) and len(clause.words) > _BARE + 1 and "reason" not in clause.cues
    return _is_passing(clause) or (is_at_hand and not _qualifies(clause))


def _qualifies(clause: Reading) -> bool:
    return not clause.cues.isdisjoint(_QUALIFYING) or bool(_CONDITION.search(clause.text))


def _clauses(text: str) -> list[str]:
    pattern = _CLAUSE_END if text.isascii() else f"{_CLAUSE_END}|({chinese.PAUSE})"
    ends = [match.end() for match in re.finditer(pattern, text) if match.lastindex]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
