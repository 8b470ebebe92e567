"""The daily token cap. The most that a request can cost is charged before it is sent, so no crash can overspend."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ....memory.errors import LoredError
from ....memory.files import write_atomic


class _Spent(msgspec.Struct):
    day: str
    tokens: int


class Budget:
    """Not in the journal, so that it outlives a damaged one. Whoever charges it holds the target's lock."""

    def __init__(self, path: Path, cap: int) -> None:
        self.cap = cap
        self._path = path
        self._charged_on = ""

    def spent(self) -> int:
        try:
            saved = msgspec.json.decode(self._path.read_bytes(), type=_Spent)
        except FileNotFoundError:
            return 0
        except ValueError:
            raise LoredError(f"{self._path} is damaged; delete it to count today's tokens from zero") from None
        return saved.tokens if saved.day == today() else 0

    def describe(self) -> str:
        try:
            return f"{self.spent():,} of today's {self.cap:,} tokens used"
        except LoredError as error:
            return str(error)

    def charge(self, tokens: int) -> bool:
        """False, and nothing charged, if that would pass the cap."""
        if tokens > self.cap:
            raise LoredError(f"one request may cost {tokens:,} tokens; raise llm.daily_tokens above that")
        self._charged_on = today()
        if fits := (total := self.spent() + tokens) <= self.cap:
            self._save(total)
        return fits

    def correct(self, charged: int, used: int) -> None:
        if self._charged_on == today():
            self._save(max(0, self.spent() - charged + used))

    def _save(self, tokens: int) -> None:
        write_atomic(self._path, msgspec.json.encode(_Spent(self._charged_on, tokens)))


def today() -> str:
    return datetime.now(UTC).date().isoformat()
