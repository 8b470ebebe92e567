"""Ageing only reports: it gives a memory's state, and never changes the store."""

from typing import Literal, NamedTuple

from .activity import Tally
from .model import Memory

DAY = 86_400
DORMANT_DAYS = 90
DORMANT_DAYS_IF_ADOPTED = 120
DUE_DAYS = 180

State = Literal["active", "candidate", "dormant", "due", "archived"]


class Usage(NamedTuple):
    state: State
    injected: int
    active_at: float


def usage(memory: Memory, recent: Tally, now: float) -> Usage:
    injected = sum(each.injected + recent.injected[each.id] for each in memory.statements)
    active_at = max(max(each.active_at, recent.last.get(each.id, 0)) for each in memory.statements)
    return Usage(_state(memory, (now - active_at) / DAY), injected, active_at)


def _state(memory: Memory, idle_days: float) -> State:
    if memory.standing != "active":
        return "candidate" if memory.standing == "held" else memory.standing
    if memory.kind == "identity":
        return "active"
    if idle_days >= DUE_DAYS:
        return "due"
    return "dormant" if idle_days >= (DORMANT_DAYS_IF_ADOPTED if memory.adopted else DORMANT_DAYS) else "active"
