"""Makes the copy of a ledger fit the copy of its vault, which may have been taken long before."""

from datetime import datetime
from pathlib import Path

from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import forgetting
from wikiwright.names import fold
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.stored import read_decisions


def fit_to_copy(conn: Connection, vault: Path, copied_at: datetime) -> None:
    """Takes out what the original has read, been asked or forgotten since."""
    records = list(read_records(vault))
    cited = {entry.claim.source.id for record in records for entry in record.claims.values()}
    names = {fold(name) for record in records for name in record.names}
    recorded = [record.entity for record in records]
    later = conn.execute(
        "SELECT c.id FROM conversations c JOIN imports i ON i.id = import_id"
        " WHERE created_at > %s AND c.id <> ALL(%s)",
        (copied_at, list(cited)),
    ).fetchall()
    for (id,) in later:
        lone, _ = forgetting.names_used(conn, id)
        forgetting.forget_conversation(conn, id, lone - names, recorded)
    kept = list(read_decisions(vault).forgotten)
    conn.execute("DELETE FROM forgotten WHERE hash <> ALL(%s::text[])", (kept,))
    conn.execute("DELETE FROM requests; DELETE FROM notices; DELETE FROM watched_files")
