"""`wikiwright run`: the whole job in one command."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.text import Text

from wikiwright.amounts import counted, duration, listed
from wikiwright.cli.importing import import_options, print_report
from wikiwright.cli.index import embed_new_sentences
from wikiwright.cli.options import json_option, model_options, vault_option
from wikiwright.cli.signals import interruptible
from wikiwright.cli.terminal import model_cost, printable
from wikiwright.cli.writing import vault_to_fill
from wikiwright.errors import WikiwrightError
from wikiwright.inference.weights.download import download_under_way
from wikiwright.ledger.queue.notices import recent_notices
from wikiwright.ledger.reports.progress import Progress, Summary, ledger_time, read_summary
from wikiwright.servers import open_servers
from wikiwright.settings import load_settings
from wikiwright.transcripts.reader import check_paths
from wikiwright.vault.git.history import note_run, pages_changed_since
from wikiwright.vault.git.repository import Repository
from wikiwright.workers.hub.draining import drain
from wikiwright.workers.hub.passes import Pass
from wikiwright.workers.intake import import_paths
from wikiwright.workers.stage_words import in_order
from wikiwright.workers.standing import trouble_with_calls

_SECONDS_BETWEEN_LINES = 15


@click.command("run")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@vault_option
@import_options
@model_options
@click.option("--no-wikify", is_flag=True, help="Leave out the librarian's pass at the end.")
@json_option
def run_command(
    paths: tuple[Path, ...],
    vault: Path | None,
    me: tuple[str, ...],
    since: date | None,
    until: date | None,
    limit: int | None,
    no_wikify: bool,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Import PATHS, and work until nothing is left. Without PATHS, finish what is queued."""
    started = time.monotonic()
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    if paths:
        check_paths(paths)
    folder = vault_to_fill(vault)
    settings = load_settings(vault=folder, me=me, **overrides)
    report, before = None, Repository(folder).head()
    librarian = Pass(settings)
    librarian.is_over = no_wikify or not settings.wikify_minutes
    try:
        with interruptible(), open_servers(settings) as servers:
            with servers.pool.connection() as conn:
                began = ledger_time(conn)
            if paths:
                report = import_paths(
                    servers.pool,
                    paths,
                    me=settings.me,
                    since=since,
                    until=until,
                    limit=limit,
                    vault=folder,
                )
                if report.jobs:
                    note_run(folder, before)
                if not as_json:
                    print_report(report)
            with progress_display(started) as show:
                drain(servers, began, show, last_work=librarian.tick)
            with servers.pool.connection() as conn:
                summary, notices = read_summary(conn, began), recent_notices(conn, began)
            # A search says what is wrong with its ranker, and works without it.
            with suppress(WikiwrightError):
                embed_new_sentences(folder)
    except KeyboardInterrupt:
        raise click.ClickException(
            "Stopped. Nothing is lost: the same command goes on from here."
        ) from None

    seconds = time.monotonic() - started
    made, changed = pages_changed_since(folder, str(before))
    if as_json:
        whole = {"vault": str(folder), "import": report and report.as_json(), **asdict(summary)}
        whole |= {"articles_made": len(made), "articles_changed": len(changed)}
        whole |= {"made": made, "changed": changed, "notices": notices}
        click.echo(json.dumps({**whole, "seconds": round(seconds, 1)}, ensure_ascii=False))
    else:
        _print_summary(summary, folder, seconds, made, changed)
        for notice in notices:
            click.echo(printable(notice))
    if summary.failed or (report and report.refused):
        raise click.exceptions.Exit(1)


@contextmanager
def progress_display(started: float) -> Iterator[Callable[[Progress], None]]:
    """A live line on a terminal; elsewhere, a new line now and then."""
    console = Console(stderr=True)
    printed_at = float("-inf")
    told: str | None = None

    def show(progress: Progress) -> None:
        nonlocal printed_at, told
        if not (progress.jobs_open or progress.jobs_finished or progress.blocked):
            return
        line = f"[{duration(time.monotonic() - started)}] {_describe(progress)}"
        if console.is_terminal:
            live.update(Text(line))
        elif time.monotonic() - printed_at >= _SECONDS_BETWEEN_LINES or progress.blocked != told:
            printed_at, told = time.monotonic(), progress.blocked
            click.echo(line, err=True)

    with console.status("Starting", refresh_per_second=2) as live:
        yield show


def _describe(progress: Progress) -> str:
    if progress.blocked:
        return printable(f"Waiting, and nothing is lost. {progress.blocked}")
    if not progress.jobs_open:
        return "Writing the last articles"
    if download := download_under_way():
        return download
    if not progress.workers:
        return "Loading the model"
    status = progress.status
    if status and (trouble := trouble_with_calls(status)):
        return printable(f"Waiting, since {trouble.words}")
    first = next(iter(in_order(progress.stages_running).values()), None)
    doing = f" ({first.lower()})" if first else ""
    time_left = (
        f"; about {duration(status.seconds_left)} left" if status and status.seconds_left else ""
    )
    left = f"{counted(progress.conversations_open, 'conversation')} to go; "
    return (
        f"{left if progress.conversations_open else ''}"
        f"{counted(progress.jobs_finished, 'job')} done, {progress.jobs_open:,} open{doing}; "
        f"{counted(progress.articles, 'article')}{time_left}"
    )


def _print_summary(
    summary: Summary, vault: Path, seconds: float, made: list[str], changed: list[str]
) -> None:
    earlier = f", and {summary.failed_earlier:,} earlier" if summary.failed_earlier else ""
    lines = {
        "Vault": str(vault),
        "Read": counted(summary.conversations_read, "conversation"),
        "Articles": f"{len(made):,} made, {len(changed):,} changed",
        "Made": listed(made),
        "Changed": listed(changed),
        "Held": f"{counted(summary.held, 'claim')}, until their subject comes up again",
        "Drafts": f"{counted(summary.drafts, 'statement')} kept out of the articles",
        "Refused": counted(summary.refused, "edit"),
        "Failed": counted(summary.failed, "job") + earlier,
        "Time": duration(seconds),
        "Model": model_cost(summary.model),
    }
    click.echo()
    for label, value in lines.items():
        if value:
            click.echo(printable(f"{label + ':':10}{value}"))
    if summary.drafts:
        click.echo("`wikiwright review` asks about any that may be true.")
    if summary.failed or summary.failed_earlier or summary.refused:
        click.echo("`wikiwright failed` gives the reasons, and `wikiwright retry` tries again.")
