"""Writes conversations as each harness with a database does, through a connection that stays open like its own."""

import hashlib
import json
import sqlite3
from datetime import UTC, datetime

import zstandard

from .jsonl_logs import text
from .logs import append, jsonl, write

START = 1_772_359_200
FOLDER = "/srv/kiln"


class Log:
    """`open` starts a session, `say` adds a turn to it, and `tool` adds output that is no conversation."""

    harness: str
    root: str
    """The harness's default root, under the home folder."""
    file: str
    schema: str

    def __init__(self, root):
        self.path = root / self.file
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        self.db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {self.schema}")
        self.now = START

    def tick(self):
        self.now += 5
        return self.now

    def insert(self, table, **row):
        values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
        sql = f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.db.execute(sql, values).lastrowid

    def talk(self, session, *texts):
        """Prompts and replies in turn."""
        return [self.say(session, ("user", "assistant")[n % 2], words) for n, words in enumerate(texts)]


class OpenCode1(Log):
    harness, root, file = "opencode", ".local/share/opencode", "opencode.db"
    sessions = "session"
    schema = """
        CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, time_created);
        CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, time_updated, data);
        CREATE INDEX part_message ON part (message_id, id);"""

    def open(self, session, parent=None):
        self.insert(self.sessions, id=session, parent_id=parent, directory=FOLDER, time_created=self.tick() * 1000)

    def say(self, session, role, words, **more):
        return self.message(session, role, [{"type": "reasoning", "text": "Hm."}, text(words)], **more)

    def tool(self, session, output):
        self.message(session, "assistant", [{"type": "tool", "state": {"output": output}}])

    def message(self, session, role, parts, *, name=None, created=None, completed=True, **more):
        """Given the `name` of an earlier message, it updates that in place."""
        now = self.tick() * 1000
        times = {"created": created or now} | ({"completed": now} if completed and role == "assistant" else {})
        self.store(name := name or f"msg_{now}", session, role, parts, {"time": times} | more)
        return name

    def store(self, name, session, role, parts, data):
        summary = {"diffs": []} if role == "user" else None
        data = {"role": role, "modelID": "sonnet", "providerID": "acme", "summary": summary} | data
        self.upsert("message", name, session_id=session, data=data)
        for n, part in enumerate(parts):
            self.upsert("part", f"prt_{name}_{n}", message_id=name, data=part)

    def upsert(self, table, name, **row):
        old = self.db.execute(f"SELECT rowid FROM {table} WHERE id = ?", [name]).fetchone()
        self.insert(table, rowid=old and old[0], id=name, time_updated=self.now * 1000, **row)


class OpenCode2(OpenCode1):
    sessions = "session_v2"
    schema = """
        CREATE TABLE session_v2 (id TEXT PRIMARY KEY, parent_id, directory, time_created);
        CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, time_updated, data);
        CREATE TABLE session_part (id, data);"""

    def store(self, name, session, role, parts, data):
        reply = {"content": parts, "model": {"id": "sonnet", "providerID": "acme"}}
        data |= reply if role == "assistant" else {"text": parts[-1]["text"] if parts else ""}
        self.upsert("session_message", name, session_id=session, type=role, data=data)


class OpenCodeTree(OpenCode1):
    file = "storage"

    def __init__(self, root):
        self.path, self.now = root / self.file, START

    def open(self, session, parent=None):
        data = {"id": session, "parentID": parent, "directory": FOLDER, "time": {"created": self.tick() * 1000}}
        write(self.path / f"session/kiln/{session}.json", json.dumps(data, indent=2).encode())

    def upsert(self, table, name, data, session_id=None, message_id=None):
        write(self.path / table / (session_id or message_id) / f"{name}.json", json.dumps(data, indent=2).encode())


class Hermes(Log):
    harness, root, file = "hermes", ".hermes", "state.db"
    schema = """
        CREATE TABLE sessions (id TEXT PRIMARY KEY, source, user_id, model, model_config, parent_session_id, started_at,
            cwd, chat_type, session_key, origin_json);
        CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role, content, timestamp,
            active DEFAULT 1, compacted DEFAULT 0, api_content, message_uid, display_kind, author);
        CREATE INDEX messages_session ON messages (session_id, active, timestamp);"""

    def open(self, session, source="cli", **more):
        self.insert("sessions", id=session, source=source, model="sonnet", started_at=self.tick(), cwd=FOLDER, **more)

    def say(self, session, role, words, at=None, **more):
        row = {"role": role, "content": words, "timestamp": at or self.tick(), "api_content": "recalled"}
        return self.insert("messages", session_id=session, **row, **more)

    def tool(self, session, output):
        self.say(session, "tool", output)


class OpenClaw(Log):
    harness, root, file = "openclaw", ".openclaw/agents", "main/agent/openclaw-agent.sqlite"
    schema = """
        PRAGMA user_version = 23;
        CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key, channel, spawned_by);
        CREATE TABLE transcript_events (session_id TEXT, seq, event_json, event_zstd, created_at,
            PRIMARY KEY (session_id, seq));
        CREATE TABLE transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation, updated_at);"""

    def open(self, session, key="agent:main:main", cwd=FOLDER):
        self.insert("session_windows", session_id=session, session_key=key, channel="telegram")
        self.rewritten(session)
        self.event(session, self.header(session, cwd))

    def rewritten(self, session):
        now = self.tick() * 1000
        self.insert("transcript_rewrite_watermarks", session_id=session, generation=str(now), updated_at=now)

    def header(self, session, cwd):
        return {"type": "session", "version": 4, "id": session, "cwd": cwd, "timestamp": self.iso()}

    def iso(self):
        return datetime.fromtimestamp(self.tick(), UTC).isoformat()

    def say(self, session, role, words, **more):
        reply = {"content": [{"type": "thinking"}, text(words)], "model": "sonnet", "provider": "acme"}
        message = {"role": role} | ({"content": words} if role == "user" else reply) | more
        event = {"type": "message", "timestamp": self.iso(), "id": f"{self.now:x}", "message": message}
        self.event(session, event)
        return event

    def tool(self, session, output):
        self.say(session, "toolResult", output)

    def event(self, session, event):
        sql = "SELECT coalesce(max(seq) + 1, 0) FROM transcript_events WHERE session_id = ?"
        (seq,), data = self.db.execute(sql, [session]).fetchone(), json.dumps(event)
        body = {"event_zstd": zstandard.compress(data.encode())} if len(data) >= 1024 else {"event_json": data}
        self.insert("transcript_events", session_id=session, seq=seq, created_at=self.now * 1000, **body)


class OpenClawFiles(OpenClaw):
    file = "main/sessions"

    def __init__(self, root):
        self.path, self.now = root / self.file, START

    def open(self, session, cwd=FOLDER):
        self.event(session, self.header(session, cwd))

    def event(self, session, event):
        append(self.path / f"{session}.jsonl", jsonl(event))


class HermesFiles(Hermes):
    file = "sessions"

    def __init__(self, root):
        self.path, self.now = root / self.file, START

    def open(self, session):
        meta = {"role": "session_meta", "model": "sonnet", "platform": "telegram"}
        append(self.path / f"{session}.jsonl", jsonl(meta))

    def say(self, session, role, words, at=None, **more):
        line = {"role": role, "content": words, "timestamp": datetime.fromtimestamp(at or self.tick()).isoformat()}
        append(self.path / f"{session}.jsonl", jsonl(line | more))


class CursorEditor(Log):
    harness, root, file = "cursor", ".config/Cursor/User", "globalStorage/state.vscdb"
    schema = """
        CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
        CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
        CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId, isSubagent, value);"""

    def __init__(self, root):
        super().__init__(root)
        self.composers = {}

    def put(self, key, value):
        self.insert("cursorDiskKV", key=key, value=value)

    def open(self, session, **more):
        self.composers[session] = {
            "fullConversationHeadersOnly": [],
            "createdAt": self.tick() * 1000,
            "status": "completed",
            "modelConfig": {"modelName": "sonnet"},
            "workspaceIdentifier": {"uri": {"fsPath": FOLDER}},
        }
        self.change(session, **more)

    def change(self, session, **fields):
        self.composers[session] |= fields
        self.put(f"composerData:{session}", self.composers[session])

    def list_bubble(self, session, role):
        name = hashlib.sha256(str(self.tick()).encode()).hexdigest()[:36]
        self.composers[session]["fullConversationHeadersOnly"].append({"bubbleId": name, "type": 1 + (role != "user")})
        self.change(session)
        return name

    def say(self, session, role, words, name=None, **more):
        name = name or self.list_bubble(session, role)
        bubble = {"type": 1 + (role != "user"), "text": words, "timingInfo": {"clientRpcSendTime": self.now * 1000}}
        self.put(f"bubbleId:{session}:{name}", bubble | more)
        return name

    def tool(self, session, output):
        self.say(session, "assistant", "", capabilityType=15, toolFormerData={"result": output})


def as_the_model_saw_it(role, words):
    return [text(f"<user_query>\n{words}\n</user_query>" if role == "user" else f"{words}\n\n[REDACTED]")]


class CursorStore(Log):
    """It holds one session, named by its folder."""

    harness, root, file = "cursor", ".cursor/chats", "0cc175b9/s1/store.db"
    schema = "CREATE TABLE meta (key TEXT PRIMARY KEY, value); CREATE TABLE blobs (id TEXT PRIMARY KEY, data);"

    def open(self, session):
        self.listed = []
        write(self.path.with_name("meta.json"), jsonl({"cwd": FOLDER}))
        self.add({"role": "system", "content": "You are an agent."})

    def blob(self, data):
        self.insert("blobs", id=hashlib.sha256(data).hexdigest(), data=data)
        return hashlib.sha256(data).digest()

    def set_root(self, node):
        meta = {"latestRootBlobId": self.blob(node).hex(), "createdAt": START * 1000, "lastUsedModel": "sonnet"}
        self.insert("meta", key="0", value=json.dumps(meta).encode().hex())

    def add(self, message):
        self.listed.append(b"\x0a\x20" + self.blob(json.dumps(message).encode()))
        self.set_root(b"\x28\x96\x01" + b"".join(self.listed) + b"\x4a\x03abc")

    def say(self, session, role, words):
        self.add({"role": role, "content": as_the_model_saw_it(role, words)})

    def tool(self, session, output):
        self.add({"role": "tool", "content": [{"type": "tool-result", "result": output}]})


class CursorTranscripts(Log):
    harness, root, file = "cursor", ".cursor/projects", "srv-kiln/agent-transcripts"

    def __init__(self, root):
        self.path = root / self.file

    def open(self, session):
        self.tool(session, "")

    def say(self, session, role, words):
        content = as_the_model_saw_it(role, words)
        if role == "user":
            content.insert(0, text("<timestamp>Sunday, Mar 1, 2026, 6:00 PM (UTC+8)</timestamp>"))
        append(self.path / session / f"{session}.jsonl", jsonl({"role": role, "message": {"content": content}}))

    def tool(self, session, output):
        line = {"role": "assistant", "message": {"content": [{"type": "tool_use", "input": output}]}}
        append(self.path / session / f"{session}.jsonl", jsonl(line))


DATABASES = [OpenCode1, OpenCode2, Hermes, OpenClaw, CursorEditor, CursorStore]
FILES = [OpenCodeTree, HermesFiles, OpenClawFiles, CursorTranscripts]
