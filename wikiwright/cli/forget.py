"""`wikiwright forget`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from wikiwright.amounts import counted
from wikiwright.cli.curate import report, session
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.terminal import printable
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.ledger.knowledge.entities import entity_named
from wikiwright.ledger.knowledge.forgetting import names_of, what_is_said_of
from wikiwright.ledger.mirror import mirroring
from wikiwright.vault.git.purging import check_purgeable, purge_history
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.record.forgotten import names_like_words
from wikiwright.vault.record.stored import read_record, read_records
from wikiwright.vault.why import UnknownArticleError, find_record
from wikiwright.vault.writer import held_still
from wikiwright.workers.committer.asking import carry_out
from wikiwright.workers.committer.curation import ForgetConversation, ForgetThing, Look
from wikiwright.workers.forgetting import Forgetting

_HISTORY_WARNING = (
    "Git history still holds the old text, as do your export files and any clone or backup.\n"
    "`wikiwright forget --purge-history` takes it out of the history."
)
_PURGE_WARNING = (
    "The purge rewrites all {commits} on every branch, without the past versions of any file\n"
    "that held something forgotten. It can't be undone. Every clone, remote and backup keeps the\n"
    "old text: force-push to a remote, and clone again elsewhere.\n"
    "Merging an old clone brings it back."
)


@click.command("forget")
@click.argument("what", required=False)
@click.option("--conversation", "kind", flag_value="conversation", help="WHAT is a conversation.")
@click.option("--thing", "kind", flag_value="thing", help="WHAT is a thing.")
@click.option(
    "--purge-history",
    "purge",
    is_flag=True,
    help="Also rewrite git's history, without all that was ever forgotten.",
)
@click.option("--yes", "-y", is_flag=True, help="Go ahead after the preview, without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@vault_option
@json_option
def forget_command(
    what: str | None,
    kind: str | None,
    purge: bool,
    yes: bool,
    dry_run: bool,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Remove a conversation or a thing, with all that rests on it alone.

    WHAT is a conversation's id or title, or a thing's title or alias.
    """
    if what is None and not purge:
        raise click.UsageError("Name a conversation or a thing, or give --purge-history.")
    with session(vault) as (root, conn):
        forgetting = None
        if what is not None:
            request, label = _what_to_forget(root, conn, what, kind)
            forgetting = Forgetting(root, conn, request, label, read_records(root))
        warning = _purge_warning(Repository(root)) if purge else _HISTORY_WARNING
        if not as_json:
            click.echo(
                "\n".join(
                    [*map(printable, forgetting.preview() if forgetting else ()), "", warning, ""]
                )
            )
        can_ask = sys.stdin.isatty() and not as_json
        go = not dry_run and (yes or (can_ask and click.confirm("Forget it?")))
        left = []
        if go and forgetting:
            carry_out(root, conn, forgetting.request)
            left = forgetting.clear_traces(conn)
        if go and purge:
            _purge(root, conn)
    summary = {"forgotten": go, "purged": go and purge, "warning": warning, "remains": left}
    lines = ["Forgotten." if go else "Nothing was changed. Add --yes to forget it."]
    if left:
        lines += [
            "It is still in these, which are yours to edit or delete:",
            *(f"  {x}" for x in left),
        ]
    report(
        summary | (forgetting.summary() if forgetting else {}),
        as_json,
        "\n".join(map(printable, lines)),
    )


def _purge_warning(repository: Repository) -> str:
    check_purgeable(repository)
    commits = int(repository.run("rev-list", "--count", "--all"))
    return _PURGE_WARNING.format(commits=counted(commits, "commit"))


def _purge(root: Path, conn: Connection) -> None:
    repository = Repository(root)
    carry_out(root, conn, Look())
    with held_still(root):
        is_followed = mirroring.mirrored_commit(conn) == repository.head()
        purge_history(repository)
        if is_followed:
            mirroring.set_mirrored_commit(conn, str(repository.head()))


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
    said = what_is_said_of(conn, entity)
    said += [entry.claim.text for entry in record.claims.values()] if record else []
    proper = tuple(names_like_words(names, said))
    return ForgetThing(entity=entity, names=tuple(dict.fromkeys(names)), proper=proper)
