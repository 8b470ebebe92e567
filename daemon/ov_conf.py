"""OpenViking's own settings: an ov.conf, its variables, and the fallbacks for a server's address and key."""

import json
import os
import re
from pathlib import Path
from typing import Any, cast, get_args

from pydantic import BaseModel

from ..memory.errors import BadInput

DEFAULT_SERVER = "http://localhost:1933"
OVERRIDES = {
    "OPENVIKING_INGEST_ENABLED": "enabled",
    "OPENVIKING_INGEST_SERVER_URL": "server_url",
    "OPENVIKING_INGEST_API_KEY": "api_key",
}

_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}", re.ASCII)


def is_ov_conf(text: str) -> bool:
    return text.lstrip().startswith("{")


def ingest_from(text: str, shape: type[BaseModel]) -> dict[str, Any]:
    """The `ingest` section of an ov.conf, as `shape` takes it. Naming such a file is what turns uploading on."""
    ingest = _known(json.loads(_VARIABLE.sub(_expanded, text)).get("ingest") or {}, shape)
    if not _is_table(ingest):
        raise ValueError("ingest: this must be an object")
    if _is_table(harnesses := ingest.get("harnesses")):
        # An entry that is off may name a harness that lored does not have.
        ingest["harnesses"] = {
            name: {"mode": "backfill"} | harness if _is_table(harness) else harness
            for name, harness in harnesses.items()
            if not _is_table(harness) or (harness.get("enabled") and harness.get("mode") != "off")
        }
    return {"targets": ["openviking"], "run_uploads_history": True} | ingest


def overrides() -> dict[str, Any]:
    given: dict[str, Any] = {key: os.environ[name] for name, key in OVERRIDES.items() if os.environ.get(name)}
    if "enabled" in given:
        given["enabled"] = given["enabled"].strip().lower() in ("1", "true", "yes", "on")
    return given


def server_and_key(url: str, key: str) -> tuple[str, str]:
    """Fill in whichever is empty."""
    url, key = url or os.environ.get("OPENVIKING_URL", ""), key or os.environ.get("OPENVIKING_API_KEY", "")
    if url and key:
        return url, key
    client_url, client_key = _client_settings()
    url = url or client_url or DEFAULT_SERVER
    # That key belongs to the server beside it, and goes to no other.
    return url, key or (client_key if client_url.rstrip("/") in ("", url.rstrip("/")) else "")


def _client_settings() -> tuple[str, str]:
    path = Path(os.environ.get("OPENVIKING_CLI_CONFIG_FILE") or "~/.openviking/ovcli.conf").expanduser()
    try:
        values = json.loads(_VARIABLE.sub(_expanded, path.read_text(encoding="utf-8-sig")))
        return str(_given(values.get("url")) or ""), str(_given(values.get("api_key")) or "")
    except FileNotFoundError:
        return "", ""
    except (OSError, ValueError, AttributeError):
        raise BadInput(f"{path} is not a readable JSON object; mend it, or set server_url and api_key") from None


def _expanded(variable: re.Match[str]) -> str:
    """Escaped, so that a quote or a backslash in the value cannot break the file."""
    return json.dumps(os.environ.get(variable[1] or variable[2], variable[0]))[1:-1]


def _given(value: Any) -> Any:
    """None in place of a variable that is not set."""
    return None if isinstance(value, str) and _VARIABLE.fullmatch(value) else value


def _is_table(value: Any) -> bool:
    return isinstance(value, dict)


def _known(value: Any, shape: Any) -> Any:
    """`value` without the nulls, and the keys that `shape` lacks. What is of the wrong type is left to be reported."""
    if not _is_table(value):
        return value
    if isinstance(shape, type) and issubclass(shape, BaseModel):
        fields = shape.model_fields
        given = (key for key in fields if _given(value.get(key)) is not None)
        return {key: _known(value[key], fields[key].annotation) for key in given}
    arguments = get_args(cast("object", shape))
    return {key: _known(each, arguments[-1]) for key, each in value.items()} if arguments else value
