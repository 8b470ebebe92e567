"""What the service returns: plain JSON shapes, the same over the socket, in `--json` output and in MCP results."""

from datetime import UTC, datetime
from typing import Literal

from typing_extensions import TypedDict


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class SourceView(TypedDict):
    harness: str
    session: str
    message: str


class MemoryView(TypedDict):
    id: str
    text: str
    kind: str
    project: str | None
    state: Literal["active", "candidate", "dormant", "due", "archived"]
    reason: str | None
    """Why it is archived, or "held" for an agent's statement that awaits review."""
    via: str
    by_agent: bool
    created: str
    last_said: str
    last_active: str
    injected: int
    adopted: int
    sources: list[SourceView]


Highlights = list[tuple[int, int]]


class MemoryHit(MemoryView):
    score: float
    snippet: str
    highlights: Highlights


class MemoryPage(TypedDict):
    """Each count is of the matches that the other two filters let through."""

    total: int
    memories: list[MemoryHit]
    states: dict[str, int]
    kinds: dict[str, int]
    projects: dict[str, int]


class MessageView(TypedDict):
    harness: str
    session: str
    id: str
    role: str
    text: str
    time: str
    peer_id: str
    sender: str | None
    model: str | None
    project: str | None


class MessageHit(MessageView):
    score: float
    snippet: str
    highlights: Highlights


class MemoryDetail(MemoryView):
    details: str
    quotes: list[MessageView]
    """The latest messages that it came from."""
    replaced: list[MemoryView]
    replaced_by: MemoryView | None
    """What took its place, or for a held memory the rule that it contradicts."""


class WriteResult(TypedDict):
    action: Literal["added", "duplicate", "replaced", "held"]
    id: str
    text: str
    project: str | None
    replaced: list[MemoryView]
    contradicts: MemoryView | None


class Conflict(TypedDict):
    older: MemoryView
    newer: MemoryView


class Review(TypedDict):
    conflicts: list[Conflict]
    candidates: list[MemoryView]


class AgeingReport(TypedDict):
    dormant: list[MemoryView]
    due: list[MemoryView]
    archived: int


class PurgeResult(TypedDict):
    messages: int
    memories: int
    applied: bool
    untouched_files: list[str]
    """Damaged files that were set aside earlier, and may still hold the text."""


class ReprocessResult(TypedDict):
    messages: int
    redacted: int
    added: int
    removed: list[str]


class HarnessStatus(TypedDict):
    enabled: bool
    mode: str
    health: Literal["off", "ok", "behind", "drift", "error"]
    sources: int
    sessions: int
    messages: int
    backlog: int
    """Sources with unread changes."""
    backlog_bytes: int
    skipped: int
    last_message: str | None
    last_error: str | None
    drift: str | None


class TargetStatus(TypedDict):
    backlog: int
    last_error: str | None
    detail: str


class SessionStatus(TypedDict):
    harness: str
    session: str
    key: str
    messages: int
    last_message: str
    commit_owed: bool


class Status(TypedDict):
    running: bool
    paused: bool
    pid: int | None
    started: str | None
    version: str
    memory_dir: str
    messages: int
    memories: int
    candidates: int
    commits_owed: int
    problems: list[str]
    harnesses: dict[str, HarnessStatus]
    targets: dict[str, TargetStatus]


class SourceListing(TypedDict):
    name: str
    label: str
    enabled: bool
    why_off: str | None
    mode: str
    experimental: bool
    paths: list[str]
    found: list[str]
    """The paths that exist."""


class HarnessReport(TypedDict):
    sources: int
    sessions: int
    messages: int
    tokens: int
    skipped: int
    withheld: int
    """Messages of excluded folders or purged sources."""
    errors: list[str]


class TargetReport(TypedDict):
    messages: int
    tokens: int | None
    """In a dry run, an estimate of what the target's model would read."""
    waiting: int
    detail: str
    error: str | None


class BackfillReport(TypedDict):
    """What a backfill added, or would add."""

    dry_run: bool
    harnesses: dict[str, HarnessReport]
    targets: dict[str, TargetReport]
    memories: int
    candidates: int
