"""Serves the page's files, and passes the calls that it may make on to the service."""

from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ...daemon.log import describe
from ...memory.errors import BadInput, LoredError
from ..client import Client

VIA = "ui"
MAX_REQUEST_BYTES = 64 * 2**10

READS = {
    "memories.browse",
    "memories.show",
    "memories.review",
    "history.search",
    "history.around",
    "history.activity",
    "history.choices",
    "health.status",
}
WRITES = {
    "memories.adopt",
    "memories.edit",
    "memories.forget",
    "memories.undo_forget",
    "memories.restore",
    "memories.settle",
}


def build_app(client: Client, token: str) -> Starlette:
    """A call is a POST to `api/NAME`, with its arguments as a JSON object."""

    async def call(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in READS | WRITES:
            return _json({"error": "the review page has no such call"}, 404)
        try:
            arguments = await _arguments(request) | ({"via": VIA} if name in WRITES else {})
            return _json({"result": await run_in_threadpool(lambda: client.call(name, **arguments))})
        except Exception as error:
            status = 400 if isinstance(error, BadInput) else 409 if isinstance(error, LoredError) else 500
            return _json({"error": describe(error)}, status)

    routes = [
        Route("/alive", Response(status_code=204), methods=["GET"]),
        Route("/api/{name}", call, methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


async def _arguments(request: Request) -> dict[str, Any]:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                raise BadInput(f"a request may have at most {MAX_REQUEST_BYTES >> 10} KiB")
        return msgspec.json.decode(body, type=dict[str, str | int | bool | None])
    except (msgspec.DecodeError, UnicodeError, ClientDisconnect) as error:
        raise BadInput(f"a request is one flat JSON object: {error}") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
