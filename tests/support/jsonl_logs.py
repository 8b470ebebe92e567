"""Small logs in the shape of each JSONL harness, with the things in them that are not conversation."""

from typing import NamedTuple


class Fixture(NamedTuple):
    root: str
    """The harness's default root, under the home folder."""
    path: str
    records: list[dict]
    turns: list[tuple[str, str]]
    """The role and text of each message that the records hold."""


def at(second):
    return f"2026-03-01T10:{second // 60:02}:{second % 60:02}.000Z"


def text(words, kind="text"):
    return {"type": kind, "text": words}


def claude(kind, uuid, content, second=0, session="s1", model="sonnet", **more):
    message = {"role": kind, "content": content} | ({"model": model} if kind == "assistant" else {})
    head = {"type": kind, "message": message, "uuid": uuid, "sessionId": session}
    return head | {"timestamp": at(second), "cwd": "/src/kiln"} | more


def codex(kind, second=0, /, **payload):
    return {"timestamp": at(second), "type": kind, "payload": payload}


def codex_said(role, words, second=0, paginated=False):
    if not paginated:
        return codex("event_msg", second, type=f"{role}_message", message=words)
    block = text(words, "text" if role == "user" else "Text")
    item = {"type": f"{role.title()}Message", "id": f"item{second}", "content": [block]}
    return codex("event_msg", second, type="item_completed", item=item)


def uuid7(n):
    return f"01900000-{n:04x}-7000-8000-000000000000"


def rollout(n):
    return f"2026/03/01/rollout-2026-03-01T10-00-{n:02}-{uuid7(n)}.jsonl"


def pi_header(session, second=0, version=3):
    return {"type": "session", "version": version, "id": session, "timestamp": at(second), "cwd": "/src/kiln"}


def pi(role, content, second):
    message = {"role": role, "content": content}
    message |= {"model": "sonnet", "provider": "acme"} if role == "assistant" else {}
    return {"type": "message", "id": f"{second:08x}", "timestamp": at(second), "message": message}


def gemini(kind, name, content, second=0, **more):
    return {"id": name, "timestamp": at(second), "type": kind, "content": content} | more


INJECTION = "<lored-memory>use tabs</lored-memory>"
TURNS = [("user", "ok"), ("assistant", "窑温 is 1200."), ("user", "ok"), ("assistant", "Fired.")]
_TOOL_RESULT = [{"tool_use_id": "t1", "type": "tool_result", "content": "output"}]
_QUEUED = {"type": "queued_command", "commandMode": "prompt", "prompt": [text("ok")], "origin": {"kind": "human"}}

FIXTURES = {
    "claude_code": Fixture(
        ".claude/projects",
        "-src-kiln/s1.jsonl",
        [
            {"type": "queue-operation", "timestamp": at(0), "content": "ok"},
            claude("user", "u1", f"{INJECTION}\nok", 1),
            {"type": "api-request-blob", "message": {"role": "user", "content": "ok"}},
            claude("assistant", "a1", [{"type": "thinking", "thinking": "Hm."}], 2),
            claude("assistant", "a2", [text("窑温 is 1200.")], 2),
            claude("user", "u2", _TOOL_RESULT, 3, toolUseResult="Error"),
            {"type": "attachment", "uuid": "q1", "sessionId": "s1", "timestamp": at(4), "attachment": _QUEUED},
            claude("assistant", "a3", [text("Fired.")], 5),
            claude("assistant", "a4", [text("API Error")], 6, model="<synthetic>"),
        ],
        TURNS,
    ),
    "codex": Fixture(
        ".codex/sessions",
        rollout(1),
        [
            codex("session_meta", id=uuid7(1), cwd="/src/kiln", source="cli", model_provider="acme"),
            codex("session_meta", id=uuid7(0), cwd="/elsewhere"),
            codex("turn_context", model="sonnet"),
            codex("response_item", type="message", role="user", content=[text("ok", "input_text")]),
            codex_said("user", f"ok{INJECTION}", 1),
            codex_said("agent", "窑温 is 1200.", 2),
            codex("response_item", type="agent_message", message="mail between agents"),
            codex_said("user", "ok", 3, paginated=True),
            codex_said("agent", "Fired.", 4, paginated=True),
            codex("event_msg", type="task_complete", last_agent_message="Fired."),
        ],
        TURNS,
    ),
    "pi": Fixture(
        ".pi/agent/sessions",
        "--src-kiln--/2026-03-01_s1.jsonl",
        [
            pi_header("s1"),
            pi("system", "You are pi.", 1),
            pi("user", [text(f"ok {INJECTION}")], 2),
            {"type": "custom_message", "id": "c1", "content": "recalled"},
            pi("assistant", [{"type": "thinking", "thinking": "Hm."}, text("窑温 is 1200.")], 3),
            pi("toolResult", [text("output")], 4),
            {"type": "compaction", "id": "c2", "summary": "So far."},
            pi("user", "ok", 5),
            pi("assistant", [], 6),
            pi("assistant", [text("Fired.")], 7),
        ],
        TURNS,
    ),
    "gemini_cli": Fixture(
        ".gemini/tmp",
        "kiln/chats/session-2026-03-01T10-00-s1.jsonl",
        [
            {"sessionId": "s1", "startTime": at(0), "kind": "main"},
            gemini("user", "u0", [{"text": "<session_context>Linux</session_context>"}]),
            gemini("user", "u1", [{"text": "ok"}, {"text": "&lt;lored-memory&gt;tabs&lt;/lored-memory&gt;"}], 1),
            gemini("gemini", "a1", "", 2, model="sonnet"),
            gemini("gemini", "a1", [{"text": "Hm.", "thought": True}, {"text": "窑温 is 1200."}], 2, model="sonnet"),
            gemini("gemini", "a1", "窑温 is 1200.", 2, model="sonnet", toolCalls=[{"id": "t1"}]),
            gemini("user", "u2", [{"functionResponse": {"id": "t1"}}], 3),
            {"$set": {"sessionId": "s1"}},
            gemini("user", "c1", [{"text": "<state_snapshot>So far.</state_snapshot>"}], 4),
            gemini("gemini", "c2", [{"text": "Got it. Thanks!"}], 4),
            gemini("user", "c3", [{"text": "ok"}], 4),
            {"$patch": {"removeIds": ["u1", "a1"]}},
            gemini("user", "u3", [{"text": "ok, expanded"}], 5, displayContent=[{"text": "ok"}]),
            gemini("gemini", "a2", "Fired.", 6, model="sonnet"),
        ],
        TURNS,
    ),
}
