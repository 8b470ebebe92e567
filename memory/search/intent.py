"""Prompts that need no memory, however well a word of theirs matches one, and prompts that ask for one."""

import re

_LONGEST_ASIDE = 240  # characters; a longer prompt has more to it than its opening

_ASKS_FOR_A_LESSON = re.compile(
    r"""\bwhat(?:'s|\ is|\ are)\ an?\b | \bdifferences?\ between\b | \bdiffers?\ from\b | \bstands?\ for\b
    | \bwhat\ does\ .{1,40}\ (?:do|mean)\b | \bin\ (?:general|theory)\b | \bconceptually\b | \b(?:curious|curiosity)\b
    | 什么是 | (?:什么|啥)意思 | 区别 | 原理 | 缩写 | 全称 | 概念 | 好奇 | 科普""",
    re.VERBOSE,
)
_IMPERSONAL_QUESTION = re.compile(
    r"""^(?:what|who|why|is|are|was|does|did|how\ (?!do\b|to\b|should\b|can\b)\w+|explain|tell\ me)\b
    | 是(?:什么|啥|谁|哪|怎么回事) | 是.{1,12}吗 | 有(?:什么|啥) | 为什么要 | (?:和|跟|与).{1,20}哪个""",
    re.VERBOSE,
)
_DEFINITE = re.compile(r"\b(?:the|this|that|these|it|i|my)\b|我")
_OUR_WORK = re.compile(r"\b(?:we|our|here|project|repo|codebase)\b|我们|咱|这里|项目|仓库")
_ASKS_ABOUT_US = re.compile(
    r"""^(?:what|which|where|when|who|how|do|does|are|is|did)\b.{0,80}\b(?:we|our|(?:the|this)\ (?:project|repo))\b
    | (?:我们|咱|项目).{0,20}(?:什么|啥|哪|多少|怎么)""",
    re.VERBOSE,
)
_POINTS_AT_CODE = re.compile(
    r"""\b(?:this|that|these|those)\ (?:\w+\ )?
        (?:line|loop|variable|function|method|helper|array|list|dict|string|block|if|sentence|paragraph|word)s?\b
    | 这(?:[个两几一些]{0,2})\ ?(?:行|段|句|变量|函数|方法|循环|数组|结构体|类|if)""",
    re.VERBOSE,
)


def is_aside(prompt: str) -> bool:
    """A question of general knowledge ("what is a webhook?"), or a small edit to text that is already in view."""
    if len(prompt) > _LONGEST_ASIDE:
        return False
    prompt = prompt.strip().lower().replace("’", "'")
    if _OUR_WORK.search(prompt):
        return False
    if _ASKS_FOR_A_LESSON.search(prompt) or _POINTS_AT_CODE.search(prompt):
        return True
    return bool(_IMPERSONAL_QUESTION.search(prompt)) and not _DEFINITE.search(prompt)


def asks_about_us(prompt: str) -> bool:
    """A short question about how things are here: "which Node version do we use?"."""
    return len(prompt) <= _LONGEST_ASIDE and bool(_ASKS_ABOUT_US.search(prompt.strip().lower()))
