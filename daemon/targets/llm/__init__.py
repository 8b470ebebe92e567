"""The LLM extractor: a model reads the owner's committed turns, and what their own words bear out is captured."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from anyio.to_thread import run_sync

from ....memory.model import Capture, Event, Source
from ....memory.tokens import estimate_tokens
from ...workspace import Workspace
from ..base import Estimate, Failure, Target
from ..outbox import Outbox, Outgoing, Selection, Session
from .budget import Budget
from .chat import INSTRUCTIONS, Chat, Suggestion
from .evidence import OwnWords

BATCH_TURNS = 6
BATCH_BYTES = 4_000
# A turn whose request has gone wrong this often is set aside.
MOST_TRIES = 3


class _Turn(NamedTuple):
    message: Outgoing
    words: OwnWords


class LlmExtractor(Target):
    name = "llm"
    retried_by = "lored backfill"

    def __init__(self, workspace: Workspace, selection: Selection) -> None:
        self._settings = settings = workspace.settings.llm
        super().__init__(workspace, Outbox(workspace, f"{self.name}\0{settings.url}", selection, owner_only=True))
        self._budget = Budget(workspace.home.state / "llm-tokens.json", settings.daily_tokens)
        self._failed_tries = Counter[str]()
        self._unsaved: tuple[list[Capture], list[Outgoing]] | None = None

    def describe(self) -> list[str]:
        settings = self._settings
        return [f"{settings.model} at {settings.url}", self._budget.describe()]

    def prepare_backfill(self, *, reset: bool) -> None:
        self.outbox.retry_set_aside()

    def estimate(self, session: Session, unsent: Sequence[Outgoing], *, reset: bool) -> Estimate:
        turns = _with_words([*unsent, *self.outbox.messages(session, "set aside")])
        requests = -(-len(turns) // BATCH_TURNS)
        tokens = sum(estimate_tokens(turn.words.text) for turn in turns) + requests * estimate_tokens(INSTRUCTIONS)
        return Estimate(len(turns), tokens)

    async def deliver(self) -> float | None:
        await self._save()
        if not (sessions := await run_sync(self.outbox.sessions)):
            return None
        async with Chat(self._settings) as chat:
            # Newest first, so that each day's tokens go to recent words before the rest of a long backfill.
            for session in reversed(sessions):
                turns = await run_sync(self._waiting, session)
                while turns:
                    batch = self._next_batch(turns)
                    if not await run_sync(self.outbox.still_holds, [turn.message for turn in batch]):
                        break
                    if not await run_sync(self._budget.charge, cost := chat.most_tokens(_texts(batch))):
                        return None
                    if await self._read(chat, session, batch, cost):
                        del turns[: len(batch)]
        return None

    def _waiting(self, session: Session) -> list[_Turn]:
        messages = self.outbox.messages(session, "waiting")
        turns = _with_words(messages)
        if wordless := set(messages).difference(turn.message for turn in turns):
            self.outbox.mark(wordless, "sent")
        return turns

    def _next_batch(self, turns: list[_Turn]) -> list[_Turn]:
        """After a bad reply each turn goes alone, which shortens the reply and finds the turn at fault."""
        batch = turns[:1]
        for turn in turns[1:BATCH_TURNS]:
            has_failed = any(each.message.key in self._failed_tries for each in (batch[0], turn))
            if has_failed or len("".join(_texts([*batch, turn])).encode()) > BATCH_BYTES:
                break
            batch.append(turn)
        return batch

    async def _read(self, chat: Chat, session: Session, batch: list[_Turn], charged: int) -> bool:
        """True if the batch is done with."""
        try:
            completion = await chat.complete(_texts(batch))
        except Failure as failure:
            # Without an answer, or behind a gateway's, the model may have run to its limit.
            if not failure.sent or (failure.status and failure.status < 500) or failure.status == 503:
                await run_sync(self._budget.correct, charged, 0)
            if failure.sent and (failure.blames_content or failure.status in (None, 500, 504)):
                await self._count_failure(batch)
            if failure.blames_content:
                # As a failure that may pass: the backoff keeps a wrong setting from setting everything aside at once.
                raise Failure(f"{failure}; check model, limit_field and extra") from None
            raise
        if completion.usage and completion.usage.total_tokens > 0:
            await run_sync(self._budget.correct, charged, completion.usage.total_tokens)
        if (suggestions := completion.suggestions()) is None:
            return await self._count_failure(batch)
        self._unsaved = await run_sync(self._captures, session, batch, suggestions), [turn.message for turn in batch]
        await self._save()
        return True

    async def _count_failure(self, batch: list[_Turn]) -> bool:
        """True if that sets the batch aside."""
        self._failed_tries.update(turn.message.key for turn in batch)
        if self._failed_tries[(message := batch[0].message).key] < MOST_TRIES:
            return False
        await self.give_up_on(message)
        del self._failed_tries[message.key]
        return True

    def _captures(self, session: Session, batch: list[_Turn], suggestions: list[Suggestion]) -> list[Capture]:
        captures: list[Capture] = []
        for message, words in batch:
            source = Source(session.harness, session.name, message.id, message.key)
            for found in filter(None, (words.vouch_for(each, trusted=self._settings.trusted) for each in suggestions)):
                event = Event(min(message.time, time.time()), found.strength, f"llm:{self._settings.model}", source)
                captures.append(
                    Capture(found.text, found.kind, None if found.is_global else message.project, event, found.score)
                )
        return captures

    async def _save(self) -> None:
        """While the Markdown waits for a person the reply is kept, so that it is not paid for again and again."""
        if self._unsaved:
            captures, messages = self._unsaved
            # Store first, outbox second: dying between them only asks the model again.
            await run_sync(self._workspace.store.capture, captures)
            await self.note_sent(messages)
            self._unsaved = None
            for message in messages:
                self._failed_tries.pop(message.key, None)


def _with_words(messages: Sequence[Outgoing]) -> list[_Turn]:
    return [_Turn(message, words) for message in messages if (words := OwnWords(message.text)).is_quotable]


def _texts(batch: Sequence[_Turn]) -> list[str]:
    return [turn.words.text for turn in batch]
