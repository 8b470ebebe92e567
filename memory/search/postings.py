"""Which notes hold which terms."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from .lexicon import known_phrases
from .words import ANALYZER, CHINESE_RUN, character_pairs, snake_case_names, spell_out


class Postings:
    """Plain lists: a tantivy commit takes 8 ms even in RAM, and cannot say which words of a prompt matched."""

    def __init__(self) -> None:
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        self.sizes: dict[str, int] = {}

    def add(self, texts: Mapping[str, str]) -> None:
        holders = self._holders
        for id, text in texts.items():
            terms = _terms(text)
            self.sizes[id] = len(terms)
            for term in terms:
                holders[term].append(id)

    def remove(self, texts: Mapping[str, str]) -> None:
        for term in set[str]().union(*map(_terms, texts.values())):
            self._holders[term] = [id for id in self._holders[term] if id not in texts]
            if not self._holders[term]:
                del self._holders[term]
        for id in texts:
            del self.sizes[id]

    def holders(self, word: str) -> Collection[str]:
        """The ids of the notes that hold a stem, a phrase of the lexicon, a snake_case name or a Chinese word."""
        if len(word) > 2 and not word.isascii() and CHINESE_RUN.match(word):
            first, *others = (self._holders.get(pair, ()) for pair in character_pairs(word))
            return set(first).intersection(*others)
        return self._holders.get(word, ())


def _terms(text: str) -> set[str]:
    # Without triples, which would take three times the memory and say no more than their pairs.
    stems = ANALYZER.analyze(spell_out(text, triples=False))
    return {*stems, *known_phrases(stems), *snake_case_names(text)}
