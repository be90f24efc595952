"""`wikiwright fold`, `move` and `mark`. The committer does the work."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from wikiwright.amounts import counted, listed
from wikiwright.cli.curate import report, session
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.terminal import print_diff, printable
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.stages.grounding import Reason
from wikiwright.vault.record.records import Record
from wikiwright.vault.why import Explanation, UnknownArticleError, find_record, why
from wikiwright.workers.committer.asking import carry_out
from wikiwright.workers.committer.correcting import SetPages
from wikiwright.workers.committer.curation import Redo
from wikiwright.workers.committer.refiling import (
    Fold,
    Hide,
    Mark,
    MoveSentence,
)

_MINE, _PRIVATE, _PUBLIC, _DELETE = "mine", "private", "public", "delete"


@click.command("fold")
@click.argument("articles", nargs=-1, required=True)
@click.option("--into", metavar="ARTICLE", help="Put the facts here, and not on their areas.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@vault_option
@json_option
def fold_command(
    articles: tuple[str, ...],
    into: str | None,
    dry_run: bool,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Remove bad ARTICLES for good, and keep their facts on the pages where they belong."""
    with session(vault, dry_run) as (root, conn):
        entities = [find_record(root, name).entity for name in articles]
        target = find_record(root, into).entity if into else None
        summary = carry_out(root, conn, Fold(entities=entities, into=target, dry_run=dry_run))
    if not as_json:
        print_diff(summary.get("diff", ""))
    report(root, summary, as_json, _changes(summary, dry_run))


@click.command("move")
@click.argument("article")
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--to",
    "target",
    required=True,
    metavar="ARTICLE",
    help="Where it belongs. A new title makes a page.",
)
@vault_option
@json_option
def move_command(
    article: str, words: tuple[str, ...], target: str, vault: Path | None, as_json: bool
) -> None:
    """Move the sentence of ARTICLE that has these WORDS to another page, with its citations."""
    with session(vault) as (root, conn):
        record, home, about = find_record(root, article), None, " ".join(words)
        with suppress(UnknownArticleError):
            home = find_record(root, target)
        ids = [claim.id for claim in sentence_with(record, about).claims]
        chosen = [about] if about in ids else ids
        request = MoveSentence(
            entity=record.entity, claims=chosen, to=home and home.entity, title=target
        )
        summary = carry_out(root, conn, request)
    where = home.title if home else f"the new page {summary['to']}"
    report(root, summary, as_json, printable(f"Moved it to {where}."))


@click.command("mark")
@click.argument("names", metavar="WHAT...", nargs=-1, required=True)
@click.option("--fiction", "mark", flag_value=Reason.FICTION.value, help="It is a story or a game.")
@click.option("--someone-elses", "mark", flag_value=Reason.QUOTED.value, help="It wasn't you.")
@click.option("--mine", "mark", flag_value=_MINE, help="Take a mark back, and read it again.")
@click.option("--private", "mark", flag_value=_PRIVATE, help="Keep it from assistants and exports.")
@click.option("--public", "mark", flag_value=_PUBLIC, help="Take --private back.")
@click.option("--page", "are_pages", is_flag=True, help="WHAT are articles.")
@click.option("--deleted", "mark", flag_value=_DELETE, help="With --page: delete it.")
@vault_option
@json_option
def mark_command(
    names: tuple[str, ...], mark: str | None, are_pages: bool, vault: Path | None, as_json: bool
) -> None:
    """Withdraw or hide what conversations say about you, or hide or delete pages.

    WHAT is a conversation's title or conv: id, or with --page an article.
    """
    if are_pages:
        if mark not in (_PRIVATE, _PUBLIC, _DELETE):
            raise click.UsageError("With --page, give --private, --public or --deleted.")
        _mark_pages(names, mark, vault, as_json)
        return
    if mark == _DELETE:
        raise click.UsageError(
            "--deleted needs --page. `wikiwright forget` removes a conversation."
        )
    if not mark:
        raise click.UsageError("Give --fiction, --someone-elses, --mine, --private or --public.")
    with session(vault) as (root, conn):
        ids = [_conversation(conn, name) for name in names]
        if mark in (_PRIVATE, _PUBLIC):
            summary = carry_out(root, conn, Hide(conversations=ids, is_private=mark == _PRIVATE))
            text = f"Marked {counted(len(ids), 'conversation')} as {mark}."
            if branches := listed([f"conv:{id}" for id in summary["branches"]]):
                text += f" These hold an opening that a branch shares, and are private: {branches}."
            report(root, summary, as_json, text)
            return
        reason = None if mark == _MINE else mark
        summary = carry_out(root, conn, Mark(conversations=ids, reason=reason))
        if not reason:
            carry_out(root, conn, Redo(conversations=tuple(ids)))
    lines = [f"Withdrew {counted(len(summary['withdrawn']), 'statement')}; `review` lists them."]
    lines += [printable(f"  - {text}") for text in summary["withdrawn"]]
    again = f"Queued {counted(len(ids), 'conversation')} for `wikiwright run` or a running hub."
    report(root, summary, as_json, "\n".join(lines) if reason else again)


def sentence_with(record: Record, words: str) -> Explanation:
    found = [item for item in why(record, words) if item.kind == "sentence" and item.claims]
    if len(found) != 1 or not words.strip():
        matching = "".join(f"\n  {printable(item.text)}" for item in found)
        raise WikiwrightError(
            f"{counted(len(found), 'cited sentence')} of {record.title} match. "
            f"Give words that only one has.{matching}"
        )
    return found[0]


def _mark_pages(names: tuple[str, ...], mark: str, vault: Path | None, as_json: bool) -> None:
    with session(vault) as (root, conn):
        records = [find_record(root, name) for name in names]
        request = SetPages(command=mark, entities=[record.entity for record in records])
        summary = carry_out(root, conn, request)
    titles = listed([record.title for record in records])
    text = f"Deleted {titles}." if mark == _DELETE else f"Marked {titles} as {mark}."
    report(root, summary, as_json, printable(text))


def _conversation(conn: Connection, name: str) -> str:
    found = find_conversations(conn, [name, name.removeprefix("conv:")])
    if len(found) != 1:
        ids = ", ".join(f"conv:{conversation.id}" for conversation in found)
        raise WikiwrightError(
            f"“{name}” could be {ids}. Give one of those."
            if found
            else f"No conversation is called “{name}”. Give the conv: id from a footnote."
        )
    return found[0].id


def _changes(summary: dict[str, Any], dry_run: bool) -> str:
    lines = (
        f"{'To be ' + what if dry_run else what.capitalize()} ({len(titles):,}): {listed(titles)}"
        for what in ("removed", "made", "changed")
        if (titles := summary[what])
    )
    return "\n".join(map(printable, lines)) or "Nothing changes."
