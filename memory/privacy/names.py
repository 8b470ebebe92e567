"""Which names hold a secret: `DB_PASSWORD` and `apiKey` do, `password_file` and `max_tokens` do not."""

from functools import lru_cache
from typing import Literal

from .spans import compiled

Holds = Literal["password", "key", "code", "hint"]
"""A password can be anything, and a key anything long. A code is never a word. A hint needs a random value."""

_STEMS = ("pass", "secret", "token", "key", "pw")
_STEMS_IN_CODE = ("auth", "cred", "sess", "salt", "psk")
FOREIGN_NAMES: dict[str, Holds] = {
    **dict.fromkeys(("密码", "密碼", "口令", "パスワード", "пароль", "contraseña", "비밀번호"), "password"),
    **dict.fromkeys(("密钥", "秘钥", "私钥", "密鑰", "金鑰", "令牌", "凭证", "授权码"), "key"),
}

_VARIANT = r"(?: (?:\d+|prod|production|staging|dev|test|live|old|new|base|value))?\Z"
_DESCRIPTION = (
    r"\b(?:ids?|file|path|dir|name|field|label|type|url|uri|endpoint|length|count|limit|header|prefix|arn|ref|at|sha"
    r"|pattern|regex|algorithm|fingerprint|address)\Z"
    r"|\b(?:public|pub|cache|primary|foreign|idempotency|partition|sort|page|eos|bos|pad|unk) (?:key|token)\Z"
)
# The first pattern that matches the name's words decides.
_MEANINGS: tuple[tuple[str, Holds | None], ...] = (
    (r"(?:sessionid|sessid|secret id|access key id)\Z", "hint"),
    (_DESCRIPTION, None),
    (
        r"(?:pass(?:word|wd|wort| ?phrase|code)| pwd?|\Apw|\bpsk|(?:db|require|store|ssh|smtp|mail|admin|user|root"
        r"|mysql|redis|pg|ftp|auth|proxy) ?pass)" + _VARIANT,
        "password",
    ),
    (
        r"(?:secret|.token|\bcredentials?|\bcreds|(?:api|access|secret|private|app|auth|account|license|master|signing"
        r"|encryption|client|admin|role|subscription) ?key)" + _VARIANT,
        "key",
    ),
    (r"\b(?:pass|pwd?|token)" + _VARIANT, "code"),
    (r"\b(?:keys?|auth|authorization|secrets?|tokens?|passwords?|salt)\b", "hint"),
)  # fmt: skip


def stems_in(lowered: str) -> list[str]:
    """The parts of a secret's name that the text holds. This is most of the work on prose, so few are tried."""
    stems = _STEMS + _STEMS_IN_CODE if "=" in lowered or ":" in lowered else _STEMS
    return [stem for stem in (stems if lowered.isascii() else (*stems, *FOREIGN_NAMES)) if stem in lowered]


@lru_cache(maxsize=1024)
def holds(name: str) -> Holds | None:
    words = " ".join(compiled(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++|[A-Z]+(?=[A-Z][a-z])|\d++").findall(name)).lower()
    return next((meaning for pattern, meaning in _MEANINGS if compiled(pattern).search(words)), None)


def names_a_secret(value: str) -> bool:
    """Whether the value is itself such a name, as in `password=new_password`."""
    return len(value) < 50 and value.replace("_", "").replace(".", "").isalpha() and holds(value) is not None
