"""Lets in only requests that name this server, come from its own page and carry the token.

The token is the first part of every path. A cookie would not do: browsers send it to every port of a host.
"""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The page takes the token out of the address bar, so a reload asks for "/". This leads that tab, and no other, back.
_SCRIPT = 'if (location.pathname == "/" && sessionStorage.page) location.replace(sessionStorage.page + location.hash)'
_STYLE = ":root { color-scheme: light dark; font: 15px/1.6 system-ui; margin: 30vh 2em; text-align: center }"
_NO_TOKEN = Path(__file__).with_name("no_token.html").read_text("utf-8").format(script=_SCRIPT, style=_STYLE)


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


_POLICY = (
    "default-src 'none'",
    f"script-src 'self' {_digest(_SCRIPT)}",
    f"style-src 'self' {_digest(_STYLE)}",
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self._app, self._host, self._prefix = app, host, f"/{token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> ASGIApp | None:
        headers, origin = Headers(scope=scope), f"http://{self._host}"
        if headers.get("host") != self._host or headers.get("origin", origin) != origin:
            return PlainTextResponse("Wrong Host or Origin. Open the link that `lored ui` printed.", 403)
        if not compare_digest(scope["raw_path"][: len(self._prefix)], self._prefix):
            return HTMLResponse(_NO_TOKEN, 403)
        return None
