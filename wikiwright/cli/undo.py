"""`wikiwright undo`."""

import json
from pathlib import Path

import click

from wikiwright.cli.curate import report, session
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.terminal import printable
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.queue.receipts import Receipt, latest_receipts
from wikiwright.reading.forget_list import honour_forget_list
from wikiwright.reading.replies import one_line
from wikiwright.settings import load_settings
from wikiwright.workers.committer.asking import StillQueuedError, carry_out, submit
from wikiwright.workers.committer.curation import TakeBack

_LAST = "last"
_PATIENCE_SECONDS = 5.0
_NOTHING = "There is nothing to undo."


@click.command("undo")
@click.argument("id", required=False)
@vault_option
@json_option
def undo_command(id: str | None, vault: Path | None, as_json: bool) -> None:
    """List the decisions that can be undone, newest first, or undo the one with this ID.

    ID may be `last`. It makes no difference whether a command, the web page or MCP made it.
    """
    with session(vault, is_dry_run=id is None) as (root, conn):
        honour_forget_list(root, conn)
        undoable = latest_receipts(conn)
        if id is None:
            listed = [
                {"id": each.key, "at": each.asked_at.astimezone().isoformat(), "text": each.said}
                for each in undoable
            ]
            lines = "\n".join(printable(one_line(each.line)) for each in undoable)
            click.echo(json.dumps(listed) if as_json else lines or _NOTHING)
            return
        if not (chosen := next((each for each in undoable if id in (_LAST, each.key)), None)):
            unknown = f"Nothing that can be undone has the id {id!r}. `wikiwright undo` lists them."
            raise WikiwrightError(_NOTHING if id == _LAST else unknown)
        summary = carry_out(root, conn, TakeBack(receipt=chosen.key))
    summary |= {"undone": chosen.key, "text": chosen.said}
    report(root, summary, as_json, printable(f"Undone: {chosen.said}"))


def undo_for_assistant(root: Path, receipt: Receipt, name: str) -> str:
    request = TakeBack(receipt=receipt.key, assistant=name)
    try:
        submit(load_settings(vault=root), request, _PATIENCE_SECONDS)
    except StillQueuedError:
        return "Accepted. It is undone once the wiki is free to be written."
    except WikiwrightError:
        # The reason may name a private page.
        raise WikiwrightError(
            f"That was not undone. `wikiwright undo {receipt.key}` tells the user why."
        ) from None
    return f"Undone: {receipt.said}"
