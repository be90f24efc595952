"""Settings: an option beats WIKIWRIGHT_* in the environment, which beats the home's config.toml."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    NoDecode,
    SettingsConfigDict,
)

from wikiwright.errors import WikiwrightError
from wikiwright.home import home_folder, read_config


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


_Place = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
_Names = Annotated[list[str], NoDecode, BeforeValidator(_split_commas)]
_Port = Annotated[int, Field(ge=1, le=65535)]


class Settings(BaseSettings):
    """Each field is described in docs/settings.md."""

    model_config = SettingsConfigDict(env_prefix="WIKIWRIGHT_", env_ignore_empty=True, frozen=True)

    home: _Place = Field(default_factory=home_folder)
    vault: _Place | None = None

    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    programs: _Place | None = None

    engine: str | None = None
    model: str | None = None
    engine_url: str | None = None
    engine_key: str | None = Field(default=None, repr=False)
    embedder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    reader_adapter: bool = True
    ranker: str | None = None

    watch: Annotated[list[_Place], NoDecode, BeforeValidator(_split_commas)] = []
    watch_quiet_seconds: float = Field(default=300, ge=0)
    me: _Names = []

    join: str | None = Field(default=None, repr=False)
    threads: int = Field(default=16, ge=1, le=64)
    stages: _Names = []
    mains_only: bool = False

    listen: str | None = None
    host_name: str | None = None
    postgres_port: _Port | None = None
    redis_port: _Port | None = None
    flower_address: str = "127.0.0.1"
    flower_port: _Port = 5555
    flower_password: str | None = Field(default=None, repr=False)
    web_host: str = "127.0.0.1"
    web_port: _Port = 8765
    web_password: str | None = Field(default=None, repr=False)
    web_tls: bool | None = None
    web_certificate: _Place | None = None

    wikify_minutes: float = Field(default=60, ge=0)
    type_confidence: float = Field(default=0.5, ge=0, le=1)
    type_cooldown_days: float = Field(default=7, ge=0)

    conversations_at_once: int = Field(default=8, ge=1)
    lease_seconds: float = Field(default=30, ge=1)
    max_attempts: int = Field(default=5, ge=1)
    backoff_seconds: float = Field(default=2, ge=0)


def load_settings(**overrides: Any) -> Settings:
    """An override that is None or an empty tuple, as click gives for an absent option, is unset."""
    given = {name: value for name, value in overrides.items() if value not in (None, ())}
    home = Path(given.get("home") or home_folder())
    try:
        return Settings(**{**read_config(home), **EnvSettingsSource(Settings)(), **given})
    except ValidationError as error:
        # The values are left out: they may be passwords.
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise WikiwrightError(
            f"A setting is wrong ({faults}). Correct the option, the WIKIWRIGHT_ variable "
            f"or {home / 'config.toml'}."
        ) from None
