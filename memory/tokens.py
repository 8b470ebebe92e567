"""A model-free estimate of text length in tokens."""


def estimate_tokens(text: str) -> int:
    """Four ASCII characters make a token; any other character is one by itself."""
    ascii_count = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
    return (ascii_count + 3) // 4 + len(text) - ascii_count
