"""A JSON server on a loopback port that can be stopped, started again, and made to hang up."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: Any
    body: Any


class Reply(NamedTuple):
    status: int
    body: Any = b""
    headers: tuple = ()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


class FakeServer:
    """Subclasses give `answer`, which returns a Reply, or None to cut the connection."""

    def __init__(self):
        self.requests = []
        self.port = 0
        self._server = None
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                body = json.loads(raw) if raw else None
                fake.requests.append(
                    request := Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
                )
                if reply := fake.answer(request):
                    data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                    self.send_response(reply.status)
                    for header in (*reply.headers, ("Content-Length", len(data))):
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(data)

            do_GET = do_POST = do_DELETE = respond

            def log_message(self, *_):
                pass

        self._server = _Server(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
