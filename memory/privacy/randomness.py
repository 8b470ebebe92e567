"""Tells generated strings from the names and words that people write."""

from itertools import pairwise

from .spans import compiled

# For each letter, the letters that often follow it in English words and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklortu d:abdeilorsu e:abcdefglmnpqrstvwxy f:aefilortu g:aeghilnorsu "
    "h:aeiortu i:abcdefglmnoprstvxz j:aeos k:aeis l:adefilostuy m:abeilmopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw "
    "p:aehiloprstuy q:lu r:acdegiklmnorstuvy s:acehikloprstuy t:acehiloprstuy u:abcdefgilmnprst v:aei w:aehinor "
    "x:cept y:enps z:aei"
)
_FAMILIAR_PAIRS = frozenset((row[0], follower) for row in _FOLLOWERS.split() for follower in row[2:])
_HASH_OR_UUID = r"(?i)(?<![a-z0-9])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:0x)?[0-9a-f]{7,}+)(?![a-z0-9])"
_SAMPLE = 256


def looks_random(text: str) -> bool:
    """Whether few neighbouring characters belong together: about one pair in four by chance, four in five in names."""
    pairs = [pair for part in compiled(r"[^\W_]+").findall(text, 0, _SAMPLE) for pair in pairwise(part)]
    return sum(_is_familiar(*pair) for pair in pairs) < len(pairs) * 0.5


def without_hashes(text: str) -> str:
    """Drop hexadecimal hashes and UUIDs, which are random but public."""
    return compiled(_HASH_OR_UUID).sub("", text)


def _is_familiar(first: str, second: str) -> bool:
    if first.isdigit() or second.isdigit():
        return first.isdigit() and second.isdigit()
    return (first.lower(), second.lower()) in _FAMILIAR_PAIRS and not (first.islower() and second.isupper())
