"""The part of a text that best shows why it matched."""

import re


def snippet(text: str, query: str, width: int = 200) -> tuple[str, list[tuple[int, int]]]:
    words = re.findall(r"\w+", query[:2000])
    if not words:
        return text[:width], []
    pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    first = pattern.search(text)
    start = max(0, first.start() - width // 4) if first else 0
    excerpt = text[start : start + width]
    return excerpt, [match.span() for match in pattern.finditer(excerpt)]
