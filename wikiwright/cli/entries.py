"""`wikiwright remember`, `correct` and `entries`."""

import getpass
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from wikiwright.amounts import counted
from wikiwright.cli.curate import report, session
from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.cli.refile import sentence_with
from wikiwright.cli.signals import interruptible
from wikiwright.cli.terminal import printable
from wikiwright.cli.writing import vault_to_write
from wikiwright.domain.claims import ClaimKind, EnteredKind
from wikiwright.domain.pages import ABOUT_ME
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.queue.proposals import read_proposals
from wikiwright.reading.entries import HOLDS_A_SECRET, Author, correcting, remembering
from wikiwright.reading.ledger_link import LedgerLink
from wikiwright.reading.replies import one_line
from wikiwright.reading.scope import EVERYTHING, Scope
from wikiwright.reading.wiki import open_wiki
from wikiwright.settings import load_settings
from wikiwright.tasks.vetting import tells_a_secret
from wikiwright.vault.curate.entries import PINNED, NewEntry, all_entries
from wikiwright.vault.git.repository import require_vault
from wikiwright.vault.why import find_record
from wikiwright.workers.committer.asking import StillQueuedError, carry_out, submit
from wikiwright.workers.committer.correcting import Correct
from wikiwright.workers.committer.entries import Enter, Withdraw

_Command = TypeVar("_Command", bound=Callable[..., Any])

_PATIENCE_SECONDS = 5.0
_WAITING = "waiting"
_VERDICTS = {"wrong": "Taken out", "outdated": "Moved to History", "current": "Current again"}


def _author_options(command: _Command) -> _Command:
    by = click.option("--by", metavar="NAME", help="Who says so. Default: your login name.")
    assistant = click.option("--assistant", is_flag=True, help="Mark it as an assistant's.")
    return by(assistant(command))


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option("--on", "page", metavar="ARTICLE", help="Default: the one it names, or About me.")
@click.option("--kind", type=click.Choice(get_args(EnteredKind)), default="fact", show_default=True)
@click.option("--section", metavar="HEADING", help="Default: the one for its kind.")
@click.option("--pin", is_flag=True, help="Keep it in every brief.")
@_author_options
@vault_option
@json_option
def remember_command(
    text: tuple[str, ...],
    page: str | None,
    kind: ClaimKind,
    section: str | None,
    pin: bool,
    by: str | None,
    assistant: bool,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Add one statement to the wiki. Saying it again changes nothing."""
    if assistant and (pin or (section or "").casefold() == PINNED.casefold()):
        raise click.UsageError("Only the owner pins a statement.")
    root, author = vault_to_write(vault), _author(by, assistant)
    with open_wiki(root, _scope(assistant)) as wiki:
        entry = remembering(wiki, author, " ".join(text), page, kind, PINNED if pin else section)
    _report(root, entry, as_json)


@click.command("correct")
@click.argument("article")
@click.argument("old")
@click.argument("new", required=False)
@click.option("--wrong", "verdict", flag_value="wrong", help="It was never true: take it out.")
@click.option("--outdated", "verdict", flag_value="outdated", help="Only move it to History.")
@click.option("--still-true", "verdict", flag_value="current", help="Take it out of History.")
@_author_options
@vault_option
@json_option
def correct_command(
    article: str,
    old: str,
    new: str | None,
    verdict: str | None,
    by: str | None,
    assistant: bool,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Move ARTICLE's sentence with the words OLD to History, and put NEW in its place.

    Without NEW, say whether that sentence is --wrong, --outdated or --still-true.
    """
    if (new is None) == (verdict is None):
        raise click.UsageError("Give either NEW, or one of --wrong, --outdated and --still-true.")
    if new is None:
        if assistant:
            raise click.UsageError("An assistant corrects a sentence by giving NEW.")
        _judge(article, old, str(verdict), vault, as_json)
        return
    root = vault_to_write(vault)
    with open_wiki(root, _scope(assistant)) as wiki:
        entry = correcting(wiki, _author(by, assistant), article, old, new)
    _report(root, entry, as_json)


@click.group("entries", invoke_without_command=True)
@click.option("--assistant", is_flag=True, help="Only those of assistants.")
@vault_option
@json_option
@click.pass_context
def entries_command(
    context: click.Context, assistant: bool, vault: Path | None, as_json: bool
) -> None:
    """List what `remember` and `correct` have added, after the rules that wait for your yes."""
    if context.invoked_subcommand:
        if vault:
            raise click.UsageError("Give --vault after the subcommand.")
        return
    require_vault(root := resolve_vault(vault))
    listed = [
        {
            "id": id,
            "date": entry.at.date().isoformat(),
            "by": entry.by,
            "assistant": True,
            "article": entry.page or ABOUT_ME.replace(" ", "_"),
            "text": entry.text,
            "state": _WAITING,
        }
        for id, entry in _waiting(root).items()
    ]
    listed += [
        {
            "id": claim.source.id,
            "date": claim.date and claim.date.date().isoformat(),
            "by": claim.speaker,
            "assistant": claim.role == "assistant",
            "article": record.stem,
            "text": claim.text,
            "state": sentence.state,
        }
        for record, sentence, claim in all_entries(root)
        if claim.role == "assistant" or not assistant
    ]
    lines = [
        "{id}  {date}  {by}{mark}, on {article}: {text}".format(mark=_mark(item), **item)
        for item in listed
    ]
    click.echo(json.dumps(listed) if as_json else "\n".join(map(printable, lines)) or "No entries.")


@entries_command.command("approve")
@click.argument("ids", nargs=-1, required=True)
@click.option("--by", metavar="NAME", help="Who agrees. Default: your login name.")
@vault_option
@json_option
def approve_command(
    ids: tuple[str, ...], by: str | None, vault: Path | None, as_json: bool
) -> None:
    """Make rules that an assistant proposed your own. `entries withdraw` declines one."""
    root = vault_to_write(vault)
    waiting = _waiting(root)
    if unknown := [id for id in ids if id not in waiting]:
        raise WikiwrightError(
            f"No waiting rule has the id {unknown[0]!r}. `wikiwright entries` lists them."
        )
    own = {"by": _author(by, is_assistant=False).name, "is_assistants": False}
    with interruptible():
        for id in dict.fromkeys(ids):
            entry = waiting[id].model_copy(update=own)
            submit(load_settings(vault=root), Enter(entry=entry, proposal=id))
    count = counted(len(set(ids)), "rule")
    report(root, {"approved": sorted(set(ids))}, as_json, f"Approved {count}.")


@entries_command.command("withdraw")
@click.argument("ids", nargs=-1)
@click.option("--by", metavar="NAME", help="Every entry of this author's.")
@vault_option
@json_option
def withdraw_command(
    ids: tuple[str, ...], by: str | None, vault: Path | None, as_json: bool
) -> None:
    """Take entries out. What they had corrected is current again."""
    if bool(ids) == bool(by):
        raise click.UsageError("Give entries' ids, or --by.")
    root = vault_to_write(vault)
    authors = {claim.source.id: claim.speaker for _, _, claim in all_entries(root)}
    authors |= {id: entry.by for id, entry in _waiting(root).items()}
    chosen = [id.removeprefix("conv:") for id in ids] or [i for i in authors if authors[i] == by]
    if unknown := [id for id in chosen if id not in authors]:
        raise WikiwrightError(
            f"No entry has the id {unknown[0]!r}. `wikiwright entries` lists them."
        )
    with interruptible():
        summary = submit(load_settings(vault=root), Withdraw(entries=chosen))
    count = counted(len(summary["withdrawn"]), "statement")
    report(root, summary, as_json, f"Withdrew {count}.")


def keep(root: Path, entry: NewEntry) -> tuple[dict[str, Any], str]:
    """What came of an entry, and that in words. Without a hub, this process is the committer."""
    settings = load_settings(vault=root)
    if tells_a_secret(settings, entry.text):
        raise WikiwrightError(HOLDS_A_SECRET)
    try:
        summary = submit(settings, Enter(entry=entry), _PATIENCE_SECONDS)
    except StillQueuedError as error:
        return {"queued": True}, f"Kept, but not yet in the wiki. {error}"
    if summary.get("waiting"):
        return summary | {"queued": False}, (
            f"Proposed as {summary['entry']}. An assistant's rule waits for the owner's yes, so "
            "tell them: `wikiwright entries` shows it."
        )
    verb = "Kept" if summary["new"] else "Kept already"
    return summary | {
        "queued": False
    }, f"{verb} as entry {summary['entry']}. It is in the wiki now."


def _judge(article: str, words: str, verdict: str, vault: Path | None, as_json: bool) -> None:
    with session(vault) as (root, conn):
        sentence = sentence_with(record := find_record(root, article), words)
        claims, text = list(sentence.claims), sentence.text
        if sentence.is_joined and not sentence.reworded_by_owner:
            # Its other facts stay as they are.
            asked = words.casefold().split()
            named = (
                c for c in claims if c.id == words or all(w in c.text.casefold() for w in asked)
            )
            if len(texts := {claim.text for claim in named}) != 1:
                facts = "".join(f"\n  {printable(claim.text)}" for claim in claims)
                raise WikiwrightError(f"That sentence has several facts. Give words of one.{facts}")
            [text] = texts
            claims = [claim for claim in claims if claim.text == text]
        request = Correct(command=verdict, entity=record.entity, claims=[c.id for c in claims])
        summary = carry_out(root, conn, request)
    report(root, summary, as_json, printable(f"{_VERDICTS[verdict]}: {one_line(text)}"))


def _report(root: Path, entry: NewEntry, as_json: bool) -> None:
    with interruptible():
        summary, words = keep(root, entry)
    place = f" See {summary['article'].replace('_', ' ')}." if "article" in summary else ""
    report(root, summary, as_json, printable(words + place))


def _waiting(root: Path) -> dict[str, NewEntry]:
    with LedgerLink(root).connection() as conn:
        proposed = read_proposals(conn) if conn else {}
    return {id: NewEntry.model_validate(entry) for id, entry in proposed.items()}


def _mark(item: dict[str, Any]) -> str:
    if item["state"] == _WAITING:
        return " (assistant; waits for `entries approve`)"
    return " (assistant)" if item["assistant"] else ""


def _scope(is_assistant: bool) -> Scope:
    return Scope() if is_assistant else EVERYTHING


def _author(by: str | None, is_assistant: bool) -> Author:
    return Author(by or ("unnamed" if is_assistant else getpass.getuser()), is_assistant)
