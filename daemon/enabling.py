"""Which harnesses are on this machine, and turning them on in config.toml. It opens none of their files."""

import os
from collections.abc import Iterable
from typing import Any

import tomlkit

from ..adapters import ADAPTERS
from ..memory.errors import BadInput
from ..memory.files import write_atomic
from .home import Home
from .ov_conf import is_ov_conf
from .settings import Settings
from .views import SourceListing

_NEW_CONFIG = """# lored's settings. A running daemon picks up changes by itself.

[ingest]
enabled = true
# Folders whose conversations are never stored, served or sent:
# exclude = ["~/clients/**"]
"""


def list_sources(settings: Settings) -> list[SourceListing]:
    listings: list[SourceListing] = []
    for name, adapter in ADAPTERS.items():
        paths = list(map(str, settings.adapter(name).roots))
        listings.append(
            SourceListing(
                name=name,
                label=adapter.label,
                enabled=not settings.why_off(name),
                why_off=settings.why_off(name),
                mode=settings.harness(name).mode,
                experimental=adapter.experimental,
                paths=paths,
                found=list(filter(os.path.exists, paths)),
            )
        )
    return listings


def enable(home: Home, harnesses: Iterable[str]) -> None:
    """Turn on both switches for each harness. The rest of the file stays as it is."""
    text = home.config.read_bytes().decode("utf-8-sig") if home.config.exists() else ""
    if is_ov_conf(text):
        raise BadInput(f"{home.config} is an ov.conf, which `init` does not edit; enable harnesses under its `ingest`")
    config: Any = tomlkit.parse(text if text.strip() else _NEW_CONFIG)
    config.setdefault("ingest", {})["enabled"] = True
    # Beside dotted keys, tomlkit would give a new table the wrong heading.
    is_inline = "harnesses" in config["ingest"] and "[ingest.harnesses" not in text
    for name in harnesses:
        harness = _table(_table(config["ingest"], "harnesses", {}), name, tomlkit.inline_table() if is_inline else {})
        harness["enabled"] = True
        if harness.get("mode", "off") == "off":
            harness["mode"] = "both"
        if ADAPTERS[name].experimental:
            harness["experimental"] = True
    write_atomic(home.config, config.as_string().encode())


def _table(parent: Any, name: str, new: object) -> Any:
    parent.setdefault(name, new)
    return parent[name]
