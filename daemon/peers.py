"""Who said it: the peer id of a message."""

import re
from base64 import urlsafe_b64encode

from ..adapters.base import Message

_PLAIN = re.compile(r"(?!ext-)[ -~]+")


def peer_id(harness: str, message: Message, local_user: str) -> str:
    if message.role == "assistant":
        return "/".join(map(_ascii, filter(None, (harness, message.provider, message.model or "unknown"))))
    return _ascii(message.sender_id or message.sender or (local_user if message.owner else "unknown"))


def _ascii(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else f"ext-{urlsafe_b64encode(name.encode()).decode().rstrip('=')}"
