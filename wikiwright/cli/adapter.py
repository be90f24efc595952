import click


@click.command("adapter", hidden=True)
def adapter_command() -> None:
    raise click.ClickException("This command is not built yet.")
