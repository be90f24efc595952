"""Hands a command of the owner's to the committer, or acts as it when none is running."""

import time
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from wikiwright.errors import WikiwrightError
from wikiwright.ledger import requests
from wikiwright.ledger.database import Connection
from wikiwright.servers import open_ledger
from wikiwright.settings import Settings
from wikiwright.vault.errors import VaultBusyError
from wikiwright.vault.repository import prepare_vault, require_vault
from wikiwright.vault.writer import Writer, writer_lock
from wikiwright.workers.committer import Committer
from wikiwright.workers.committer_curation import Request, ReviewRequest, Summary

__all__ = ["ReviewRequest", "carry_out", "catch_up", "submit"]

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 10


def submit(settings: Settings, request: Request) -> Summary:
    """As `carry_out`, for a caller without a connection."""
    assert settings.vault
    with open_ledger(settings) as pool, pool.connection() as conn:
        return carry_out(settings.vault, conn, request)


def carry_out(vault: Path, conn: Connection, request: Request) -> Summary:
    """Returns once the request is done. Raises WikiwrightError if it was refused."""
    require_vault(vault)
    prepare_vault(vault)
    id = requests.add_request(conn, request.model_dump(mode="json"))
    lock, started = writer_lock(vault), time.monotonic()
    while (outcome := requests.collect_outcome(conn, id)) is None:
        try:
            with suppress(Timeout), lock.acquire(timeout=_POLL_SECONDS):
                committer = Committer(Writer(vault), conn)
                committer.start()
                while requests.next_request(conn):
                    committer.step()
        except (OSError, VaultBusyError) as error:
            if time.monotonic() - started > _PATIENCE_SECONDS:
                raise WikiwrightError(
                    f"{error} The command stays queued, and the next run carries it out."
                ) from None
            time.sleep(_POLL_SECONDS)
    is_done, summary = outcome
    if not is_done:
        raise WikiwrightError(summary["reason"])
    return summary


def catch_up(vault: Path, conn: Connection) -> None:
    """Takes in the owner's latest edits, so that a command can find a page they just renamed."""
    prepare_vault(vault)
    with suppress(Timeout, VaultBusyError), writer_lock(vault).acquire(timeout=0):
        Committer(Writer(vault), conn).start()
