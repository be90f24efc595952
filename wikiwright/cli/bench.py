import click


@click.command("bench", hidden=True)
def bench_command() -> None:
    raise click.ClickException("This command is not built yet.")
