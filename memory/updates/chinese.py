# pyright: reportMissingTypeStubs=false
"""Chinese words and their parts of speech, from jieba, with its dictionary left on disk.

Loading the dictionary costs 0.6 s and 80 MB, and writes a cache. Its lines are in order of first character,
so the few that a sentence needs can be found in place.
"""

import mmap
import sys
from bisect import bisect_left
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from .lexicon import lexicon

_TOTAL_FREQUENCY = 60_101_967
# High enough that a word of our lexicon is kept whole, and low enough not to be cut out of a common longer word.
_OWN_FREQUENCY = 10_000


class Dictionary:
    """Stands in for jieba's table of frequencies, in which the prefix of a word counts 0."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._first = self._lines.find("\n一 ".encode())
        own = [spelling for spelling in lexicon().spellings if not spelling.isascii()]
        self._own = {word[:end]: 0 for word in own for end in range(1, len(word))} | dict.fromkeys(own, _OWN_FREQUENCY)
        self._start_of = cache(self._find_start)
        self.get = lru_cache(8192)(self._frequency)

    def __contains__(self, fragment: str) -> bool:
        return self.get(fragment) is not None

    def __getitem__(self, fragment: str) -> int | None:
        return self.get(fragment)

    def tag(self, word: str) -> str:
        entry = self._entry(word + " ")
        return entry[2].decode() if entry else ""

    def _frequency(self, fragment: str) -> int | None:
        if entry := self._entry(fragment + " "):
            return max(int(entry[1]), self._own.get(fragment, 0))
        return self._own.get(fragment, 0 if self._entry(fragment) else None)

    def _entry(self, prefix: str) -> list[bytes]:
        """Word, frequency and tag, from the first line that starts with `prefix`."""
        code = ord(prefix[0])
        at = self._lines.find(f"\n{prefix}".encode(), self._start_of(code), self._start_of(code + 1))
        return self._lines[at : self._lines.find(b"\n", at + 1)].split() if at >= 0 else []

    def _find_start(self, code: int) -> int:
        """The line break before the first word that starts with this character or a later one."""

        def next_initial(offset: int) -> bytes:
            at = self._lines.find(b"\n", offset)
            return self._lines[at + 1 : at + 4] or b"\xff"

        offset = bisect_left(range(len(self._lines)), chr(code).encode(), self._first, key=next_initial)
        return self._lines.find(b"\n", offset)


def segment(run: str) -> list[str]:
    """The words of a run of Chinese characters."""
    return list(_tokenizer().cut(run, HMM=False))


def part_of_speech(word: str) -> str:
    """jieba's tag, such as "v" for a verb or "ns" for a place; empty for a word it does not know."""
    return _tokenizer().FREQ.tag(word)


@cache
def _tokenizer() -> Any:
    # jieba does without pkg_resources, which takes 80 ms and 8 MB to import and prints a deprecation warning.
    modules: dict[str, Any] = sys.modules
    modules.setdefault("pkg_resources", None)
    try:
        jieba = import_module("jieba")
    finally:
        if modules.get("pkg_resources") is None:
            modules.pop("pkg_resources", None)
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ = Dictionary(Path(jieba.__path__[0], "dict.txt"))
    tokenizer.total, tokenizer.initialized = _TOTAL_FREQUENCY, True
    return tokenizer
