"""`wikiwright wikify`, `split` and `talk`."""

import json
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from wikiwright.amounts import counted
from wikiwright.cli.options import json_option, model_options, resolve_vault, vault_option
from wikiwright.cli.review import question_text
from wikiwright.cli.run import progress_display
from wikiwright.cli.signals import interruptible
from wikiwright.cli.terminal import model_cost, print_diff, printable
from wikiwright.cli.writing import vault_to_write
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.queue.upkeep import type_outcomes
from wikiwright.ledger.reports.progress import ledger_time, read_summary
from wikiwright.servers import open_ledger, open_servers
from wikiwright.settings import load_settings
from wikiwright.vault.git.repository import require_vault
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.record.records import Record
from wikiwright.vault.why import find_record
from wikiwright.workers import inbox
from wikiwright.workers.committer.asking import carry_out, catch_up, submit
from wikiwright.workers.committer.upkeep import Settle, SplitSection
from wikiwright.workers.hub.draining import drain
from wikiwright.workers.hub.passes import Report, is_answered, plan_for, run_pass

_TYPE_OUTCOMES = ("unsure", "invalid", "deferred")


@click.command("wikify")
@click.argument("articles", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@click.option("--generative", is_flag=True, help="Type by generating, and propose typed links.")
@vault_option
@model_options
@json_option
def wikify_command(
    articles: tuple[str, ...],
    dry_run: bool,
    generative: bool,
    vault: Path | None,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Tidy ARTICLES, or every article that has changed since it was last tidied."""
    started, root = time.monotonic(), vault_to_write(vault, is_dry_run=dry_run)
    settings = load_settings(vault=root, **overrides)
    with interruptible(), open_servers(settings) as servers, servers.pool.connection() as conn:
        if articles:
            catch_up(root, conn)
        named = [find_record(root, name).entity for name in articles] or None
        began = ledger_time(conn)

        def work() -> None:
            with progress_display(started) as show:
                drain(servers, began, show, until=is_answered)

        plan = plan_for(settings, began, entities=named, generative=generative)
        report = run_pass(conn, partial(carry_out, root, conn), work, plan, dry_run=dry_run)
        summary, outcomes = read_summary(conn, began), type_outcomes(conn, began)
    types = {"typed": report.done["typed"]} | {n: outcomes.get(n, 0) for n in _TYPE_OUTCOMES}
    if as_json:
        counts = {
            name: report.done[name] for name in ("tightened", "split", "series", "signals", "moved")
        }
        whole = vars(report) | {"changed": sorted(report.changed), "done": counts, "types": types}
        whole |= {"vault": str(root)}
        click.echo(json.dumps(whole | {"failed": summary.failed, "model": vars(summary.model)}))
    else:
        _print_report(report, types, model_cost(summary.model), summary.failed, dry_run)
    if summary.failed or report.refused:
        raise click.exceptions.Exit(1)


def _print_report(
    report: Report, types: dict[str, int], cost: str, failed: int, dry_run: bool
) -> None:
    print_diff(report.diff or "")
    done, verb = report.done, "would change" if dry_run else "changed"
    lines = {
        "Articles": f"{report.examined:,} examined, {len(report.changed):,} {verb}",
        "Types": "{typed} typed, {unsure} unsure, {invalid} invalid, {deferred} put off".format(
            **types
        ),
        "Edits": f"{counted(done['tightened'], 'sentence')} tightened, "
        f"{counted(done['split'], 'section')} split off, {done['series']} series started, "
        f"{counted(done['moved'], 'claim')} moved",
        "Talk": f"{counted(done['signals'], 'new signal')}, "
        f"{counted(len(report.orphans), 'orphan')}, {counted(len(report.dead_links), 'dead link')}",
        "Model": cost,
    }
    for label, value in lines.items():
        click.echo(f"{label + ':':10}{value}")
    if done["signals"] and not dry_run:
        click.echo("`wikiwright review` lists what needs you.")
    if failed or report.refused:
        click.echo("Some work failed or was refused: `wikiwright failed` gives the reasons.")


@click.command("split")
@click.argument("article")
@click.argument("section")
@click.option("--title", help="The new article's title. Default: ARTICLE (SECTION).")
@vault_option
@json_option
def split_command(
    article: str, section: str, title: str | None, vault: Path | None, as_json: bool
) -> None:
    """Make SECTION of ARTICLE an article of its own, with its citations."""
    root = vault_to_write(vault)
    with interruptible(), open_ledger(load_settings(vault=root)) as pool, pool.connection() as conn:
        catch_up(root, conn)
        entity = find_record(root, article).entity
        summary = carry_out(root, conn, SplitSection(entity=entity, heading=section, title=title))
    whole = {"vault": str(root), **summary}
    click.echo(json.dumps(whole) if as_json else f"Moved to {printable(summary['article'])}.")


@click.group("talk", invoke_without_command=True)
@vault_option
@json_option
@click.pass_context
def talk_command(context: click.Context, vault: Path | None, as_json: bool) -> None:
    """List the librarian's part of `review`, or settle one of its questions."""
    if context.invoked_subcommand:
        if vault:
            raise click.UsageError("Give --vault after the subcommand.")
        return
    require_vault(root := resolve_vault(vault))
    asked = inbox.librarians_questions(root)
    if as_json:
        click.echo(json.dumps(list(map(asdict, asked))))
        return
    lines = "\n\n".join(map(question_text, asked)).splitlines() or ["Nothing needs you."]
    click.echo("\n".join(map(printable, lines)))


@talk_command.command("dismiss")
@click.argument("ids", nargs=-1, required=True)
@vault_option
def dismiss_command(ids: tuple[str, ...], vault: Path | None) -> None:
    """Close these questions for good, and leave the articles as they are."""
    root = vault_to_write(vault)
    for record, signal in [_find_signal(root, id) for id in ids]:
        _settle(root, Settle(entity=record.entity, signal=signal.id))


@talk_command.command("keep")
@click.argument("id")
@click.argument("number", type=click.IntRange(1, 2))
@vault_option
def keep_command(id: str, number: int, vault: Path | None) -> None:
    """Settle a contradiction: statement NUMBER stays, and the other moves to History."""
    root = vault_to_write(vault)
    record, signal = _find_signal(root, id)
    if signal.kind != "CONTRADICTION":
        raise WikiwrightError(f"{id} is no contradiction. `wikiwright talk` gives its commands.")
    _settle(root, Settle(entity=record.entity, signal=signal.id, keep=number))


def _find_signal(root: Path, id: str) -> tuple[Record, Signal]:
    for record, signal in inbox.open_signals(root):
        if signal.id == id:
            return record, signal
    raise WikiwrightError(f"No open signal has the id {id!r}. `wikiwright talk` lists them.")


def _settle(root: Path, request: Settle) -> None:
    with interruptible():
        submit(load_settings(vault=root), request)
    click.echo(f"Settled {request.signal}.")
