"""Whether the user's own words bear out what a model suggests. The model chooses; it may not add or twist."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import get_args

from ....memory.extraction import Proposal, extract, guess_kind
from ....memory.extraction.proposal import MAX_LENGTH, Kind
from ....memory.extraction.prose import own_prose
from ....memory.extraction.rules import is_about_the_person
from ....memory.extraction.scanner import QUOTATION, read
from ....memory.privacy import refusal
from ....memory.search.words import ANALYZER, CHINESE
from .chat import Suggestion

FEWEST_WORDS = 2
# Anything longer in quotation marks is somebody else's sentence.
LONGEST_TERM_BYTES = 30
# Ranks its candidates among the offline extractor's.
SCORE = 0.5

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_NOT_THE_USERS_VIEW = frozenset({"reported", "pasting", "question", "musing", "hedge", "one_off", "past", "persona"})
_QUOTATION = re.compile(QUOTATION)
_WORD = re.compile(rf"instead of|rather than|[{CHINESE}]|[^\W{CHINESE}]+(?:['.][^\W{CHINESE}]+)*[+#]*|[,;:.!?。(—)]")
_NEGATION = re.compile(
    r"not?|never|dont|cannot|avoid|stop|without|nor|instead of|rather than|.*n't|(?:doesn|isn|can|won|shouldn)t"
    r"|hates?|dislikes?|[不别別勿没沒禁非]"
)
_CLAUSE_BREAKS = frozenset([*",;:.!?。(—)", "but", "但"])
_CONDITIONS = frozenset(["if", "unless", "except", "when", "whenever", "until", "only", "除", "只", "仅", "若", "果"])
# What a faithful rewording may add.
_FRAMING = frozenset(
    """a an the user user's i i'm me my we we're our they their you is are am be do does has have to of for in on and
    that this it should please use uses using 用 户 我 们 的 是 要 请 了""".split()  # noqa: SIM905
)


class OwnWords:
    """The sentences of a turn that its author typed. Nothing else of it is sent, or counts as a quote."""

    def __init__(self, turn: str) -> None:
        prose = own_prose(turn)
        self._turn = turn
        self._is_document = prose.is_document
        # An item means what its lead-in says: "never do these:", "just for today:".
        self._sentences = [
            f"{each.lead_in[:-1]} {each.text}" if each.lead_in.endswith((":", "：")) else each.text
            for each in prose.sentences
        ]
        self.text = "\n".join(each.text for each in prose.sentences)
        self.is_quotable = _bare(self.text).count(" ") > FEWEST_WORDS

    def vouch_for(self, suggestion: Suggestion, *, trusted: bool) -> Proposal | None:
        """A small model finds something in nearly every turn, so unless it is trusted it gives only candidates."""
        text = " ".join("".join(each if each.isprintable() else " " for each in suggestion.text).split())
        if len(text) > MAX_LENGTH or refusal(text) or not (support := self._sentences_holding(suggestion.quote)):
            return None
        if refusal(support) or not _is_own_view(support, text) or not _is_faithful(text, support):
            return None
        # Other words for what the offline extractor kept would be a second copy, or revive a forgotten one.
        if any(_is_within(text, kept) or _is_within(kept, text) for kept in self._kept_offline):
            return None
        # Small models also call everything "identity" or "global", which would put it in every project's prompts.
        cues = read(support).cues
        kind = (_KINDS.get(suggestion.kind) if trusted else None) or guess_kind(support)
        is_global = suggestion.scope == "global" and "here" not in cues if trusted else is_about_the_person(cues)
        return Proposal(text, kind, is_global, "stated" if trusted and not self._is_document else "hinted", SCORE)

    def _sentences_holding(self, quote: str) -> str | None:
        """The quote, widened to whole sentences: "use npm" is part of "never use npm"."""
        wanted = _bare(quote)
        if wanted.count(" ") <= FEWEST_WORDS:
            return None
        pieces = [_bare(sentence) for sentence in self._sentences]
        if (start := (" " + "".join(piece[1:] for piece in pieces)).find(wanted)) < 0:
            return None
        held, offset = list[str](), 0
        for sentence, piece in zip(self._sentences, pieces, strict=True):
            if offset < start + len(wanted) - 1 and offset + len(piece) - 1 > start:
                held.append(sentence)
            offset += len(piece) - 1
        return "; ".join(held)

    @cached_property
    def _kept_offline(self) -> list[str]:
        return [proposal.text for proposal in extract(self._turn, ()) if proposal.strength == "stated"]


def _is_own_view(support: str, text: str) -> bool:
    """A name or a command in quotation marks may be part of a memory, but not the whole of it."""
    outside = {stem for stem, _ in _claims(_QUOTATION.sub(" ", support))}
    return read(support).cues.isdisjoint(_NOT_THE_USERS_VIEW) and any(stem in outside for stem, _ in _claims(text))


def _is_faithful(text: str, support: str) -> bool:
    """Its words are the user's, in the user's order and negated as they were, and it drops no condition."""
    claims, source = _claims(text), iter(_claims(_QUOTATION.sub(_unless_a_passage, support)))
    keeps_conditions = _CONDITIONS.intersection(_words(support)) <= set(_words(text))
    return len(claims) >= FEWEST_WORDS and all(claim in source for claim in claims) and keeps_conditions


def _unless_a_passage(quotation: re.Match[str]) -> str:
    is_term = quotation[0].startswith("`") or len(quotation[0].encode()) <= LONGEST_TERM_BYTES
    return quotation[0] if is_term else " "


def _is_within(text: str, other: str) -> bool:
    return set(_claims(text)) <= set(_claims(other))


def _claims(text: str) -> list[tuple[str, bool]]:
    """The stem of each word that carries meaning, and whether it is negated."""
    claims, negated = list[tuple[str, bool]](), False
    for word in _words(text):
        if word in _CLAUSE_BREAKS:
            negated = False
        elif _NEGATION.fullmatch(word):
            negated = True
        elif word not in _FRAMING:
            claims.append(("".join(ANALYZER.analyze(word)) if word.isalpha() else word, negated))
    return claims


def _bare(text: str) -> str:
    """Its words between spaces. Models copy words well, but not case, spacing or punctuation."""
    return " " + "".join(f"{word} " for word in _words(text) if word[0].isalnum() or word[0] == "_")


def _words(text: str) -> Iterator[str]:
    return (found[0] for found in _WORD.finditer(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))
