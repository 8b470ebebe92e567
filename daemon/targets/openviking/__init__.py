"""The OpenViking target: replays sessions to a server, several at a time."""

from collections.abc import Sequence
from functools import cached_property

import anyio
from anyio.to_thread import run_sync

from ....memory.tokens import estimate_tokens
from ...workspace import Workspace
from ..base import Estimate, Failure, Target
from ..outbox import Outbox, Outgoing, Selection, Session
from .copies import Copies
from .importer import Importer, Row, behind_cursors
from .names import session_id
from .server import Server
from .visit import Visit

SESSIONS_AT_ONCE = 8
# The server's own prompts, which every commit pays for; see docs/openviking.md.
TOKENS_PER_COMMIT = 8_200


class OpenViking(Target):
    name = "openviking"
    shutdown_seconds = 5
    retried_by = "lored backfill --reset"

    def __init__(self, workspace: Workspace, selection: Selection) -> None:
        self._settings = settings = workspace.settings.ingest
        address = "\0".join(
            (self.name, settings.server_url, settings.account, settings.user, settings.session_id_prefix)
        )
        super().__init__(workspace, Outbox(workspace, address, selection))
        self._copies = Copies(workspace.journal, self.outbox)
        self._importer = Importer(settings.state_dir)
        self._is_backfill = False

    def describe(self) -> list[str]:
        owed = len(self._copies.owing())
        return [self._settings.server_url, *([f"{owed:,} sessions to commit"] if owed else [])]

    def whole_harnesses(self) -> set[str]:
        return set(self.outbox.selection.harnesses) if self._settings.run_uploads_history else set()

    def prepare_backfill(self, *, reset: bool) -> None:
        self._is_backfill = True
        if reset:
            self._copies.owe_reset(self._register(self.outbox.selected_sessions()))

    def estimate(self, session: Session, unsent: Sequence[Outgoing], *, reset: bool) -> Estimate:
        copy = self._copies.get(session)
        if reset:
            unsent = [*unsent, *self.outbox.messages(session, "sent"), *self.outbox.messages(session, "set aside")]
        elif unsent and not (copy and copy.horizon == 0):
            known = behind_cursors(self._rows_of(session), unsent).keys
            unsent = [message for message in unsent if message.key not in known]
        tokens = sum(estimate_tokens(message.text) for message in unsent)
        return Estimate(len(unsent), tokens + TOKENS_PER_COMMIT if unsent else 0)

    async def deliver(self) -> float | None:
        # A backfill asks even with nothing to send: the key may be wrong, or now be another user's.
        if not (self._is_backfill or await run_sync(self._sessions_with_work)):
            return None
        with self._importer.kept_out():
            async with Server(self._settings) as server:
                if await run_sync(self._copies.note_identity, await server.identity()) and self._is_backfill:
                    await run_sync(self.outbox.admit_history, self.outbox.selection.harnesses)
                await run_sync(self._copies.become_heir)
                return await self._visit_all(server, await run_sync(lambda: self._register(self._sessions_with_work())))

    async def _visit_all(self, server: Server, sessions: list[Session]) -> float | None:
        """One session's trouble holds up no other, unless it is the server's."""
        queue, delays, errors = sessions[::-1], list[float](), list[Exception]()
        in_a_row = 0

        async def work() -> None:
            nonlocal in_a_row
            while queue:
                try:
                    if (delay := await self._visit(server, queue.pop())) is not None:
                        delays.append(delay)
                    in_a_row = 0
                except Exception as error:
                    errors.append(error)
                    in_a_row += 1
                    if in_a_row > SESSIONS_AT_ONCE or _concerns_every_session(error):
                        queue.clear()

        async with anyio.create_task_group() as group:
            for _ in range(SESSIONS_AT_ONCE):
                group.start_soon(work)
        if errors:
            raise next(filter(_concerns_every_session, errors), errors[0])
        return min(delays, default=None)

    async def _visit(self, server: Server, session: Session) -> float | None:
        if not (copy := await run_sync(self._copies.get, session)):
            return None
        rows, patience = self._rows_of(session), self._settings.settle_seconds
        return await Visit(server, self, self._copies, session, copy, rows, patience).run()

    def _sessions_with_work(self) -> list[Session]:
        return list(dict.fromkeys([*self.outbox.sessions(), *self._copies.owing()]))

    def _register(self, sessions: list[Session]) -> list[Session]:
        entries: list[tuple[Session, str, bool]] = []
        for session in sessions:
            rows = self._rows_of(session)
            if not self._copies.get(session):
                name = rows[0].name if rows else session_id(self._settings.session_id_prefix, session)
                entries.append((session, name, any(row.needs_commit for row in rows)))
        if entries:
            self._copies.add(entries)
        return sessions

    def _rows_of(self, session: Session) -> list[Row]:
        return self._importer_rows.get((session.harness, session.name), [])

    @cached_property
    def _importer_rows(self) -> dict[tuple[str, str], list[Row]]:
        return self._importer.rows() if self._copies.heir() in (None, self.outbox.id) else {}


def _concerns_every_session(error: Exception) -> bool:
    if not isinstance(error, Failure):
        return True
    return not error.sent or error.status in (401, 429, 502, 503) or error.retry_after > 0
