import click


@click.command("wikify", hidden=True)
def wikify_command() -> None:
    raise click.ClickException("This command is not built yet.")


@click.command("split", hidden=True)
def split_command() -> None:
    raise click.ClickException("This command is not built yet.")


@click.command("talk", hidden=True)
def talk_command() -> None:
    raise click.ClickException("This command is not built yet.")
