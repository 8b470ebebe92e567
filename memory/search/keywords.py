"""The words of a query or prompt, each with how much a match on it would say."""

from collections.abc import Iterator
from itertools import pairwise

from .lexicon import known_phrases, related_words, word_weights
from .words import (
    ANALYZER,
    CHINESE_RUN,
    SNAKE_CASE,
    character_pairs,
    character_triples,
    identifier_parts,
    normalize,
    snake_case_names,
)

# The request in a long prompt stands before or after what was pasted into it.
_HEAD, _TAIL = 2000, 1000

IDENTIFIER_PART = 0.5
_NUMBER = 0.3
_LONE_CHARACTER = 0.45
_UNKNOWN_PAIR = 0.8
_FRAGMENT = 0.1
_SEARCH_POWER = 0.3  # BM25 already discounts common words, so a search flattens the weights
_LONGEST_CHINESE_WORD = 5


class Keywords:
    """Any text, read as a query. No character is an operator."""

    def __init__(self, text: str) -> None:
        self.text = normalize(text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}")
        pieces = CHINESE_RUN.split(self.text)
        self._runs = pieces[1::2]
        words = [word for n, piece in enumerate(pieces) for word in (_chinese_words if n % 2 else _spaced_words)(piece)]
        self.sequence = [word for word, _ in words]
        """Stems and Chinese words in the order written, grammar included."""
        humps = _spaced_words(" ".join(identifier_parts(self.text)))
        self.parts = {part for part, _ in humps}.difference(self.sequence) | _snake_case_parts(" ".join(pieces[::2]))
        """The words found only inside identifiers: `on_commit` is not about commits."""
        self.weights = {
            word: weight * IDENTIFIER_PART if word in self.parts else weight for word, weight in words + humps if weight
        }
        """The words that carry meaning, from above 0 to 1."""

    def pairs(self) -> list[tuple[str, str]]:
        """Meaningful words that follow each other, with at most grammar between them."""
        meaningful = [word for word in self.sequence if word in self.weights]
        return [pair for pair in dict.fromkeys(pairwise(meaningful)) if pair[0] != pair[1]]

    def phrases(self) -> dict[str, float]:
        """What means more than its words: "pull request", `max_retries`."""
        return dict.fromkeys([*sorted(known_phrases(self.sequence)), *snake_case_names(self.text)], 1.0)

    def search_weights(self) -> dict[str, float]:
        """Weights for a search, where a weak match is better than none."""
        meaningful = self.weights or dict.fromkeys(self.sequence, 1.0)
        # Chinese is cut by guesswork, so the pieces that the guess passed over count a little too.
        fragments = [piece for run in self._runs if len(run) > 1 for piece in self._fragments(run)]
        return dict.fromkeys(fragments, _FRAGMENT) | {
            word: weight**_SEARCH_POWER for word, weight in meaningful.items()
        }

    @staticmethod
    def _fragments(run: str) -> list[str]:
        return [piece for piece in (*character_pairs(run), *character_triples(run)) if word_weights().get(piece, 1)]


def _snake_case_parts(text: str) -> set[str]:
    if "_" not in text:
        return set()
    in_names = ANALYZER.analyze(" ".join(SNAKE_CASE.findall(text)))
    return set(in_names).difference(ANALYZER.analyze(SNAKE_CASE.sub(" ", text)))


def _spaced_words(text: str) -> list[tuple[str, float]]:
    weights = word_weights()
    return [
        (stem, weights.get(stem, _NUMBER if len(stem) == 1 or (stem.isdigit() and len(stem) < 3) else 1.0))
        for stem in ANALYZER.analyze(text)
    ]


def _chinese_words(run: str) -> Iterator[tuple[str, float]]:
    """Cut out the words that the lexicon knows, longest first. What lies between them is read in pairs."""
    unknown_from = start = 0
    while start < len(run):
        if word := _known_word(run[start : start + _LONGEST_CHINESE_WORD]):
            yield from _unknown_words(run[unknown_from:start])
            yield word, word_weights().get(word, 1.0)
            unknown_from = start = start + len(word)
        else:
            start += 1
    yield from _unknown_words(run[unknown_from:])


def _known_word(text: str) -> str:
    weights, related = word_weights(), related_words()
    while text and text not in weights and text not in related:
        text = text[:-1]
    return text


def _unknown_words(stretch: str) -> list[tuple[str, float]]:
    if len(stretch) == 1:
        return [(stretch, _LONE_CHARACTER)]
    return [(pair, _UNKNOWN_PAIR) for pair in character_pairs(stretch)]
