"""Secrets in free wording: a value with a secret's shape, in the same sentence as a word that says it is one."""

from collections.abc import Iterator

from .spans import Span, compiled
from .values import is_generated

_REACH = 48
_LONGEST = 80
# By stem. Each pattern starts with its stem, which lets the engine skip to it.
_PASSWORD_WORDS = {
    "pass": r"pass(?:word|wd|phrase|(?<=my pass)\b)",
    "pw": r"pwd(?<![\w$({`.]pwd)(?= )",
    "secret": r"secret(?= is )",
    **{word: word for word in ("密码", "密碼", "口令")},
}
_KEY_WORDS = {
    "key": r"key(?:(?<=api[ _-]key)|(?<=apikey)|(?<=secret key|access key))",
    "token": r"token(?:(?<=access token)|(?<=auth token)|(?<=api token|bot token|new token| my token))",
    "secret": r"secret(?:(?<=client secret)|(?<=app secret))",
    "密钥": "密钥",
    "令牌": "令牌",
}

_PART = r"[\w!@#$%^&*-]"
_CANDIDATE = rf"(?a){_PART}(?<!{_PART}.)(?<![./\\].){_PART}{{7,{_LONGEST - 1}}}+(?!{_PART}|[(/\\=]|\.\w)"
_SENTENCE_END = r"[.!?;] |[。！？；]|(?<![:：])\n"
# Letters with two digits, or with a digit and a sign. Names in code have neither, or have underscores and hyphens.
_PASSWORD = r"(?=.*[A-Za-z])(?:(?=.*\d)(?=.+[!@#$%^&*])[^$%@#&*-].*|(?=.*\d.*\d)[A-Za-z0-9]+)"
_PUBLIC_WORD = (
    r"(?i)sha\d|aes\d|base\d\d|utf\d|md5|x509|rfc\d|iso\d|int\d|pbkdf|argon|25519|@v\d|(?-i:[a-z]Password)"
    r"|\A(?![a-f]++\d++\Z)(?:0x)?[0-9a-f]++\Z|\A\d++[a-z]++\Z"
    r"|\A(?:python|node|ubuntu|win|issue|line|py|cp|windows)\d++\Z"
)
_KEY = r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?![0-9a-f]++\Z)(?=.*\d)[A-Za-z0-9]{20,}"
_OTHER_NAME = r"(?<![a-z])(?:ids?|uuid|commit|hash|checksum|session|request|trace|user(?:name)?)[\"']?[ :=\"']{1,4}\Z"


def find_nearby(stem: str, text: str, lowered: str) -> Iterator[Span]:
    if stem in _PASSWORD_WORDS:
        for start, end in _candidates(_PASSWORD_WORDS[stem], text, lowered):
            if _is_password(text[start:end]):
                yield start, end, "a password"
    if stem in _KEY_WORDS:
        for start, end in _candidates(_KEY_WORDS[stem], text, lowered):
            if compiled(_KEY).fullmatch(text, start, end) and is_generated(text[start:end]):
                yield start, end, "a key or token"


def _candidates(word: str, text: str, lowered: str) -> Iterator[tuple[int, int]]:
    """The unbroken strings within reach of each `word`."""
    mentions = [mention.span() for mention in compiled(word).finditer(lowered)]
    edges = [(0, 0), *mentions, (len(text), len(text))]
    for (_, previous), (opens, closes), (following, _) in zip(edges, mentions, edges[2:], strict=False):
        # What lies past the next mention is nearer to that one, so crowded mentions cost no more than sparse ones.
        first, last = max(previous, opens - _REACH - _LONGEST), min(following, closes + _REACH)
        for found in compiled(_CANDIDATE).finditer(text, first, last + _LONGEST + 2):
            start, end = found.span()
            if start > last:
                break
            between = lowered[closes:start] if start > opens else lowered[end:opens]
            if len(between) > _REACH or compiled(_SENTENCE_END).search(between):
                continue
            if not compiled(_OTHER_NAME).search(lowered, max(0, start - 16), start):
                yield start, end


def _is_password(value: str) -> bool:
    return compiled(_PASSWORD).fullmatch(value) is not None and not compiled(_PUBLIC_WORD).search(value.rstrip("!"))
