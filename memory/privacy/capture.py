"""What automatic capture leaves alone, besides secrets: addresses, accounts and passing arrangements."""

from .spans import REDACTED, compiled

_UNFIT = {
    "redacted text": REDACTED,
    "a URL": r"[a-z]://[^\s]|\bwww\.[a-z0-9]",
    "an email address": r"[a-z0-9]@(?:[a-z0-9-]{1,63}+\.){1,8}[a-z]{2}",
    "an account": (
        r"\b(?:(?:my|our) (?:[a-z]{1,20} )?(?:user ?name|login|account)|account (?:name|number|id|no)|iban|ssn"
        r"|passport(?: number)?|(?:card|phone|mobile|social security) number)(?: is | ?[:=#] ?)"
        r"(?!(?:an?|the|not|in|on|required)\b)\S"
        r"|\b(?:user ?name|login|account)(?: ?[:=] ?\S| is (?:[`\"']|[a-z]{1,30}+[\d_@]|(?:admin|root)\b))"
        r"|\b(?:log|sign)(?:ged|ed)? ?in as \S|[a-z0-9]@(?:\d{1,3}\.){3}\d"
        r"|(?:[账帐帳][号户號戶]|用户名|登录名|卡号|手机号码?|电话(?:号码)?|身份证号?码?|微信号?|qq ?号?)"
        r" ?(?:[是为為:：] ?[a-z0-9`\"'“+]|\d{5})"
    ),
    "a card, phone or identity number": (
        r"(?<![\w.-])(?:(?:\d{4}[ -]){3}\d{4}|[3-6]\d{14,18}|\d{17}[\dx]|1[3-9]\d[ -]?\d{4}[ -]?\d{4}"
        r"|\+\d(?:[ ()-]{0,2}\d){8,14}|\(\d{3}\) ?\d{3}[ .-]\d{4}|\d{3}[.-]\d{2,3}[.-]\d{4}"
        r"|[a-z]{2}\d\d ?[a-z0-9]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?)(?![\w-])"
    ),
    "a sign of being temporary": (
        r"\b(?:for (?:now|today|tonight|the (?:moment|time being|rest of (?:the day|today)))|temporarily|right now"
        r"|at the moment|(?:just|only) (?:this once|today)|this time(?! ?zone)|in the meantime"
        r"|until (?:tomorrow|further notice)|(?:for|in|during) this (?:one )?(?:session|chat|conversation|task|pr|run)"
        r"|as a (?:stopgap|one-off)|(?:is|it's|just|only) temporary"
        r"|temp(?:orary)? (?:fix|workaround|hack|measure|solution|change))\b"
        r"|[临臨][时時](?!文件|目录|表|变量|檔)|[暂暫][时時且]|暂不|[这這本]一?次|今天先|目前先|先这样|先凑合|眼下"
    ),
}


def find_unfit(text: str) -> str | None:
    lowered = text.lower()
    return next((reason for reason, pattern in _UNFIT.items() if compiled(f"(?a){pattern}").search(lowered)), None)
