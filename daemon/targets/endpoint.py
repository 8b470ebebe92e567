"""One HTTP server that holds a key of ours. The key goes to it alone, and nothing it says is repeated."""

import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from math import isfinite
from typing import Self, TypeVar

import anyio
import httpx
import msgspec

from .base import Failure

T = TypeVar("T")

CONNECT_SECONDS = 10

_ADVICE = {401: "check api_key", 403: "check api_key and what it may do", 404: "check the address"}


class Endpoint:
    def __init__(self, url: str, headers: Mapping[str, str], seconds: float) -> None:
        """`seconds` limits a whole request, however slowly its answer trickles in."""
        self.url = url
        self._seconds = seconds
        # Redirects are not followed. A proxy would read plain HTTP, key and all, so only HTTPS may use one.
        is_secure = url.lower().startswith("https:")
        self._client = httpx.AsyncClient(
            base_url=url,
            headers={"Content-Type": "application/json", **headers},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=is_secure,
            # Loading the certificates takes time and memory. An empty context trusts nobody.
            verify=is_secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._client.aclose()

    async def request(self, method: str, path: str, body: object = None, **query: str) -> bytes:
        content = None if body is None else msgspec.json.encode(body)
        try:
            with anyio.fail_after(self._seconds):
                response = await self._client.request(method, path, content=content, params=query or None)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = ": its certificate is not trusted" if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
            raise Failure(f"cannot connect to {self.url}{cause}", sent=False) from None
        except TimeoutError:
            raise Failure(f"{self.url} gave no answer in {self._seconds:g} s") from None
        except httpx.RequestError:
            raise Failure(f"the connection to {self.url} was cut") from None
        if not response.is_success:
            raise self._refusal(response)
        return response.content

    def decode(self, answer: bytes, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(answer, type=shape)
        except (ValueError, RecursionError):
            raise Failure(f"{self.url} gave an answer of an unknown shape; check the address") from None

    def _refusal(self, response: httpx.Response) -> Failure:
        status = response.status_code
        phrase = next((known.phrase for known in HTTPStatus if known == status), "")
        advice = "redirects are not followed, so set the final address" if status < 400 else _ADVICE.get(status)
        message = f"{self.url} answered {status} {phrase}".rstrip() + (f"; {advice}" if advice else "")
        return Failure(message, status, retry_after=_seconds_from(response.headers.get("Retry-After", "0")))


def _seconds_from(retry_after: str) -> float:
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return max(0, seconds) if isfinite(seconds) else 0
