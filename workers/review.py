"""The owner's decisions on drafts."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.chunks import read_chunk
from wikiwright.ledger.database import Connection
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.statements import Draft, list_drafts, set_verdict
from wikiwright.tasks.steps.context import filing_job
from wikiwright.vault.record import Review
from wikiwright.workers.committer_requests import ReviewRequest, carry_out


def promote(vault: Path, conn: Connection, ids: Sequence[str], by: str) -> int:
    """Sends drafts on into their articles, as human-reviewed. They keep their message's date."""
    drafts = _decide(vault, conn, ids, "promoted", by)
    with conn.transaction():
        for draft in drafts:
            chunk = read_chunk(conn, draft.chunk_id)
            set_verdict(conn, draft.id, "human-reviewed", None)
            add_jobs(conn, [filing_job(chunk, f"promoted:{draft.id}")])
    return len(drafts)


def reject(vault: Path, conn: Connection, ids: Sequence[str], by: str) -> int:
    return len(_decide(vault, conn, ids, "rejected", by))


def _decide(
    vault: Path,
    conn: Connection,
    ids: Sequence[str],
    verdict: Literal["promoted", "rejected"],
    by: str,
) -> list[Draft]:
    drafts = {draft.id: draft for draft in list_drafts(conn)}
    if unknown := [draft_id for draft_id in ids if draft_id not in drafts]:
        raise WikiwrightError(
            f"No draft has the id {', '.join(unknown)}, so nothing was changed. "
            "`wikiwright review` lists the drafts."
        )
    if ids:
        review = Review(verdict=verdict, by=by, at=datetime.now(UTC))
        carry_out(vault, conn, ReviewRequest(reviews=dict.fromkeys(ids, review)))
    return [drafts[draft_id] for draft_id in dict.fromkeys(ids)]
