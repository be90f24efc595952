"""`wikiwright merge`, `unmerge`, `redo` and `reindex`. The committer does the work."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from wikiwright.amounts import counted
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.signals import interruptible
from wikiwright.cli.terminal import printable
from wikiwright.cli.writing import vault_to_write
from wikiwright.domain.claims import ENTRY
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.curation import StoredConversation, find_conversations
from wikiwright.reading.index.database import drop_index
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.vault.record.records import Record
from wikiwright.vault.why import UnknownArticleError, find_record
from wikiwright.workers.committer.asking import carry_out, catch_up
from wikiwright.workers.committer.curation import Merge, Redo, Reindex, Unmerge


@contextmanager
def session(vault: Path | None, is_dry_run: bool = False) -> Iterator[tuple[Path, Connection]]:
    root = vault_to_write(vault, is_dry_run=is_dry_run)
    with interruptible(), open_ledger(load_settings(vault=root)) as pool, pool.connection() as conn:
        catch_up(root, conn)
        yield root, conn


def report(root: Path, summary: dict[str, Any], as_json: bool, text: str) -> None:
    click.echo(json.dumps({"vault": str(root), **summary}) if as_json else text)


@click.command("merge")
@click.argument("source")
@click.argument("target")
@click.option("--yes", "-y", is_flag=True, help="Let a private SOURCE make TARGET private.")
@vault_option
@json_option
def merge_command(source: str, target: str, yes: bool, vault: Path | None, as_json: bool) -> None:
    """Join the article SOURCE into TARGET, keeping citations, aliases and inbound links."""
    with session(vault) as (root, conn):
        old, kept = find_record(root, source), find_record(root, target)
        hides = old.is_private and not kept.is_private
        if hides and not (yes or as_json) and sys.stdin.isatty():
            question = f"{old.title} is private, so {kept.title} will be too. Merge them?"
            yes = click.confirm(printable(question), abort=True)
        summary = carry_out(root, conn, Merge(source=old.entity, target=kept.entity, may_hide=yes))
    text = f"Merged {old.title} into {kept.title}{', which is now private' * hides}."
    report(root, summary, as_json, text)


@click.command("unmerge")
@click.argument("article")
@click.argument("name", required=False)
@vault_option
@json_option
def unmerge_command(article: str, name: str | None, vault: Path | None, as_json: bool) -> None:
    """Take a wrongly attached NAME and its claims out of ARTICLE, into an article of their own.

    The name alone will do, if only one article has it.
    """
    with session(vault) as (root, conn):
        record = find_record(root, article)
        summary = carry_out(root, conn, Unmerge(entity=record.entity, name=name or article))
    moved = f"Moved {counted(summary['claims'], 'claim')} to articles/{summary['article']}.md."
    moved += " That page is private too." * record.is_private
    detached = f"The name no longer leads to {record.title}. No sentence was filed under it."
    report(root, summary, as_json, moved if summary["article"] else detached)


@click.command("redo")
@click.argument("names", nargs=-1, metavar="[WHAT]...")
@click.option("--all", "everything", is_flag=True, help="Every conversation.")
@vault_option
@json_option
def redo_command(
    names: tuple[str, ...], everything: bool, vault: Path | None, as_json: bool
) -> None:
    """Read conversations again, after a change of model or policy. Your edits stay.

    WHAT is a conversation's id or title, or an article, which stands for all that it cites.
    """
    if everything == bool(names):
        raise click.UsageError("Name conversations or articles, or give --all.")
    with session(vault) as (root, conn):
        chosen = find_conversations(conn, None) if everything else []
        for name in names:
            chosen += _conversations_behind(root, conn, name)
        chosen = [conversation for conversation in chosen if conversation.source != ENTRY]
        if unread := sorted({c.id for c in chosen if not c.messages}):
            raise WikiwrightError(
                f"The ledger has no transcript of {counted(len(unread), 'conversation')}, such as "
                f"conv:{unread[0]}. Import your exports again first."
            )
        summary = carry_out(root, conn, Redo(conversations=tuple(c.id for c in chosen)))
    queued = counted(summary["conversations"], "conversation")
    report(
        root, summary, as_json, f"Queued {queued}. `wikiwright run`, or a running hub, reads them."
    )


def _conversations_behind(root: Path, conn: Connection, name: str) -> list[StoredConversation]:
    found = find_conversations(conn, [name, name.removeprefix("conv:")])
    record: Record | None = None
    with suppress(UnknownArticleError):
        record = find_record(root, name)
    if record:
        found += find_conversations(conn, {e.claim.source.id for e in record.claims.values()})
    elif not found:
        raise WikiwrightError(
            f"No conversation or article is called “{name}”. "
            "Give an article's title, or the conv: id from a footnote."
        )
    return found


@click.command("reindex")
@vault_option
@json_option
def reindex_command(vault: Path | None, as_json: bool) -> None:
    """Rebuild the ledger from the vault, after the database is lost."""
    with session(vault) as (root, conn):
        summary = carry_out(root, conn, Reindex())
        drop_index(root)
    counts = f"{counted(summary['articles'], 'article')} and {counted(summary['claims'], 'claim')}"
    report(
        root,
        summary,
        as_json,
        f"Indexed {counts}. Importing the exports again restores transcripts.",
    )
