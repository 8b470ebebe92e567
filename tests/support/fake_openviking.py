"""OpenViking's session API as it is documented: appends are never idempotent, and a commit empties the live file."""

import json
import re
import threading
from dataclasses import dataclass, field

from support.fake_http import FakeServer, Reply

PEER = re.compile(r"(?!\.\.?$)[A-Za-z0-9_.-]*@?[A-Za-z0-9_.-]*")
SECRET = re.compile(r"(?<=password=)\w+")


def ok(result):
    return Reply(200, {"status": "ok", "result": result})


def error(status, code, message="", headers=()):
    return Reply(status, {"status": "error", "error": {"code": code, "message": message}}, headers)


@dataclass
class Session:
    created_with: dict
    live: list = field(default_factory=list)
    archives: list = field(default_factory=list)

    @property
    def messages(self):
        return [message for part in (*self.archives, self.live) for message in part]

    def commit(self):
        if had_any := bool(self.live):
            self.archives.append(self.live)
            self.live = []
        return had_any


class FakeOpenViking(FakeServer):
    def __init__(self):
        self.sessions = {}
        """By account, user and id."""
        self.keys = {}
        """If any, the server is in `api_key` mode, and each key decides an account and user."""
        self.longest_text = 4_194_304
        self.auto_commit = False
        self.fault = lambda request, carry_out: carry_out()
        """Stands between a request and the server."""
        self._lock = threading.Lock()
        super().__init__()

    def session(self, name="s1", user="default", account="default"):
        return self.sessions.get((account, user, name if "__" in name else f"import__claude_code__{name}"))

    def texts(self, *args, **kwargs):
        session = self.session(*args, **kwargs)
        return [message["parts"][0]["text"] for message in session.messages] if session else []

    def calls(self, ending):
        return [request for request in self.requests if request.path.endswith(ending)]

    def fail_once(self, ending, fault):
        """Give the next request whose path ends so to `fault`, along with a function that carries it out."""
        faults = [fault]

        def choose(request, carry_out):
            return faults.pop()(carry_out) if faults and request.path.endswith(ending) else carry_out()

        self.fault = choose

    def answer(self, request):
        def carry_out():
            with self._lock:
                return self._route(request)

        return self.fault(request, carry_out)

    def _route(self, request):
        owner = tuple(request.headers.get(f"X-OpenViking-{part}", "default") for part in ("Account", "User"))
        if self.keys and not (owner := self.keys.get(key := request.headers.get("X-API-Key"))):
            return error(401, "UNAUTHENTICATED", f"no such key: {key}")
        match request.method, request.path.removeprefix("/api/v1").strip("/").split("/"):
            case "GET", ["health"]:
                return Reply(200, {"status": "ok", "healthy": True, "account_id": owner[0], "user_id": owner[1]})
            case "GET", ["content", "download"]:
                return self._download(owner, request.query["uri"])
            case "POST", ["sessions"]:
                return self._create((*owner, request.body["session_id"]), request.body)
            case "POST", ["sessions", name, "messages", "batch"]:
                return self._append((*owner, name), request.body["messages"])
            case "GET", ["sessions", name] if (*owner, name) in self.sessions:
                return self._describe((*owner, name))
            case "POST", ["sessions", name, "commit"] if (*owner, name) in self.sessions:
                return ok({"status": "accepted" if self.sessions[*owner, name].commit() else "skipped"})
            case "DELETE", ["sessions", name] if self.sessions.pop((*owner, name), None):
                return ok({"session_id": name})
        return error(404, "NOT_FOUND")

    def _describe(self, key):
        session, uri = self.sessions[key], f"viking://user/{key[1]}/sessions/{key[2]}"
        return ok({"uri": uri, "message_count": len(session.live), "commit_count": len(session.archives)})

    def _create(self, key, body):
        if key in self.sessions:
            return error(409, "ALREADY_EXISTS")
        if body.get("memory_policy", {}).keys() - {"self", "peer", "working_memory", "memory_types"}:
            return error(400, "INVALID_ARGUMENT")
        self.sessions[key] = Session(body)
        return ok({"session_id": key[2], "uri": f"viking://user/{key[1]}/sessions/{key[2]}"})

    def _append(self, key, messages):
        for message in messages:
            text = message["parts"][0]["text"]
            if len(messages) > 100 or len(text) > self.longest_text or not PEER.fullmatch(message.get("peer_id", "")):
                return error(400, "INVALID_ARGUMENT", f"bad message: {text}")
        session = self.sessions.setdefault(key, Session({}))
        for message in messages:
            text = SECRET.sub("{{ov_privacy:1}}", message["parts"][0]["text"])
            session.live.append(message | {"parts": [{"type": "text", "text": text}]})
        if self.auto_commit:
            session.commit()
        return ok({"added": len(messages)})

    def _download(self, owner, uri):
        name, number = re.fullmatch(r".*/sessions/([^/]+)/(?:history/archive_(\d{3,})/)?messages\.jsonl", uri).groups()
        session = self.sessions.get((*owner, name))
        if not session or int(number or 0) > len(session.archives):
            return error(404, "NOT_FOUND")
        messages = session.archives[int(number) - 1] if number else session.live
        return Reply(200, "".join(f"{json.dumps(message, ensure_ascii=False)}\n" for message in messages).encode())
