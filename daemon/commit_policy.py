"""When a live session commits: on reaching a number of tokens, or after a quiet spell."""

from collections.abc import Mapping
from dataclasses import dataclass

from .committer import HoldBack
from .settings import CommitPolicy

SessionKey = tuple[str, str]


@dataclass
class _Pending:
    policy: CommitPolicy
    tokens: int = 0
    idle_at: float = 0


class CommitClock:
    """Times are monotonic seconds. A session that it does not know is owed its commit at once."""

    def __init__(self) -> None:
        self._pending: dict[SessionKey, _Pending] = {}

    def note(self, harness: str, tokens: Mapping[str, int], policy: CommitPolicy, now: float) -> None:
        for session, count in tokens.items():
            pending = self._pending.setdefault((harness, session), _Pending(policy))
            pending.tokens += count
            pending.idle_at = now + policy.commit_idle_seconds

    def take_due(self, now: float) -> HoldBack:
        """What a commit made now must hold back. The rest then counts as committed."""
        self._pending = {key: pending for key, pending in self._pending.items() if pending.idle_at > now}
        hold_back: dict[SessionKey, int | None] = dict.fromkeys(self._pending)
        for key, pending in self._pending.items():
            if pending.tokens >= pending.policy.commit_token_threshold:
                hold_back[key], pending.tokens = pending.policy.keep_recent_count, 0
        return hold_back

    def seconds_to_next(self, now: float, at_most: float) -> float:
        return max(0, min([at_most, *(pending.idle_at - now for pending in self._pending.values())]))
