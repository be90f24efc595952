"""`import okf`, as the committer carries it out: the vault first, then the ledger."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import entities
from wikiwright.ledger.mirror import mirroring
from wikiwright.okf.importing import Import
from wikiwright.vault.writer import Outcome, Writer


def import_bundle(
    writer: Writer, conn: Connection, note: Callable[[Outcome], None], folder: str
) -> dict[str, Any]:
    with writer.changing() as change:
        work = Import(change, Path(folder), partial(entities.entity_named, conn))
        work.carry_out()
        outcome = writer.commit(change, "Import an OKF bundle")
    note(outcome)
    mirroring.mirror_decisions(conn, writer.decisions)
    return asdict(work.report)
