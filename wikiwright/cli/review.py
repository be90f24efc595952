"""`wikiwright review`."""

import getpass
from dataclasses import asdict
from pathlib import Path

import click

from wikiwright.amounts import counted
from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.cli.reading import show
from wikiwright.cli.writing import vault_to_write
from wikiwright.ledger.knowledge.statements import Draft, list_drafts
from wikiwright.reading.forget_list import honour_forget_list
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.vault.git.repository import require_vault
from wikiwright.workers import inbox
from wikiwright.workers.review import promote, reject


@click.command("review")
@click.argument("action", type=click.Choice(["list", "promote", "reject"]), default="list")
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every draft, or all with the --reason.")
@click.option("--reason", metavar="CODE", help="Only drafts with this reason code.")
@click.option("--by", metavar="NAME", help="Who decides. Default: your login name.")
@vault_option
@json_option
def review_command(
    action: str,
    ids: tuple[str, ...],
    everything: bool,
    reason: str | None,
    by: str | None,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Ask the few questions that are worth your time, or promote or reject the drafts with IDS."""
    if action != "list" and bool(ids) == everything:
        raise click.UsageError(f"Name the drafts to {action}, or give --all.")
    require_vault(folder := resolve_vault(vault) if action == "list" else vault_to_write(vault))
    with open_ledger(load_settings(vault=folder)) as pool, pool.connection() as conn:
        honour_forget_list(folder, conn)
        drafts = [draft for draft in list_drafts(conn) if reason in (None, draft.reason)]
        if action == "list":
            drafts = [draft for draft in drafts if not ids or draft.id in ids]
            asked = inbox.questions(folder, drafts)
            listing = "\n\n".join(map(_describe, drafts)) or "There are no drafts."
            text = listing if ids or everything or reason else _inbox(asked, len(drafts))
            whole = {"drafts": list(map(asdict, drafts)), "questions": list(map(asdict, asked))}
            show(whole, text, as_json)
            return
        decide, done = (promote, "promoted") if action == "promote" else (reject, "rejected")
        count = decide(folder, conn, ids or [draft.id for draft in drafts], by or getpass.getuser())
    then = " The hub, or `wikiwright run`, writes them in." if count and decide is promote else ""
    show({"vault": str(folder), done: count}, f"{counted(count, 'draft')} {done}.{then}", as_json)


def question_text(question: inbox.Question) -> str:
    page = f"{question.article.replace('_', ' ')}: " if question.article else ""
    is_choice = len(question.evidence) > 1 and question.kind != inbox.DRAFT
    lines = [page + question.summary]
    lines += [f"  {f'{n}. ' * is_choice}{text}" for n, text in enumerate(question.evidence, 1)]
    return "\n".join([*lines, *(f"  $ {command}" for command in question.commands)])


def _inbox(asked: list[inbox.Question], drafts: int) -> str:
    parts = [question_text(each) for each in asked[: inbox.MOST_QUESTIONS]] or [
        "Nothing needs you."
    ]
    if later := asked[inbox.MOST_QUESTIONS :]:
        parts.append(f"{len(later):,} more will follow as you answer these.")
    if drafts:
        parts.append(f"`wikiwright review --all` lists every draft: {drafts:,}.")
    return "\n\n".join(parts)


def _describe(draft: Draft) -> str:
    quotes = "".join(f"\n  > {quote}" for quote in draft.quotes)
    return f"{draft.id}  {draft.reason}  ({draft.conversation_title})\n  {draft.text}{quotes}"
