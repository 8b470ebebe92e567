"""Where Cursor's stores are. A root may be Cursor's own folder or a natural one below it."""

EDITOR = ("globalStorage/state.vscdb", "User/globalStorage/state.vscdb", "state.vscdb")
_WORKSPACES = ("workspaceStorage/*/state.vscdb", "User/workspaceStorage/*/state.vscdb", "*/state.vscdb")
STORES = ("chats/*/{}/store.db", "acp-sessions/{}/store.db", "*/{}/store.db", "{}/store.db")
_TRANSCRIPTS = tuple(
    f"{above}agent-transcripts/{name}"
    for above in ("projects/*/", "*/", "")
    for name in ("*/*.jsonl", "*.jsonl", "*.txt")
)
PATTERNS = (*EDITOR, *_WORKSPACES, *(pattern.format("*") for pattern in STORES), *_TRANSCRIPTS)
