"""`wikiwright failed` and `wikiwright retry`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from wikiwright.amounts import counted
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.terminal import printable
from wikiwright.cli.writing import ledger_to_steer
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.queue.dispatch import dispatcher_is_running
from wikiwright.ledger.queue.failures import Failure, list_failures, retry
from wikiwright.reading.forget_list import honour_forget_list
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.tasks.pipeline import require_stages
from wikiwright.workers.stage_words import stage_words


@click.command("failed")
@vault_option
@json_option
def failed_command(vault: Path | None, as_json: bool) -> None:
    """List the jobs that failed and the edits that were refused, with the reasons."""
    settings = load_settings(vault=vault)
    with open_ledger(settings) as pool, pool.connection() as conn:
        honour_forget_list(settings.vault, conn)
        failures = list_failures(conn)
    if as_json:
        click.echo(json.dumps([asdict(failure) for failure in failures], ensure_ascii=False))
    elif failures:
        click.echo("\n".join(map(_describe, failures)))
        click.echo("`wikiwright retry ID...` or `wikiwright retry --all` runs them again.")
    else:
        click.echo("Nothing has failed.")


def _describe(failure: Failure) -> str:
    conversation = failure.conversation and f"{failure.conversation} {failure.conversation_title}"
    details = {
        "Article": failure.article,
        "Section": "(lead)" if failure.section == "" else failure.section,
        "Conversation": conversation,
        "Model": failure.model,
        "Reason": failure.reason,
    }
    lines = [f"  {label + ':':14}{printable(value)}\n" for label, value in details.items() if value]
    heading = f"{failure.id}  {failure.stage}, {failure.outcome}: {stage_words(failure.stage)}"
    return "".join([heading, "\n", *lines])


@click.command("retry", context_settings={"ignore_unknown_options": True})
@click.argument("ids", nargs=-1, type=click.IntRange(-(2**63), 2**63 - 1))
@click.option("--stage", help="Those of this stage.")
@click.option("--article", metavar="TITLE", help="Those of this article.")
@click.option("--all", "everything", is_flag=True, help="Everything that `failed` lists.")
@click.option("--model", help="Only a worker with this model may take them.")
@vault_option
@json_option
def retry_command(
    ids: tuple[int, ...],
    stage: str | None,
    article: str | None,
    everything: bool,
    model: str | None,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Queue failed or refused work again. The model is asked anew."""
    if not (ids or stage or article or everything):
        raise click.UsageError("Say what to retry: ids, --stage, --article or --all.")
    require_stages([stage] if stage and stage != "commit" else [])
    with ledger_to_steer(vault) as conn:
        if unknown := set(ids) - {failure.id for failure in list_failures(conn)}:
            raise WikiwrightError(
                f"{min(unknown)} hasn't failed, so nothing was retried. "
                "`wikiwright failed` lists the ids."
            )
        retried = retry(conn, ids or None, [stage] if stage else None, article, model)
        hub_running = dispatcher_is_running(conn)
    if not retried and (stage or article):
        raise WikiwrightError("No failure matches. `wikiwright failed` lists them.")
    if as_json:
        root = load_settings(vault=vault).vault
        click.echo(json.dumps({"vault": root and str(root), "retried": retried}))
        return
    click.echo(f"Queued {counted(retried, 'job')} again.")
    if retried and model:
        click.echo(f"They wait for a worker with that model: `wikiwright run --model {model}`.")
    elif retried and not hub_running:
        click.echo("`wikiwright run` does the work.")
