"""What a history search asks for: words, and perhaps a speaker, a period, or the answer to a question."""

import math
import re
from datetime import date

from tantivy import Query, Searcher

from .keywords import Keywords
from .lexicon import search_forms, word_weights
from .periods import named_period
from .schema import SCHEMA, any_of, has, sender_tag
from .words import CHINESE_RUN, character_triples

_MOST_WORDS = 16
_MOST_PAIRS = 4
_PAIR_WEIGHT = 0.35
_PAIR_SLOP = 2
_SAME_START_WEIGHT = 0.6
_SHORTEST_START = 4
_DATE_WORD_WEIGHT = 0.3
_NAME_WEIGHT = 0.1

_QUESTION = re.compile(r"\?\s*+$|^\s*+(?:what|when|where|which|who|why|how)\b|什么|怎么|如何|哪|谁|吗", re.IGNORECASE)
_ASKS_WHEN = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:day|date|month|year))\b|什么时候|多久|哪天", re.IGNORECASE
)


class HistoryQuery:
    def __init__(self, text: str, searcher: Searcher) -> None:
        self._searcher = searcher
        self._keywords = keywords = Keywords(text)
        self.is_question = bool(_QUESTION.search(keywords.text))
        self.asks_when = self.is_question and bool(_ASKS_WHEN.search(keywords.text))
        self.period = named_period(keywords.text, date.today())
        weights = _as_terms(keywords.search_weights())
        self.speakers = [word for word in weights if self._is_sender(word)]
        self._weights = self._choose_words(weights)

    def words(self) -> Query:
        """BM25 over the words and their other forms."""
        boosts = dict(self._weights)
        for word, weight in self._weights.items():
            for form, share in self._other_forms(word).items():
                # A rare form of a common word says no more than the word.
                boosts.setdefault(form, weight * share * min(1, self._rarity(word) / self._rarity(form)))
        return any_of(Query.boost_query(has("text", term), boost) for term, boost in boosts.items())

    def pairs(self) -> Query:
        """BM25 over words that stand close together, as they do in the query."""
        pairs = [pair for pair in self._keywords.pairs() if all(word in self._weights for word in pair)]
        pairs.sort(key=lambda pair: min(map(self._count, pair)))
        phrases = (Query.phrase_query(SCHEMA, "text", [*pair], _PAIR_SLOP) for pair in pairs[:_MOST_PAIRS])
        return Query.boost_query(any_of(phrases), _PAIR_WEIGHT)

    def _choose_words(self, weights: dict[str, float]) -> dict[str, float]:
        if self.is_question and len(weights) > len(self.speakers):
            # People seldom say their own name: a message that holds it was said to them or about them.
            weights |= dict.fromkeys(self.speakers, _NAME_WEIGHT)
            if len(self.speakers) == 1:
                del weights[self.speakers[0]]
        if self.period:
            for word in Keywords(self.period.words).weights.keys() & weights.keys():
                weights[word] *= _DATE_WORD_WEIGHT
        if len(weights) <= _MOST_WORDS:
            return weights
        present = sorted(filter(self._count, weights), key=lambda word: -weights[word] * self._rarity(word))
        return {word: weights[word] for word in present[:_MOST_WORDS]}

    def _other_forms(self, word: str) -> dict[str, float]:
        """Irregular forms, synonyms, and words of which one begins the other ("postgres", "postgresql")."""
        forms = search_forms(word)
        if len(word) >= _SHORTEST_START and word.isalpha() and not CHINESE_RUN.match(word):
            longer = [term for term, _ in self._searcher.terms_with_prefix("text", word, limit=3)]
            shorter = [word[:end] for end in range(_SHORTEST_START, len(word))]
            near = [term for term in longer + shorter if term != word and term.isalpha()]
            forms = dict.fromkeys(near, _SAME_START_WEIGHT) | forms
        return {form: share for form, share in forms.items() if self._count(form)}

    def _is_sender(self, word: str) -> bool:
        return word not in word_weights() and self._searcher.doc_freq("tag", sender_tag(word)) > 0

    def _count(self, term: str) -> int:
        return self._searcher.doc_freq("text", term)

    def _rarity(self, term: str) -> float:
        return math.log((self._searcher.num_docs + 1) / (self._count(term) + 0.5))


def _as_terms(weights: dict[str, float]) -> dict[str, float]:
    """The index holds at most three Chinese characters in a term, so a longer word is sought by its triples."""
    long = [word for word in weights if len(word) > 3 and CHINESE_RUN.match(word)]
    return weights | {triple: weights[word] for word in long for triple in character_triples(word)}
