"""Secrets that give themselves away: long unbroken strings with a provider's shape, or with no pattern at all."""

from collections.abc import Iterator

from .providers import PROVIDERS
from .randomness import looks_random, without_hashes
from .spans import Span, compiled

_SHORTEST_KEY = 16
_SHORTEST_RANDOM = 20
_SHORTEST_SINGLE_CASE = 28

# Finding runs of key characters in a mask of the text is ten times as fast as a pattern is.
_MASK = bytes(
    ord("x" if code < 128 and (chr(code).isalnum() or chr(code) in "_-+/=.~") else " ") for code in range(256)
)
_RUN = b"x" * _SHORTEST_KEY
# Names and paths in one case, or in plain camel case, are most of the runs and never keys.
_KEY_MATERIAL = r"[0-9]|[a-z][A-Z][a-z]?[A-Z]|[a-zA-Z]{16}"

# A key may follow an escape directly: `\n` in JSON, `%3D` in a URL.
_KEY_START = r"(?a)(?:(?<![a-zA-Z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_KEY_END = r"(?:[\w+~-]|[./](?=[\w+/~-]))*+=*+"
_PROVIDER_KEY = _KEY_START + "(?:" + "|".join(f"({shape})" for shape in PROVIDERS.values()) + ")" + _KEY_END
_KINDS = tuple(PROVIDERS)
_FILLED_IN_LATER = r"(?i)[-_](?:x{8,}+|your[\w-]{0,40}+)\Z"

_CHUNK = rf"(?!(?<=\\)[nrt])[\w+/-]{{{_SHORTEST_RANDOM},}}+(?:==?(?!\w))?"
_PUBLIC_VALUE = (
    r"sha(?:1|256|384|512)[-=]|AAAA(?:B3Nza|C3Nza|E2Vj)|Qm\w{44}\Z|baf[yk]\w{50}|12D3Koo|_ZN\d|ABCDEFGHIJ"
    r"|(?:toolu|srvtoolu|msg|req|resp|call|chatcmpl|run|thread|asst|file|cus|sub|price|prod|pi|evt|dpl|prj|ses)[_-]"
)
_PUBLIC_LABELS = ("h1:", "SHA256:", "sha256:", "base64,")


def find_tokens(text: str) -> Iterator[Span]:
    mask = text.encode("ascii", "replace").translate(_MASK) + b" "
    end = 0
    while (start := mask.find(_RUN, end)) >= 0:
        end = mask.find(b" ", start)
        if compiled(_KEY_MATERIAL).search(text, start, end):
            yield from _provider_keys(text, start, end)
            yield from _random_strings(text, start, end)


def _provider_keys(text: str, start: int, end: int) -> Iterator[Span]:
    for key in compiled(_PROVIDER_KEY).finditer(text, start, end):
        if key.lastindex and not compiled(_FILLED_IN_LATER).search(key[0]):
            yield key.start(), key.end(), _KINDS[key.lastindex - 1]


def _random_strings(text: str, start: int, end: int) -> Iterator[Span]:
    if text.endswith(_PUBLIC_LABELS, 0, start):
        return
    for chunk in compiled(_CHUNK).finditer(text, start, end):
        if compiled(_PUBLIC_VALUE).match(chunk[0]) or text.endswith("sha256=", 0, chunk.start()):
            continue
        if "/" not in chunk[0] or not _is_path(chunk[0]):
            if _is_random_key(chunk[0]):
                yield *chunk.span(), "a random-looking key"
            continue
        for part in compiled(rf"[^/]{{{_SHORTEST_RANDOM},}}").finditer(text, *chunk.span()):
            if _has_both_cases(part[0]) and _is_random_key(part[0]):
                yield *part.span(), "a random-looking key"


def _is_path(chunk: str) -> bool:
    """Base64 has slashes too, but hardly ever with a whole word between them."""
    words = compiled(r"(?<![^/_-])[A-Z]?[a-z]{3,}+(?![^/_-])").findall(chunk)
    return sum(map(len, words)) >= 6 or not looks_random(chunk)


def _is_random_key(chunk: str) -> bool:
    rest = without_hashes(chunk)
    if not _has_both_cases(rest):
        # In one case, generated strings are mostly public ids, which are shorter than keys.
        rest = max(compiled(r"[_-]").split(rest), key=len)
        return len(rest) >= _SHORTEST_SINGLE_CASE and not rest.isalpha() and looks_random(rest)
    return len(rest) >= _SHORTEST_RANDOM and _switches_often(rest) and looks_random(rest)


def _has_both_cases(text: str) -> bool:
    return not text.islower() and not text.isupper()


def _switches_often(text: str) -> bool:
    """Whether digits, capitals and small letters alternate as they do not in `SSL_OP_NO_TLSv1_3` or an alphabet."""
    return len(compiled(r"[a-z][A-Z0-9]|[0-9][a-zA-Z]|[A-Z][0-9]").findall(text)) * 9 >= len(text)
