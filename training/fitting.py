"""Fits the extractor's weights to labelled turns."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from examples import Example
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from lored.memory.extraction import model
from lored.memory.extraction.prose import own_prose
from lored.memory.extraction.scanner import Reading
from lored.memory.extraction.statements import statements

# A word or pair ships only if this many people used it, so that none can be one person's detail.
FEWEST_AUTHORS = 3
# The size of wording features beside cues. With so few lasting turns, cues generalise better.
WORDING_GAIN = 4.0
REGULARISATION = 0.1
LABEL_WEIGHT = {"yes": 5.0, "maybe": 4.0, "no": 1.0}
WRITTEN_WEIGHT = {"yes": 2.0, "no": 2.0}
# The rest of a lasting turn is unlabelled, and often lasts too.
UNLABELLED_WEIGHT = 0.3
SMALLEST_WEIGHT = 0.02


class Row(NamedTuple):
    author: str
    signs: list[str]
    wording: list[str]
    lasts: bool
    weight: float


def fit(real: list[Example], written: list[Example]) -> dict[str, float]:
    rows = [row for example in real for row in _rows(example, example.group, LABEL_WEIGHT)]
    # One author wrote many cases, but invented their details: each five count as a person.
    for number, example in enumerate(written):
        rows += _rows(example, f"written {number // 5}", WRITTEN_WEIGHT)
    common = _common_wording(rows)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(_features(row, common) for row in rows)
    regression = LogisticRegression(C=REGULARISATION, fit_intercept=False, max_iter=1000)
    regression.fit(matrix, [row.lasts for row in rows], sample_weight=[row.weight for row in rows])
    weights = {
        name: round(float(weight) * (WORDING_GAIN if name in common else 1), 2)
        for name, weight in zip(vectorizer.feature_names_, regression.coef_[0], strict=True)
    }
    return {name: weight for name, weight in weights.items() if abs(weight) >= SMALLEST_WEIGHT}


def _rows(example: Example, author: str, weights: dict[str, float]) -> Iterator[Row]:
    for turn in example.turns:
        if turn.role == "user":
            readings = statements(own_prose(turn.text).sentences)
            for reading in readings:
                lasts = _overlaps_gold(reading, example)
                weight = weights[example.label] if lasts or example.label == "no" else UNLABELLED_WEIGHT
                signs = model.cue_signs(reading.cues) + model.shape_signs(reading, len(readings))
                yield Row(author, signs, model.wording(reading), lasts, weight)


def _overlaps_gold(reading: Reading, example: Example) -> bool:
    text = reading.text.casefold()
    parts = [" ".join(part.casefold().split()) for gold in example.golds for part in gold.parts]
    return any(part[:40] in text or part[-40:] in text or (len(text) > 12 and text in part) for part in parts)


def _common_wording(rows: list[Row]) -> set[str]:
    authors = defaultdict(set)
    for row in rows:
        for term in row.wording:
            authors[term].add(row.author)
    return {term for term, users in authors.items() if len(users) >= FEWEST_AUTHORS and _is_plain(term)}


def _is_plain(term: str) -> bool:
    """Paths, hosts and long numbers are details, however many people wrote them."""
    return all(word.isalpha() or len(word) == 1 for word in term.split())


def _features(row: Row, common: set[str]) -> dict[str, float]:
    size = WORDING_GAIN * model.wording_scale(len(row.wording))
    return dict.fromkeys(row.signs, 1.0) | {
        term: n * size for term, n in Counter(row.wording).items() if term in common
    }
