"""What a value that follows a secret's name can be, other than the secret."""

from .randomness import looks_random, without_hashes
from .spans import REDACTED, compiled

_PLACEHOLDER = (
    r"\$(?:[{(]|[A-Z][A-Z0-9_]*+\Z|[a-z_]++\Z|\d\Z|env:)|\{\{|[#%]?\{(?:[a-zA-Z_.]*+(?:[}(\[!]|\Z)|\d\})"
    r"|(?:%(?:\(\w++\))?[srvq]\W?)++\Z|%\w++%\Z"
    r"|<[^<>]*+>\Z|\[[a-zA-Z _]++\]\Z|(?:\w{1,8}[-_]){0,3}(?:[xX]{3,}+|[*•.…]++)\Z|[\W_]*+\Z"
    r"|(?i:(?:\w{1,8}[-_])?your[-_ ]?[a-z_ -]*+\Z|[a-z_ -]{1,40}[-_ ]here\Z|(?:redacted|placeholder|todo|tbd)\Z)"
)

# Types, literals and the words that are said about a secret rather than as one.
_ORDINARY = """
    a above absent an and any anything are argument array as at await bad bcrypt before below blank bool boolean
    broken buffer bytes cannot case char common correct default different empty enough enter env environment error
    false field fine for forgot from function gone good hash here hidden in incorrect input int integer invalid is it
    keychain known lambda length long lost match must new nil no none not nothing now null number object of off ok
    okay old omit on only option optional or parameter pass passwd password plain plaintext please present prompt
    public pwd read reset right safe same secret secure self sensitive sent set short shown simple something stale
    still str string strong text that the there this to token too true type undefined unique unknown unset valid value
    varchar void weak what with wrong written yes your yours
"""
_ORDINARY_WORDS = frozenset(_ORDINARY.split())
_ADJECTIVE_ENDINGS = ("ed", "ing", "ly", "ble", "ive", "ory", "ary", "less")

_REFERENCE = (
    r"[*&@!:]{0,2}[A-Za-z_]\w*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)++!?\Z|[A-Z]++(?:_[A-Z0-9]++)++\Z"
    r"|[A-Z]\w{0,30}(?:Key|Token)(?:Types?)?\Z"
)
_LOCATION = (
    r"(?:~|\.\.?)?/[\w.-]++/|[a-z]{2,10}://|[\w./-]{1,100}\.(?:txt|json|pem|key|env|ya?ml|md|py|[jt]sx?|go)(?::\d++)?\Z"
)
_MEASURE = (
    r"(?i)(?:sha|aes|rsa|hs|rs|es|utf|base|md|argon|pbkdf|oauth|ed|u?int|[uiv])-?\d{1,5}+(?:id|-[a-z]{1,10})?\Z"
    r"|\d{1,4}+\+?-?(?:char(?:acter)?s?|bits?|bytes?|digits?)\Z"
)


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret: `$TOKEN`, `<your key>`, `****`, or an earlier redaction."""
    return value.startswith(REDACTED) or compiled(_PLACEHOLDER).match(value) is not None


def is_location(value: str) -> bool:
    """Whether it is a file or a URL, where the secret is kept."""
    return compiled(_LOCATION).match(value) is not None and not _is_long_and_random(value)


def is_reference(value: str) -> bool:
    """Whether it is a name in code: `settings.db.login`, `DB_LOGIN`."""
    return compiled(_REFERENCE).match(value) is not None and not _is_long_and_random(value)


def is_expression(value: str) -> bool:
    """Whether it opens a call, an index or a collection."""
    call = compiled(r"!?[(\[{]|<[a-zA-Z_-]++\Z|[*&!]?([A-Za-z_][\w.:?]*+)(?:[(\[]|<[A-Za-z]|!\()").match(value)
    return call is not None and not (
        call[1] and compiled(r"\d[a-zA-Z]|\A.{1,3}\d").search(call[1]) and looks_random(call[1])
    )


def is_ordinary(value: str) -> bool:
    """Whether it reads as a remark or a type: `required`, `str`, `Enter your password`."""
    words = compiled(r"[\s-]").split(value.lower().rstrip(": "))
    ordinary = [word in _ORDINARY_WORDS or (word.isalpha() and word.endswith(_ADJECTIVE_ENDINGS)) for word in words]
    return sum(ordinary) * 2 >= len(words) if " " in value else all(ordinary)


def is_wordlike(value: str) -> bool:
    """Whether it could be a word, a name in code or a measure (`user_input`, `sha256`), as generated secrets cannot."""
    if compiled(r"[*&]{0,2}(?:[^\W\d]|[ '’/-])++[?:]?\Z").match(value):
        return len(value) < 12 or not value.isascii() or not looks_random(value)
    return compiled(_MEASURE).match(value) is not None


def is_generated(value: str) -> bool:
    """Whether it is random or hexadecimal: under a secret's name, a hash is no longer taken for public."""
    return looks_random(value) or len(without_hashes(value)) <= len(value) - 16


def _is_long_and_random(value: str) -> bool:
    return len(value) >= 16 and looks_random(without_hashes(value))
