"""`wikiwright mcp`."""

from pathlib import Path

import click

from wikiwright.cli.options import resolve_vault, vault_option


@click.command("mcp")
@vault_option
@click.option("--vault-only", is_flag=True, help="Never let an assistant search the transcripts.")
def mcp_command(vault: Path | None, vault_only: bool) -> None:
    """Serve the wiki, read-only, to an assistant over MCP on standard input and output."""
    # Imported here, because `wikiwright --help` loads every command's module.
    from wikiwright.reading.mcp_server import create_server

    create_server(resolve_vault(vault), allow_transcripts=not vault_only).run("stdio")
