"""Options that several commands share. Cheap to import."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from wikiwright.home import home_folder, read_config, remember

_Command = TypeVar("_Command", bound=Callable[..., Any])

vault_option = click.option(
    "--vault",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The wiki's folder. Default: WIKIWRIGHT_VAULT, or the one last used.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
private_option = click.option(
    "--private", is_flag=True, help="Include private pages and conversations."
)


def model_options(command: _Command) -> _Command:
    """Adds `engine`, `model` and `engine_url`, which are named as the settings are."""
    for option in (
        click.option("--engine-url", metavar="URL", help="An OpenAI-compatible server."),
        click.option("--model", help="The model's name or folder."),
        click.option(
            "--engine", help="mlx, transformers or http. Default: what suits the machine."
        ),
    ):
        command = option(command)
    return command


def resolve_vault(path: Path | None) -> Path:
    """The vault that the option, the environment or the home names."""
    home = home_folder()
    remembered = read_config(home).get("vault")
    named = path or os.environ.get("WIKIWRIGHT_VAULT") or remembered
    if not named:
        raise click.UsageError("No vault is known yet. Name one with --vault DIR.")
    vault = Path(str(named)).expanduser().resolve()
    # A mistyped path must not displace a vault that is in use.
    if _is_vault(vault) or not (remembered and _is_vault(Path(str(remembered)).expanduser())):
        remember(home, "vault", str(vault))
    return vault


def _is_vault(path: Path) -> bool:
    return (path / ".wikiwright").is_dir()
