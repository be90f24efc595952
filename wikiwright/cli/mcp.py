"""`wikiwright mcp`."""

from contextlib import closing
from functools import partial
from pathlib import Path

import click

from wikiwright.cli.options import private_option, resolve_vault, vault_option

# The ledger stays open this long after a call, so that the next needn't start it.
_LINGER_SECONDS = 60


@click.command("mcp")
@vault_option
@click.option(
    "--transcripts/--vault-only",
    help="Also serve the chats, less secrets and ignored topics. Default: the vault alone.",
)
@click.option("--project", metavar="ARTICLE", help="Serve this project, and nothing else.")
@click.option("--allow-writes", is_flag=True, help="Add tools that remember, correct and undo.")
@private_option
def mcp_command(
    vault: Path | None, transcripts: bool, project: str | None, allow_writes: bool, private: bool
) -> None:
    """Serve the wiki to an assistant over MCP on standard input and output."""
    # Imported here, because `wikiwright --help` loads every command's module.
    from wikiwright.reading.ledger_link import LedgerLink
    from wikiwright.reading.mcp_server import create_server
    from wikiwright.reading.scope import Scope
    from wikiwright.reading.wiki import open_wiki

    root, scope = resolve_vault(vault), Scope(private, project)
    if project:
        with open_wiki(root, scope) as wiki:
            wiki.resolve(project)
    with closing(LedgerLink(root, _LINGER_SECONDS)) as link:
        server = create_server(root, scope, link if transcripts else None)
        if allow_writes:
            from wikiwright.cli.entries import keep
            from wikiwright.cli.undo import undo_for_assistant
            from wikiwright.reading.mcp_writing import add_undoing_tools, add_writing_tools

            add_writing_tools(server, root, scope, lambda entry: keep(root, entry)[1])
            add_undoing_tools(server, root, scope, link, partial(undo_for_assistant, root))
        server.run("stdio")
