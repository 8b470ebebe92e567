"""config.toml, an OpenViking ov.conf, and the environment variables that override them."""

import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from ..adapters import ADAPTERS
from ..adapters.base import Adapter
from ..memory.errors import BadInput
from . import ov_conf
from .home import Home

Mode = Literal["off", "backfill", "watch", "both"]

# No user, password or query: an address is shown in `status` and in errors.
_WEB_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(?:/[\w.~%/:@+-]*)?", re.I | re.ASCII)


def known_harness(name: str) -> str:
    if name not in ADAPTERS:
        raise BadInput(f"unknown harness {name!r}; the names are {', '.join(ADAPTERS)}")
    return name


def _absolute(path: Path) -> Path:
    if not (path := Path(os.path.expanduser(path))).is_absolute():
        raise ValueError("give a path that starts with / or ~")
    return path


def _folder_pattern(pattern: str) -> str:
    if not (pattern := os.path.expanduser(pattern)).startswith(("/", "*")):
        raise ValueError("give a pattern that starts with /, ~ or **")
    return pattern


def _web_address(key: str, url: str) -> str:
    if not (found := _WEB_ADDRESS.fullmatch(url.strip())) or int(found[1] or 0) > 65_535:
        raise ValueError(f"{key} must look like https://host:port/path, with no user or password in it")
    return found[0].rstrip("/")


def _header_value(key: str, value: str) -> str:
    if not re.fullmatch(r"[!-~]*", value := value.strip()):
        raise ValueError(f"{key} must be ASCII, with no spaces")
    return value


AbsolutePath = Annotated[Path, AfterValidator(_absolute)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)


class CommitPolicy(Section):
    commit_token_threshold: int = Field(default=6000, gt=0)
    commit_idle_seconds: float = Field(default=5, ge=0)
    keep_recent_count: int = Field(default=0, ge=0)


class HarnessSettings(Section):
    enabled: bool = False
    mode: Mode = "both"
    paths: list[AbsolutePath] = []
    poll_interval_seconds: float = Field(default=5, gt=0)
    user_field: str = ""
    owner_ids: list[str] = []
    experimental: bool = False
    commit: CommitPolicy = Field(default_factory=CommitPolicy)


class Ingest(Section):
    enabled: bool = False
    targets: list[Literal["local", "openviking"]] = Field(default=["local"], min_length=1)
    exclude: list[Annotated[str, AfterValidator(_folder_pattern)]] = []
    user: str = "default"
    harnesses: dict[Annotated[str, AfterValidator(known_harness)], HarnessSettings] = {}
    server_url: str = ""
    api_key: str = Field(default="", repr=False)
    account: str = "default"
    session_id_prefix: str = "import"
    state_dir: str = ""
    memory_policy: dict[str, Any] = {}
    run_uploads_history: bool = False
    retry_seconds: float = Field(default=30, ge=0)
    settle_seconds: float = Field(default=120, ge=0)

    @model_validator(mode="after")
    def _complete_server(self) -> Self:
        if "openviking" in self.targets:
            url, key = ov_conf.server_and_key(self.server_url, self.api_key)
            self.server_url, self.api_key = _web_address("server_url", url), _header_value("api_key", key)
            self.account = _header_value("account", self.account) or "default"
            self.user = _header_value("user", self.user) or "default"
        return self


class MemorySettings(Section):
    dir: AbsolutePath | None = None


class LlmSettings(Section):
    enabled: bool = False
    url: str = ""
    model: str = ""
    api_key: str = Field(default="", repr=False)
    trusted: bool = False
    daily_tokens: int = Field(default=200_000, ge=0)
    max_reply_tokens: int = Field(default=1_000, gt=0)
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    timeout_seconds: float = Field(default=300, gt=0)
    extra: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_endpoint(self) -> Self:
        if self.enabled:
            self.url, self.api_key = _web_address("url", self.url), _header_value("api_key", self.api_key)
            if not (self.model.strip() and self.model.isprintable()):
                raise ValueError("model must name a model")
        if fixed := self.extra.keys() & {"messages", "n", "stream", "max_tokens", "max_completion_tokens"}:
            raise ValueError(f"extra cannot set {min(fixed)}: the token cap depends on it")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LORED_", env_nested_delimiter="__", env_ignore_empty=True)

    ingest: Ingest = Field(default_factory=Ingest)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    def harness(self, name: str) -> HarnessSettings:
        return self.ingest.harnesses.get(name) or HarnessSettings()

    def adapter(self, name: str) -> Adapter:
        return ADAPTERS[name](self.harness(name).paths, self.harness(name).user_field)

    def why_off(self, name: str) -> str | None:
        """Why a harness is not read, or None if it is."""
        harness = self.harness(name)
        if not harness.enabled:
            return "not enabled"
        if not self.ingest.enabled:
            return "ingest.enabled is false"
        if harness.mode == "off":
            return "its mode is off"
        return "it needs experimental = true" if ADAPTERS[name].experimental and not harness.experimental else None

    def enabled_harnesses(self) -> list[str]:
        return [name for name in ADAPTERS if name in self.ingest.harnesses and not self.why_off(name)]

    def harnesses_to(self, work: Literal["backfill", "watch"], named: Sequence[str]) -> list[str]:
        """Those whose mode includes the work. Naming a harness overrides its mode, but not a switch that is off."""
        for name in map(known_harness, named):
            if reason := self.why_off(name):
                raise BadInput(f"{name} is off ({reason}); `lored init --harness {name}` enables it")
        by_mode = [name for name in self.enabled_harnesses() if self.harness(name).mode in (work, "both")]
        return list(dict.fromkeys(named)) or by_mode


def load_settings(home: Home) -> Settings:
    values = _read(home)
    if (overrides := ov_conf.overrides()) and isinstance(values.setdefault("ingest", {}), dict):
        values["ingest"] |= overrides
    try:
        if unknown := values.keys() - Settings.model_fields.keys():
            raise BadInput(f"{home.config}: {min(unknown)}: unknown key")
        return Settings(**values)
    except ValidationError as error:
        raise BadInput(_describe(error, home.config)) from None
    except SettingsError as error:
        raise BadInput(f"a LORED_ variable is not valid JSON: {error}") from None


def _read(home: Home) -> dict[str, Any]:
    path = home.config
    try:
        text = path.read_text(encoding="utf-8-sig")
        if not ov_conf.is_ov_conf(text):
            return tomllib.loads(text)
        ingest = ov_conf.ingest_from(text, Ingest)
        # The home's own exclusions hold too, or naming an ov.conf would upload what they keep out.
        if path != (own := Home(home.root)).config and isinstance(ingest.setdefault("exclude", []), list):
            ingest["exclude"] += load_settings(own).ingest.exclude
        return {"ingest": ingest}
    except FileNotFoundError:
        if path == Home(home.root).config:
            return {}
        raise BadInput(f"{path}: no such settings file") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8; save it again as UTF-8") from None
    except BadInput:
        raise
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from None


def _describe(error: ValidationError, path: Path) -> str:
    """One line that names the key, and the file or variable that set it. Never the value: it may be a secret."""
    first = error.errors()[0]
    parts = [str(part) for part in first["loc"] if part != "[key]"]
    variable = f"LORED_{'__'.join(parts)}".upper()
    variables = [name for name in os.environ if name.upper() == variable or name.upper().startswith(f"{variable}__")]
    variables += (name for name, key in ov_conf.OVERRIDES.items() if parts[1:] == [key] and os.environ.get(name))
    problem = "unknown key" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
    return f"{variables[0] if variables else path}: {'.'.join(parts)}: {problem}"
