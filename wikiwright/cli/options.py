"""Options that several commands share. Cheap to import."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from wikiwright.home import text_setting

_Command = TypeVar("_Command", bound=Callable[..., Any])

# The key in click's `meta` for the umask that the command was started with.
USUAL_UMASK = "wikiwright.usual_umask"

vault_option = click.option(
    "--vault",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The wiki's folder. Default: WIKIWRIGHT_VAULT, or the one last written.",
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
    named = path or text_setting("vault")
    if not named:
        raise click.UsageError("No vault is known yet. Name one with --vault DIR.")
    return Path(named).expanduser().resolve()


def name_vault(vault: Path | None) -> None:
    """With --json, the result has it instead."""
    if vault and not click.get_current_context().params.get("as_json"):
        click.echo(f"Vault: {click.format_filename(vault)}", err=True)
