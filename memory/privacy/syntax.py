"""Secrets known by the syntax around them: key blocks, URLs, headers and command lines."""

from collections.abc import Iterator

from .spans import Span, compiled
from .values import is_placeholder

_BREAK = r"(?:\s|\\{1,2}[nr])"
_KEY_LINE = (
    rf"(?:{_BREAK}|[\"',+>#]){{0,40}}+(?:(?:proc-type|dek-info|version|comment):[^\n\\]{{0,80}}+|[a-z0-9+/=]{{16,}}+)"
)
_KEY_LABEL = r"[a-z0-9 ]{0,30}?private key(?: block)? ?-{4,5}"
_ARGUMENT = r"""(?P<secret>"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|[^\s"'`-][^\s"'`]*+)"""
_TWELVE_WORDS = r"(?: is:?|[\"']? ?[:=]) ?[\"']?(?P<secret>(?:(?!the |and )[a-z]{3,8}+ ){11,23}[a-z]{3,8}+)"
_URL_PART = r"[^\s\"'`<>&#)\\]"


def _option(program: str, option: str) -> str:
    return rf"{program}(?:[ \t]++(?:\\\n\s{{0,40}}+)?[^\s|;&]{{1,200}}+){{0,12}}?[ \t]++{option}"


_PRIVATE_KEY = (
    rf"(?P<secret>-{{4,5}} ?begin {_KEY_LABEL}(?:(?:[^-]|-(?!---))*+-{{4,5}} ?end {_KEY_LABEL}"
    rf"|(?:{_KEY_LINE})++(?:{_BREAK}{{1,4}}+[a-z0-9+/=]{{1,15}}+(?![^\n\"\\]))?|{_BREAK}{{0,4}}+mi[a-z0-9+/]++))"
)
_BASE64_LINES = rf"(?!(?<=\\)[nr])[a-z0-9+/=]{{16,}}+(?:{_BREAK}{{1,40}}+[a-z0-9+/=]{{16,}}+)*+"
# The second branch steps over other base64, which would otherwise be read again from each of its characters.
_END_OF_PRIVATE_KEY = (
    rf"(?P<secret>{_BASE64_LINES}(?:{_BREAK}{{1,40}}+[a-z0-9+/=]{{1,15}}+)?{_BREAK}{{0,40}}+-----end {_KEY_LABEL})"
    rf"|{_BASE64_LINES}"
)
_URL_PASSWORD = r"://[^\s/:\"'<>]{0,100}+:(?!\d{1,5}[/?])(?P<secret>[^\s/\"<>]{1,200}|[^\s@\"<>]{1,100})@(?=[\w\[$<{])"
_URL_SIGNATURE = (
    r"[?&;#](?:sig|(?:x-amz-|x-goog-)?signature|code|jwt|session_?(?:id)?|sid|ticket|appid)="
    rf"(?P<secret>{_URL_PART}{{16,}}+)"
)
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|office\.com/webhook(?:b2)?"
    rf"|/bot/v2/hook|hooks\.zapier\.com/hooks/catch)/(?P<secret>{_URL_PART}{{12,}}+)"
)
_AUTHORIZATION = (
    r"authorization\\?[\"']?\]?[ \t]{0,4}[:=,][ \t]{0,4}\\?[\"'`]?(?:bearer|basic|token|bot|apikey|negotiate|ssws)"
    r"[ \t]{1,4}(?P<secret>(?![a-z]{1,14}[ ,.][a-z ])[a-z0-9][a-z0-9_.+/=~:|-]{5,}+)"
)
_COOKIE = (
    r"cookie\\?[\"']?[: ][ \t]{0,4}\\?[\"']?[\w.-]{1,60}+=(?=[^\n\"'`\\]{8})"
    r"(?P<secret>[^\s\"'`;\\]++(?:; ?[\w.-]{1,60}+=[^\s\"'`;\\]*+)*+)"
)
_PIPED_PASSWORD = rf"echo (?:-n )?{_ARGUMENT} ?\| ?(?:sudo -s\b|(?:sudo )?chpasswd|[^\n|]{{0,80}}--password-stdin)"
_QUOTED = r"""(?P<secret>"[^"\n]{4,200}+"|'[^'\n]{4,200}+')"""
_CALL_WITH_PASSWORD = (
    r"(?:login|auth|credentials?|authenticate|getconnection) ?=? ?[(\[](?:[\w.]{1,40}+, ?)?"
    rf"""(?:"[^"\n]{{1,100}}+"|'[^'\n]{{1,100}}+'), ?{_QUOTED}[)\]]"""
)
_USER_AND_PASSWORD = (
    r"(?:log ?in(?: with| as|:)|cred(?:ential)?s(?: are:?|:)|账[号户](?:和|/)?密码[是为:：]{1,2})"
    r" ?[\w.@-]{2,60}+(?: ?/ ?|:)"
    r"(?P<secret>(?=[!-~]{0,40}\d)(?!/|\d{1,5}\b|oauth)[!#-&(-+\--_a-~]{6,80}+)"
)
_ORACLE_LOGIN = r" ?\w{1,40}+/(?P<secret>[^\s\"']{1,100})@\w"
_SECRET_KEY = r"sk(?<![a-z]sk)[\"']? ?[:=：是为] ?[\"']?(?P<secret>(?=[a-z]{0,30}+\d)[a-z0-9-]{20,}+)"
_TAKE_A_PASSWORD_AS_P = r"(?:sqlcmd|mongo(?:sh|dump|restore)|(?:docker|podman|az|oc) login)"
_PASSWORD_OPTION = r"--pass(?:word|wd|phrase)? (?!(?:flag|option|argument|is|to|and|or|for)\b)" + _ARGUMENT
_PIN = r"pin(?<![a-z]pin)(?: code| number|码)?(?: is |[\"']? ?[:=：是] ?[\"']?)(?P<secret>\d{4,8}+)(?![\w-]|\.\d)"

# Rules are (trigger, kind, pattern), and see the text in lower case. A pattern runs only if the text holds its
# trigger, and a trigger is looked for only if the text holds the cheaper mark that it is filed under.
# The mark "0" stands for any digit.
_RULES = {
    "----": (("private key", "a private key", _PRIVATE_KEY), ("-----end", "a private key", _END_OF_PRIVATE_KEY)),
    "/": (
        ("://", "a password in a URL", _URL_PASSWORD),
        ("://", "a token in a URL", r"://(?P<secret>(?=[a-z_-]{0,40}+\d)[\w-]{20,}+)(?::|:x-oauth-basic)?@"),
        ("://", "a secret in a URL", _URL_SIGNATURE),
        ("hook", "a webhook address", _WEBHOOK),
    ),
    "$": (("$", "a password hash", r"(?P<secret>\$(?:2[abxy]|argon2i?d?|apr1|[156y])\$[a-z0-9./$=,+]{20,}(?<![.,]))"),),
    ":": (
        (":aa", "a Telegram token", r"(?<!\d)(?P<secret>\d{6,12}+:aa[a-z0-9_-]{30,}+)"),
        ("@tcp(", "a password", r"(?<=\w):(?P<secret>[^\s:\"']{1,100})@tcp\("),
    ),
    "|": (("echo ", "a password", _PIPED_PASSWORD),),
    "(": tuple((word, "a password", _CALL_WITH_PASSWORD) for word in ("login", "auth", "credential", "getconnection")),
    "@": tuple((tool, "a password", tool + _ORACLE_LOGIN) for tool in ("sqlplus", "oracle:thin:")),
    "=": (("cookie", "a cookie", _COOKIE),),
    "'": (("identified ", "a password", r"identified (?:with \w{1,40} )?by (?P<secret>'[^'\n]{1,200}+')"),),
    " -": (
        ("curl ", "a password", _option("curl", r"(?:-u ?|--user[ =])[\"']?[^\s:]{1,100}+:(?P<secret>[^\s\"'`]++)")),
        ("mysql", "a password", _option("mysql(?:dump|admin)?", r"-p(?!\d{1,5}\b)" + _ARGUMENT)),
        (" -p", "a password", _option(_TAKE_A_PASSWORD_AS_P, "-p " + _ARGUMENT)),
        ("mariadb", "a password", _option("mariadb(?:-dump)?", r"-p(?!\d{1,5}\b)" + _ARGUMENT)),
        ("ldap", "a password", _option("ldap(?:search|add|modify|delete)", "-w " + _ARGUMENT)),
        ("zip -p ", "a password", "zip -p " + _ARGUMENT),
        ("7z ", "a password", _option("7z", "-p" + _ARGUMENT)),
        ("smbclient", "a password", _option("smbclient", r"-u ?[^\s%]{1,100}+%" + _ARGUMENT)),
        ("securestring", "a password", r"convertto-securestring (?:-string )?" + _QUOTED),
        ("secret set ", "a secret", _option("secret set", "(?:-b|--body)[ =]" + _ARGUMENT)),
        ("sshpass", "a password", "sshpass -p ?" + _ARGUMENT),
        ("redis-cli", "a password", _option("redis-cli", "-a " + _ARGUMENT)),
        ("--pass", "a password", _PASSWORD_OPTION),
    ),
    "z": (("authorization", "an authorization header", _AUTHORIZATION),),
    "0": (
        *((word, "a password", _USER_AND_PASSWORD) for word in ("login", "log in", "cred", "密码")),
        ("login ", "a key or token", r"(?:wandb|vault|cargo) login (?P<secret>[a-z0-9][\w.-]{19,}+)"),
        ("bearer ", "a bearer token", r"bearer (?P<secret>(?=[a-z_.-]{0,40}+\d)[a-z0-9_.+/=~|-]{10,}+)"),
        ("sk", "a key or token", _SECRET_KEY),
        ("pin", "a PIN", _PIN),
    ),
    "": (
        ("mnemonic", "a recovery phrase", "mnemonic" + _TWELVE_WORDS),
        (" phrase", "a recovery phrase", "(?:seed|recovery) phrase" + _TWELVE_WORDS),
    ),
}  # fmt: skip
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


def find_by_syntax(text: str, lowered: str) -> Iterator[Span]:
    marks = lowered.encode("ascii", "ignore").translate(_DIGITS_AS_ZERO).decode()
    for mark, rules in _RULES.items():
        if mark in marks:
            for trigger, kind, pattern in rules:
                if trigger in lowered:
                    yield from _matches(pattern, kind, text, lowered)


def _matches(pattern: str, kind: str, text: str, lowered: str) -> Iterator[Span]:
    for found in compiled(pattern).finditer(lowered):
        start, end = found.span("secret")
        if text.startswith(('"', "'"), start):
            start, end = start + 1, end - 1
        if found["secret"] and not is_placeholder(text[start:end]):
            yield start, end, kind


def find_private(lowered: str) -> Iterator[Span]:
    """`<private>` spans. They nest, and one left open runs to the end."""
    depth = start = 0
    for tag in compiled(r"<(/?)private\s{0,8}>").finditer(lowered):
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), "text marked private"
    if depth:
        yield start, len(lowered), "text marked private"
