"""The MCP tools that write. What they add is marked unverified, and a rule waits for the owner."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

from wikiwright.domain.claims import EnteredKind
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.queue.receipts import Receipt, latest_receipts
from wikiwright.reading.entries import Author, correcting, remembering
from wikiwright.reading.ledger_link import LedgerLink
from wikiwright.reading.mcp_server import Limit, Offset, Title, reply_from
from wikiwright.reading.replies import one_line
from wikiwright.reading.scope import Scope
from wikiwright.reading.undoable import open_to_assistants
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.curate.entries import NewEntry

Statement = Annotated[
    str, Field(description="One sentence that stands by itself, and says 'the user' for them.")
]


def add_writing_tools(
    server: MCPServer, vault: Path, scope: Scope, keep: Callable[[NewEntry], str]
) -> None:
    hints = ToolAnnotations(
        read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False
    )
    tool = server.tool(annotations=hints, structured_output=False)

    @tool
    def remember(
        text: Statement, ctx: Context, title: Title | None = None, kind: EnteredKind = "fact"
    ) -> str:
        """Record something lasting that the user has told or agreed with you. Give a decision its
        reason. Without `title` it goes to the project at hand, or the page that it names.
        A rule waits for the user's approval. Safe to repeat."""
        author = _author(ctx)
        return reply_from(
            vault, scope, lambda wiki: keep(remembering(wiki, author, text, title, kind, None))
        )

    @tool
    def correct(title: Title, old: str, new: Statement, ctx: Context) -> str:
        """Replace a sentence that is wrong or outdated. `old` is some of its words. It moves to
        the page's History. Safe to repeat."""
        author = _author(ctx)
        return reply_from(
            vault, scope, lambda wiki: keep(correcting(wiki, author, title, old, new))
        )


def add_undoing_tools(
    server: MCPServer,
    vault: Path,
    scope: Scope,
    ledger: LedgerLink,
    take_back: Callable[[Receipt, str], str],
) -> None:
    """Even a server that may read what is private undoes nothing of it."""
    reply = partial(reply_from, vault, replace(scope, private=False))
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    writes = ToolAnnotations(read_only_hint=False, idempotent_hint=True, open_world_hint=False)

    def receipts() -> list[Receipt]:
        with ledger.connection() as conn:
            return latest_receipts(conn) if conn else []

    @server.tool(annotations=reads, structured_output=False)
    def undoable(limit: Limit = 15, offset: Offset = 0) -> str:
        """The changes to the wiki that you can undo, newest first, each after its id."""

        def write(wiki: Wiki) -> str:
            found = islice(open_to_assistants(wiki, receipts()), offset, offset + limit + 1)
            lines = [one_line(receipt.line) for receipt in found]
            if lines[limit:]:
                lines[limit] = f"(Continue at offset {offset + limit}.)"
            return "\n".join(lines) or "There is nothing that you can undo."

        return reply(write)

    @server.tool(annotations=writes, structured_output=False)
    def undo(id: str, ctx: Context) -> str:
        """Take back a change that `undoable` lists, if the user asks you to or it was your own."""

        def write(wiki: Wiki) -> str:
            for receipt in open_to_assistants(wiki, (r for r in receipts() if r.key == id)):
                return take_back(receipt, _author(ctx).signature)
            raise WikiwrightError("Nothing that you can undo has that id. `undoable` lists them.")

        return reply(write)


def _author(ctx: Context) -> Author:
    client = ctx.session.client_params
    return Author(client.client_info.name if client else "unnamed", is_assistant=True)
