"""`wikiwright forget`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from wikiwright.cli.curate import report, session
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.wording import counted, printable
from wikiwright.errors import WikiwrightError
from wikiwright.home import home_folder
from wikiwright.ledger import mirror
from wikiwright.ledger.curation import find_conversations
from wikiwright.ledger.database import Connection
from wikiwright.ledger.entities import entity_named
from wikiwright.ledger.forgetting import Erased, names_of, preview_thing, texts_of, what_is_said_of
from wikiwright.ledger.scrubbing import scrub
from wikiwright.reading.wiki import forget_in_indexes
from wikiwright.settings import load_settings
from wikiwright.vault import remains
from wikiwright.vault.forgotten import names_like_words
from wikiwright.vault.index import Index
from wikiwright.vault.purging import check_purgeable, purge_history
from wikiwright.vault.record import read_record, read_records
from wikiwright.vault.repository import Repository
from wikiwright.vault.why import UnknownArticleError, find_record
from wikiwright.vault.writer import held_still
from wikiwright.workers.committer_curation import ForgetConversation, ForgetThing, Look
from wikiwright.workers.committer_requests import carry_out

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
_OWN_POSTGRES = (
    "your Postgres server's statistics, write-ahead log and backups: as its administrator, run "
    "`VACUUM FULL pg_statistic`, and let the log turn over"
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
        forgetting = None if what is None else _Forgetting(root, conn, what, kind)
        warning = _purge_warning(Repository(root)) if purge else _HISTORY_WARNING
        if not as_json:
            click.echo(
                "\n".join(
                    [*map(printable, forgetting.preview() if forgetting else ()), "", warning, ""]
                )
            )
        can_ask = sys.stdin.isatty() and not as_json
        go = not dry_run and (yes or (can_ask and click.confirm("Forget it?")))
        left = forgetting.carry_out() if go and forgetting else []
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


class _Forgetting:
    def __init__(self, root: Path, conn: Connection, what: str, kind: str | None) -> None:
        self._root, self._conn = root, conn
        self._request, self._label = _what_to_forget(root, conn, what, kind)
        records = sorted(read_records(root), key=lambda record: record.stem)
        self._target = self._request.target(conn, Index(records))
        self._losses = {r.place: claims for r in records if (claims := self._target.claims_in(r))}
        claims = [claim for some in self._losses.values() for claim in some]
        self._texts = [text for claim in claims for text in claim.texts]
        self._erased, self._names = Erased(), tuple[str, ...]()
        if isinstance(request := self._request, ForgetThing):
            self._names = request.names
            self._erased = preview_thing(
                conn, request.entity, request.names, claims, self._target.forgotten
            )
            self._texts += self._erased.sentences
        else:
            self._texts += [f"`conv:{request.conversation}`", *texts_of(conn, request.conversation)]

    def summary(self) -> dict[str, Any]:
        losses = {place: [claim.text for claim in claims] for place, claims in self._losses.items()}
        return {"target": self._label, "articles": losses, "transcripts": vars(self._erased)}

    def preview(self) -> list[str]:
        groups = {
            f"from articles/{place}.md": texts
            for place, texts in self.summary()["articles"].items()
        }
        groups["from the stored transcripts"] = self._erased.sentences
        groups["these drafts and held statements"] = self._erased.statements
        groups["these conversations' titles"] = self._erased.titles
        lines = [f"Forgetting {self._label} removes:"]
        for heading, texts in groups.items():
            lines += [f"  {heading}", *(f"    - {text}" for text in texts)] if texts else []
        if self._names:
            lines.append("  its whole article, with anything that you wrote there")
        else:
            lines.append("  its transcript and source page, and the articles that it leaves empty")
        lines.append("  the quotes, drafts and stored model answers behind these")
        return [*lines, "A new import will not bring it back."]

    def carry_out(self) -> list[str]:
        """Returns the places where it remains."""
        root, home, forgotten = self._root, home_folder(), self._target.forgotten
        carry_out(root, self._conn, self._request)
        forget_in_indexes(root)
        is_clean = scrub(self._conn, not load_settings(vault=root).database_url)
        remains.clear_logs(home, forgotten, self._texts)
        return [
            *remains.remains_in_vault(root, forgotten, self._texts, self._names),
            *remains.remains_in_home(home, self._texts),
            *([] if is_clean else [_OWN_POSTGRES]),
        ]


def _purge_warning(repository: Repository) -> str:
    check_purgeable(repository)
    commits = int(repository.run("rev-list", "--count", "--all"))
    return _PURGE_WARNING.format(commits=counted(commits, "commit"))


def _purge(root: Path, conn: Connection) -> None:
    repository = Repository(root)
    carry_out(root, conn, Look())
    with held_still(root):
        is_followed = mirror.mirrored_commit(conn) == repository.head()
        purge_history(repository)
        if is_followed:
            mirror.set_mirrored_commit(conn, str(repository.head()))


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
