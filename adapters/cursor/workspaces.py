"""`workspaceStorage/<hash>/`: a workspace's folder, the list of its conversations, and the oldest chats."""

import functools
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

import msgspec

from ..base import Batch
from ..folders import read_settings
from ..records import RecordDecoder
from ..sqlite import Database, look_up, read_database
from ..text import parse_time
from .turns import Thread

_ITEM = "SELECT CAST(value AS BLOB) FROM ItemTable WHERE key = ?"


class _Workspace(msgspec.Struct):
    folder: str = ""
    workspace: str = ""
    """The `.code-workspace` file of one with several roots."""


class _Listed(msgspec.Struct, rename="camel"):
    composer_id: str = ""


class _Listing(msgspec.Struct, rename="camel"):
    all_composers: list[_Listed] = []


class _OldBubble(msgspec.Struct, rename="camel"):
    type: str = ""
    id: str = ""
    text: str = ""
    raw_text: str = ""
    model_type: str | None = None


class _Tab(msgspec.Struct, rename="camel"):
    tab_id: str = ""
    last_send_time: float | None = None
    bubbles: list[_OldBubble] = []


class _OldChats(msgspec.Struct):
    tabs: list[_Tab] = []


class _State(msgspec.Struct):
    digest: int = 0


_LISTING = RecordDecoder(_Listing)
_OLD_CHATS = RecordDecoder(_OldChats)


def folder_of(workspace: Path) -> str | None:
    """None for a remote workspace, whose path means nothing here."""
    described = read_settings(workspace / "workspace.json", _Workspace)
    uri = described.folder or os.path.dirname(described.workspace)
    return unquote(uri.removeprefix("file://")) if uri.startswith("file:///") else None


def listed_folders(storage: Path) -> dict[str, str | None]:
    """The folder of each conversation that a workspace lists. Cursor 3 no longer keeps those lists."""
    folders: dict[str, str | None] = {}
    for path in storage.glob("*/state.vscdb"):
        listing = look_up(path, lambda db: db.decode(db.value(bytes, _ITEM, "composer.composerData"), _LISTING))
        if listing and listing.all_composers:
            folders |= dict.fromkeys((one.composer_id for one in listing.all_composers), folder_of(path.parent))
    return folders


def folder_with_slug(storages: Iterable[Path], slug: str) -> str | None:
    """A slug cannot be reversed, but it may fit exactly one folder that the editor has opened."""
    existing = (storage for storage in storages if storage.is_dir())
    fitting = {folder for one in existing for folder in _by_slug(one, one.stat().st_mtime_ns).get(_slug(slug), ())}
    return fitting.pop() if len(fitting) == 1 else None


@functools.lru_cache(maxsize=4)
def _by_slug(storage: Path, _version: int) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for folder in filter(None, map(folder_of, storage.iterdir())):
        folders.setdefault(_slug(folder), []).append(folder)
    return folders


def _slug(path: str) -> str:
    return re.sub(r"[\W_]+", "-", path).strip("-")


def read_old_chats(source: str, cursor: bytes | None) -> Iterator[Batch]:
    return read_database(source, cursor, _State, _read_old_chats)


def _read_old_chats(database: Database, state: _State) -> bool:
    data = database.value(bytes, _ITEM, "workbench.panel.aichat.view.aichat.chatdata")
    digest = zlib.crc32(data or b"")
    if digest != state.digest and (chats := database.decode(data, _OLD_CHATS)):
        folder, modified = folder_of(database.path.parent), database.path.stat().st_mtime
        for tab in filter(lambda tab: tab.tab_id, chats.tabs):
            thread = Thread(tab.tab_id, folder, time=parse_time(tab.last_send_time) or modified)
            for position, bubble in enumerate(tab.bubbles):
                thread.model = bubble.model_type
                if bubble.type in ("user", "ai"):
                    role = "user" if bubble.type == "user" else "assistant"
                    text = bubble.text or bubble.raw_text
                    database.batch.messages.append(thread.message(role, text, position, bubble.id))
    state.digest = digest
    return False
