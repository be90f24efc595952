import click


@click.command("export", hidden=True)
def export_command() -> None:
    raise click.ClickException("This command is not built yet.")


@click.command("import", hidden=True)
def import_command() -> None:
    raise click.ClickException("This command is not built yet.")


@click.command("adopt", hidden=True)
def adopt_command() -> None:
    raise click.ClickException("This command is not built yet.")
