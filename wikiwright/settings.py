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
from wikiwright.home import DEFAULT_EMBEDDER, home_folder, read_config


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


_Place = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
_Names = Annotated[list[str], NoDecode, BeforeValidator(_split_commas)]
_Port = Annotated[int, Field(ge=1, le=65535)]


class Settings(BaseSettings):
    """`docs/generate.py` writes the reference from these descriptions."""

    model_config = SettingsConfigDict(env_prefix="WIKIWRIGHT_", env_ignore_empty=True, frozen=True)

    home: _Place = Field(
        default_factory=home_folder,
        description="Holds `config.toml`, the private servers' data, secrets and logs. Set it in "
        "the environment only. It is `~/Library/Application Support/wikiwright` on a Mac, and "
        "`~/.local/share/wikiwright` on Linux.",
    )
    vault: _Place | None = Field(
        default=None, description="The wiki's folder; otherwise the last one written."
    )

    database_url: str | None = Field(
        default=None,
        repr=False,
        description="`postgresql://USER:PASSWORD@HOST/NAME`, in place of the private Postgres: an "
        "empty UTF-8 database that the user owns, one for each vault.",
    )
    redis_url: str | None = Field(
        default=None,
        repr=False,
        description="`redis://:PASSWORD@HOST:PORT/0`, or `rediss://` for TLS, in place of the "
        "private Redis.",
    )
    programs: _Place | None = Field(
        default=None,
        description="Where conda-forge's Postgres 18 and Redis are installed, once for all homes; "
        "otherwise `programs/` in the default home, or `/var/cache/wikiwright` for root.",
    )

    engine: str | None = Field(
        default=None,
        description="`mlx`, `transformers`, `http` or `module:factory`; otherwise `http` if "
        "`engine_url` is set, `mlx` on Apple Silicon, and `transformers` elsewhere.",
    )
    model: str | None = Field(
        default=None,
        description="A Hugging Face name, a folder, or the name that the server knows; otherwise "
        "the hub's, or the default model.",
    )
    engine_url: str | None = Field(
        default=None, description="The address of an OpenAI-compatible server."
    )
    engine_key: str | None = Field(
        default=None, repr=False, description="That server's bearer token, if it wants one."
    )
    embedder: str = Field(
        default=DEFAULT_EMBEDDER,
        description="The BERT sentence encoder, by name or folder, that shortlists corrections and "
        "other names, and searches by meaning. Each worker downloads it (470 MB), whatever its "
        "engine. With `none`, texts are compared by spelling.",
    )
    reader_adapter: bool = Field(
        default=True,
        description="Whether the shipped adapters and checker are used. Workers follow their hub.",
    )
    ranker: str | None = Field(
        default=None,
        description="`words`, or the `module:factory` of a ranker of your own; otherwise searches "
        "are ranked by the `embedder`.",
    )

    watch: Annotated[list[_Place], NoDecode, BeforeValidator(_split_commas)] = Field(
        default=[], description="Folders that a hub imports from."
    )
    watch_quiet_seconds: float = Field(
        default=300, ge=0, description="How long a watched file must rest before it is imported."
    )
    me: _Names = Field(default=[], description="Your names in meeting transcripts.")

    join: str | None = Field(
        default=None, repr=False, description="A hub's join secret; otherwise the last one used."
    )
    threads: int = Field(
        default=16,
        ge=1,
        le=64,
        description="A worker's jobs at a time. More make larger batches, of up to 16 calls, and "
        "put more conversations under way together.",
    )
    stages: _Names = Field(
        default=[], description="The only stages that this worker takes. `run` always takes all."
    )
    mains_only: bool = Field(default=False, description="Take no new work while on battery.")

    listen: str | None = Field(
        default=None,
        description="An IPv4 address on which other machines may join the hub; otherwise its "
        "servers stay on loopback, without TLS.",
    )
    host_name: str | None = Field(
        default=None,
        description="The name that other machines reach the hub by; otherwise a Mac's Bonjour "
        "name, and elsewhere the host name.",
    )
    postgres_port: _Port | None = Field(
        default=None,
        description="The private Postgres's port, for a firewall; otherwise chosen once at random.",
    )
    redis_port: _Port | None = Field(default=None, description="The same for the private Redis.")
    flower_address: str = Field(default="127.0.0.1", description="Where Flower listens.")
    flower_port: _Port = Field(
        default=5555, description="Its port. If that is taken, it gets a free one."
    )
    flower_password: str | None = Field(
        default=None,
        repr=False,
        description="For the user `wikiwright`; otherwise generated, and kept in the home's "
        "`flower-password`.",
    )
    web_host: str = Field(default="127.0.0.1", description="Where the web page listens.")
    web_port: _Port = Field(default=8765, description="Its port.")
    web_password: str | None = Field(
        default=None,
        repr=False,
        description="Replaces the sign-in link. Required once `web_host` is not loopback.",
    )
    web_tls: bool | None = Field(
        default=None,
        description="Whether the web page speaks TLS; otherwise it does anywhere but on loopback.",
    )
    web_certificate: _Place | None = Field(
        default=None,
        description="One PEM file with its certificate and key; otherwise it signs its own.",
    )

    wikify_minutes: float = Field(
        default=60,
        ge=0,
        description="The longest that a hub goes without a pass of the librarian. 0 turns off "
        "every pass that you don't ask for, a run's too.",
    )
    type_confidence: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="The probability that the model must give a type before an untyped article "
        "takes it.",
    )
    type_cooldown_days: float = Field(
        default=7,
        ge=0,
        description="How long an article that stayed untyped waits before it is tried again.",
    )

    conversations_at_once: int = Field(
        default=8,
        ge=1,
        description="How many are under way together, once the first have finished. A fleet with "
        "more threads than this gets more.",
    )
    lease_seconds: float = Field(
        default=30,
        ge=1,
        description="How long a worker may be silent before its jobs go elsewhere.",
    )
    max_attempts: int = Field(
        default=5,
        ge=1,
        description="Tries before a job fails. None is counted while the model server is down.",
    )
    backoff_seconds: float = Field(
        default=2,
        ge=0,
        description="The wait after the first such fault. It doubles each time, up to ten minutes.",
    )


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
