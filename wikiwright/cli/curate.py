"""`wikiwright forget`, `merge`, `unmerge`, `redo` and `reindex`. The committer does the work."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.cli.signals import interruptible
from wikiwright.cli.wording import counted, printable
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.curation import StoredConversation, find_conversations
from wikiwright.ledger.database import Connection
from wikiwright.ledger.entities import entity_named
from wikiwright.ledger.forgetting import names_of
from wikiwright.ledger.page_index import drop_index
from wikiwright.reading.wiki import forget_in_indexes
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.vault.edits import ENTRY
from wikiwright.vault.index import Index
from wikiwright.vault.record import Record, read_record, read_records
from wikiwright.vault.repository import require_vault
from wikiwright.vault.why import UnknownArticleError, find_record
from wikiwright.workers.committer_curation import (
    ForgetConversation,
    ForgetThing,
    Merge,
    Redo,
    Reindex,
    Unmerge,
)
from wikiwright.workers.committer_requests import carry_out, catch_up

_HISTORY_WARNING = """\
Git history still holds the old text, as do your export files and any clone or backup.
To purge the vault's whole history, stop the hub and run this in the vault:
  git checkout --orphan purged && git commit -m "Start again" && git branch -M main
  git reflog expire --expire=now --all && git gc --prune=now"""


@contextmanager
def session(vault: Path | None) -> Iterator[tuple[Path, Connection]]:
    root = resolve_vault(vault)
    require_vault(root)
    with interruptible(), open_ledger(load_settings(vault=root)) as pool, pool.connection() as conn:
        catch_up(root, conn)
        yield root, conn


def report(summary: dict[str, Any], as_json: bool, text: str) -> None:
    click.echo(json.dumps(summary) if as_json else text)


@click.command("forget")
@click.argument("what")
@click.option("--conversation", "kind", flag_value="conversation", help="WHAT is a conversation.")
@click.option("--thing", "kind", flag_value="thing", help="WHAT is a thing.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead after the preview, without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@vault_option
@json_option
def forget_command(
    what: str, kind: str | None, yes: bool, dry_run: bool, vault: Path | None, as_json: bool
) -> None:
    """Remove a conversation or a thing, with all that rests on it alone.

    WHAT is a conversation's id or title, or a thing's title or alias.
    """
    with session(vault) as (root, conn):
        request, label = _what_to_forget(root, conn, what, kind)
        records = list(read_records(root))
        target = request.target(conn, Index(records))
        losses = {
            record.place: [claim.text for claim in claims]
            for record in sorted(records, key=lambda record: record.stem)
            if (claims := target.claims_in(record))
        }
        if not as_json:
            _preview(label, losses, isinstance(request, ForgetThing))
        can_ask = sys.stdin.isatty() and not as_json
        go = not dry_run and (yes or (can_ask and click.confirm("Forget it?")))
        if go:
            carry_out(root, conn, request)
            forget_in_indexes(root)
    summary = {"forgotten": go, "target": label, "articles": losses, "warning": _HISTORY_WARNING}
    report(summary, as_json, "Forgotten." if go else "Nothing was changed. Add --yes to forget it.")


def _what_to_forget(
    root: Path, conn: Connection, what: str, kind: str | None
) -> tuple[ForgetConversation | ForgetThing, str]:
    options: list[tuple[ForgetConversation | ForgetThing, str]] = []
    if kind != "thing":
        options += [
            (ForgetConversation(conversation=c.id), f"the conversation “{c.title}” (conv:{c.id})")
            for c in find_conversations(conn, [what, what.removeprefix("conv:")])
        ]
    if kind != "conversation" and (thing := _thing(root, conn, what)):
        options.append((thing, f"the thing “{thing.names[0]}”"))
    if not options:
        raise WikiwrightError(
            f"No {kind or 'conversation or thing'} is called “{what}”. "
            "Give an article's title, or the conv: id from a footnote."
        )
    if len(options) > 1:
        labels = printable(", or ".join(label for _, label in options))
        raise WikiwrightError(f"That could be {labels}. Give a conv: id, or add --thing.")
    return options[0]


def _thing(root: Path, conn: Connection, name: str) -> ForgetThing | None:
    """An article, or a thing that is held without one."""
    entity = entity_named(conn, name)
    with suppress(UnknownArticleError):
        entity = find_record(root, name).entity
    if entity is None:
        return None
    record = read_record(root, entity)
    names = [*(record.names if record else ()), *names_of(conn, entity)]
    return ForgetThing(entity=entity, names=tuple(dict.fromkeys(names)))


def _preview(label: str, losses: dict[str, list[str]], is_thing: bool) -> None:
    click.echo(printable(f"Forgetting {label} removes:"))
    for place, texts in losses.items():
        click.echo(f"  from articles/{place}.md")
        for text in texts:
            click.echo(printable(f"    - {text}"))
    if is_thing:
        click.echo("  its whole article, with anything that you wrote there")
        click.echo("  the sentences about it in the stored transcripts")
    else:
        click.echo("  its transcript and source page, and the articles that it leaves empty")
    click.echo("  the quotes, drafts and stored model answers behind these")
    click.echo(f"A new import will not bring it back.\n\n{_HISTORY_WARNING}\n")


@click.command("merge")
@click.argument("source")
@click.argument("target")
@vault_option
@json_option
def merge_command(source: str, target: str, vault: Path | None, as_json: bool) -> None:
    """Join the article SOURCE into TARGET, keeping citations, aliases and inbound links."""
    with session(vault) as (root, conn):
        old, kept = find_record(root, source), find_record(root, target)
        summary = carry_out(root, conn, Merge(source=old.entity, target=kept.entity))
    report(summary, as_json, f"Merged {old.title} into {kept.title}.")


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
    detached = f"The name no longer leads to {record.title}. No sentence was filed under it."
    report(summary, as_json, moved if summary["article"] else detached)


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
    report(summary, as_json, f"Queued {queued}. `wikiwright run`, or a running hub, reads them.")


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
    report(summary, as_json, f"Indexed {counts}. Importing the exports again restores transcripts.")
