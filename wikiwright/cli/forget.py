"""`wikiwright forget`."""

import json
import sys
from collections.abc import Callable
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
from wikiwright.reading.forget_list import wipe_deleted_text
from wikiwright.reading.wiki import forget_in_indexes
from wikiwright.servers import open_ledger
from wikiwright.servers.other_ledgers import delete_ledger, private_ledgers
from wikiwright.servers.private import PrivateServers
from wikiwright.settings import load_settings
from wikiwright.vault.git.purging import order_purge, purge_obstacle, remotes_of
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.record.finding import read_record
from wikiwright.vault.record.forgotten import names_like_words
from wikiwright.vault.why import UnknownArticleError, find_record
from wikiwright.workers.committer.asking import carry_out
from wikiwright.workers.committer.curation import ForgetConversation, ForgetThing, Look
from wikiwright.workers.forgetting import Forgetting, finish_purge
from wikiwright.workers.remains import Remains

_UNCHANGED = "Nothing was changed. Add --yes to forget it."
_KEPT = (
    "Git history still holds the old text, as do your export files and any clone or backup.\n"
    "`wikiwright forget --purge-history` takes it out of the history."
)
_PURGE = (
    "Git history is purged too: all {commits}, on every branch, lose the past versions of any\n"
    "file that had something forgotten. That can't be undone; --keep-history leaves it out.\n"
    "Every clone and backup keeps the old text, and merging an old clone brings it back."
)
_REMOTE = (
    "The vault has the remote {remotes}, which keeps the old text. After a purge you must\n"
    "`git push --force` to it, and clone again elsewhere."
)


@click.command("forget")
@click.argument("what", required=False)
@click.option("--conversation", "kind", flag_value="conversation", help="WHAT is a conversation.")
@click.option("--thing", "kind", flag_value="thing", help="WHAT is a thing.")
@click.option(
    "--ledger", "kind", flag_value="ledger", help="WHAT is the ledger of a vault that you deleted."
)
@click.option("--keep-history", "keep", is_flag=True, help="Leave git's history as it is.")
@click.option(
    "--purge-history",
    "insists",
    is_flag=True,
    help="Purge even if the vault has a remote. Needs no WHAT.",
)
@click.option("--yes", "-y", is_flag=True, help="Go ahead after the preview, without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@vault_option
@json_option
def forget_command(
    what: str | None,
    kind: str | None,
    keep: bool,
    insists: bool,
    yes: bool,
    dry_run: bool,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Remove a conversation or a thing, with all that rests on it alone.

    WHAT is a conversation's id or title, or a thing's title or alias. Git's history is purged of
    all that was ever forgotten.
    """
    if keep and insists:
        raise click.UsageError("Give --keep-history or --purge-history, and not both.")
    if what is None and (kind or not insists):
        raise click.UsageError("Name a conversation or a thing, or give --purge-history.")
    can_ask = sys.stdin.isatty() and not (as_json or yes)

    def agrees(preview: list[str]) -> bool:
        if not as_json:
            click.echo("\n".join([*map(printable, preview), ""]))
        return not dry_run and (yes or (can_ask and click.confirm("Forget it?")))

    if kind == "ledger":
        _forget_ledger(str(what), agrees, as_json)
        return
    with session(vault, dry_run) as (root, conn):
        forgetting, repository = None, Repository(root)
        if what is not None:
            request, label = _what_to_forget(root, conn, what, kind)
            forgetting = Forgetting(root, conn, request, label)
        remotes = remotes_of(repository)
        needs_leave = bool(remotes) and not insists
        purge = not keep and (can_ask or not needs_leave)
        warning = _purge_warning(repository) if purge else _KEPT
        if remotes and not keep:
            warning += "\n" + _REMOTE.format(remotes=" and ".join(remotes))
        preview = forgetting.preview() if forgetting else []
        others = forgetting.said_elsewhere() if forgetting else {}
        go = agrees([*preview, *_listed(others), "", *warning.splitlines()])
        if go and purge and needs_leave and not click.confirm("Purge the history all the same?"):
            purge, warning = False, _KEPT
        left = Remains([], [], [])
        if go and forgetting:
            carry_out(root, conn, forgetting.request.model_copy(update={"purge": purge}))
            left = forgetting.clear_traces(conn)
        elif go:
            carry_out(root, conn, Look())
            order_purge(repository)
            wipe_deleted_text(root, conn)
        if go and purge:
            finish_purge(root, conn)
    summary = {"forgotten": go, "purged": go and purge, "warning": warning, **left.as_json()}
    lines = [_UNCHANGED]
    if go:
        lines = ["Forgotten."] if purge else ["Forgotten.", *_KEPT.splitlines()]
        lines += _listed(others | left.by_heading())
    summary |= forgetting.summary() if forgetting else {}
    report(root, summary, as_json, "\n".join(map(printable, lines)))


def _listed(groups: dict[str, list[str]]) -> list[str]:
    return [
        line
        for heading, places in groups.items()
        for line in (f"{heading}:", *(f"  {place}" for place in places))
    ]


def _purge_warning(repository: Repository) -> str:
    if obstacle := purge_obstacle(repository):
        raise WikiwrightError(f"{obstacle} Or add --keep-history. Nothing was changed.")
    commits = int(repository.run("rev-list", "--count", "--all"))
    return _PURGE.format(commits=counted(commits, "commit"))


def _forget_ledger(name: str, agrees: Callable[[list[str]], bool], as_json: bool) -> None:
    settings = load_settings().model_copy(update={"vault": None, "database_url": None})
    with open_ledger(settings) as pool, pool.connection() as conn:
        ledger = next((each for each in private_ledgers(settings, conn) if each.name == name), None)
        if ledger is None:
            raise WikiwrightError(f"No ledger is called {name!r}. `wikiwright doctor` lists them.")
        if ledger.vault:
            raise WikiwrightError(f"That is the ledger of {ledger.vault}, which is still there.")
        if go := agrees([f"This deletes {ledger}, with all its transcripts."]):
            delete_ledger(settings, conn, ledger)
            forget_in_indexes(PrivateServers(settings).vaults())
    text = "Forgotten." if go else _UNCHANGED
    click.echo(json.dumps({"ledger": name, "forgotten": go}) if as_json else text)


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
