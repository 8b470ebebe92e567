"""Session and peer ids in the alphabet that the server accepts."""

import re
from base64 import urlsafe_b64encode

from ..outbox import Outgoing, Session

_OUTSIDE_ALPHABET = re.compile(r"[^A-Za-z0-9_.@]+")


def session_id(prefix: str, session: Session) -> str:
    return "__".join(_cleaned(piece) or "unknown" for piece in (prefix, session.harness, session.name))


def peer_id(message: Outgoing) -> str:
    if message.role == "assistant":
        pieces = message.peer_id.split("/")
        if message.model and message.peer_id.endswith(f"/{message.model}"):
            # A model's name may hold slashes of its own.
            pieces = [*message.peer_id.removesuffix(f"/{message.model}").split("/", 1), message.model]
        name = "__".join(_cleaned(piece) or "unknown" for piece in pieces)
        return name if name.count("@") < 2 else name.replace("@", "-")
    if message.peer_id.startswith("ext-"):
        return message.peer_id
    name = _cleaned(message.peer_id)
    if name and name.count("@") < 2 and not name.startswith("ext-"):
        return name
    return f"ext-{urlsafe_b64encode(message.peer_id.encode()).decode().rstrip('=')}"


def _cleaned(piece: str) -> str:
    return _OUTSIDE_ALPHABET.sub("-", piece).strip("-.")
