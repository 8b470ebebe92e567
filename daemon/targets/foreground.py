"""A command's side of the targets: it sends and waits for the outcome, or says what sending would cost."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping

import anyio
from anyio.to_thread import run_sync

from ...adapters.base import Message
from ...memory.errors import LoredError
from ..views import TargetReport
from ..workspace import Workspace
from .base import Failure, Target
from .outbox import Outgoing, Session

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 8

Unread = Mapping[tuple[str, str], Mapping[str, Message]]
"""For a harness and session, the messages that the journal lacks, by key."""


def send_history(target: Target, patience: float, on_wait: Callable[[str], None], *, reset: bool) -> TargetReport:
    """`patience` is the seconds of failure without progress after which it gives up."""
    outbox = target.outbox
    outbox.admit_history(outbox.selection.harnesses)
    target.prepare_backfill(reset=reset)
    error = None
    try:
        anyio.run(_drain, target, patience, on_wait)
    except LoredError as failure:
        error = str(failure)
    unsent = outbox.unsent()
    if not error and target.set_aside:
        error = (
            f"{target.set_aside:,} of the messages failed and were set aside; `{target.retried_by}` tries them again"
        )
    waiting = unsent["waiting"] + unsent["unsure"]
    return TargetReport(
        messages=target.delivered, tokens=None, waiting=waiting, detail=target.status()["detail"], error=error
    )


def send_committed(target: Target) -> None:
    target.outbox.admit({})
    try:
        anyio.run(_drain, target, 0, None)
    except LoredError as error:
        raise LoredError(f"committed here, but {target.name} is behind: {error}") from None


def rehearse(workspace: Workspace, target: Target, unread: Unread, *, reset: bool) -> TargetReport:
    outbox = target.outbox
    fresh = defaultdict[tuple[str, str], list[Outgoing]](list)
    for session, by_key in unread.items():
        for key, message in by_key.items():
            if not outbox.owner_only or (message.role == "user" and _is_owners(workspace, session[0], message)):
                fresh[session].append(Outgoing(key, message.id, message.role, message.time, message.text))
    stored = {(session.harness, session.name): session for session in outbox.selected_sessions()}
    messages = tokens = 0
    for name in stored.keys() | fresh.keys():
        session = stored.get(name) or Session(0, *name)
        unsent = [*outbox.messages(session, "waiting"), *outbox.messages(session, None), *fresh[name]]
        estimate = target.estimate(session, unsent, reset=reset)
        messages, tokens = messages + estimate.messages, tokens + estimate.tokens
    return TargetReport(messages=messages, tokens=tokens, waiting=0, detail=target.status()["detail"], error=None)


async def _drain(target: Target, patience: float, on_wait: Callable[[str], None] | None) -> None:
    delivered, backoff, deadline = -1, FIRST_BACKOFF_SECONDS, 0.0
    while True:
        try:
            if (delay := await target.attempt()) is None:
                return
            is_unsure = (await run_sync(target.outbox.unsent))["unsure"]
            reason = "waiting to see whether an interrupted request arrived" if is_unsure else "waiting for its turn"
            deadline += delay
        except Failure as failure:
            if target.delivered > delivered:
                delivered, backoff, deadline = target.delivered, FIRST_BACKOFF_SECONDS, time.monotonic() + patience
            left = deadline - time.monotonic()
            if not failure.may_pass or failure.retry_after >= left:
                raise
            delay, backoff = max(min(backoff, left), failure.retry_after), min(backoff * 2, MAX_BACKOFF_SECONDS)
            reason = f"{failure}; trying again"
        if on_wait:
            on_wait(f"{target.name}: {reason}")
        await anyio.sleep(delay)


def _is_owners(workspace: Workspace, harness: str, message: Message) -> bool:
    return message.owner or message.sender_id in workspace.settings.harness(harness).owner_ids
