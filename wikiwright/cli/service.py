"""`wikiwright service`: start a hub or a worker at login."""

import os
import sys
from pathlib import Path

import click

from wikiwright.cli.options import resolve_vault
from wikiwright.cli.processes import hub_command, worker_command
from wikiwright.settings import load_settings
from wikiwright.workers.model.joining import save_secret
from wikiwright.workers.processes import services
from wikiwright.workers.processes.guarded_folders import needed_by, warnings_for

_role_argument = click.argument("role", type=click.Choice(["hub", "worker"]))


@click.group("service")
def service_command() -> None:
    """Start a hub or a worker at login: a launchd agent on a Mac, a systemd user unit on Linux."""


@service_command.command("install", context_settings={"ignore_unknown_options": True})
@_role_argument
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def install_command(role: str, options: tuple[str, ...]) -> None:
    """Have a hub or a worker start by itself. OPTIONS are that command's own."""
    home = load_settings().home
    command = hub_command if role == "hub" else worker_command
    with command.make_context(role, list(options)) as parsed:
        given = dict(parsed.params)
        if role == "hub":
            if given["show_link"] or given["show_join"] or given["rotate"]:
                raise click.UsageError("That option makes the hub exit, so it can't be a service.")
            given["vault"] = resolve_vault(given["vault"])
        else:
            # The secret goes into the home, where the worker finds it, and not into the service.
            join_file = given.pop("join_file")
            secret = given.pop("join") or (join_file and join_file.read()) or load_settings().join
            if secret:
                save_secret(home, secret)
    arguments = [role]
    for option in command.params:
        value = given.get(str(option.name))
        for each in value if isinstance(value, tuple) else [value]:
            if each:
                text = each.resolve() if isinstance(each, Path) else each
                arguments.append(option.opts[0] if each is True else f"{option.opts[0]}={text}")
    service = services.for_platform(sys.platform, role)
    service.write(arguments, home, os.environ)
    click.echo(f"Wrote {service.path}. To start it now and at each login:\n\n  {service.start}")
    places = {name: given.get(name) for name in ("vault", "watch", "model")}
    for warning in warnings_for(needed_by(role, load_settings(**places))):
        click.echo(f"\nBefore you start it: {warning}", err=True)


@service_command.command("uninstall")
@_role_argument
def uninstall_command(role: str) -> None:
    """Remove the service's file."""
    service = services.for_platform(sys.platform, role)
    if not service.path.exists():
        raise click.ClickException(f"No {role} service is installed: {service.path} doesn't exist.")
    service.path.unlink()
    click.echo(f"Removed {service.path}. If it is running, stop it with:\n\n  {service.stop}")
