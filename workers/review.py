"""The owner's decisions on drafts."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.statements import undecided_drafts
from wikiwright.vault.record.stored import Review
from wikiwright.workers.committer.asking import carry_out
from wikiwright.workers.committer.reviewing import ReviewRequest

Verdict = Literal["promoted", "rejected"]


def promote(vault: Path, conn: Connection, ids: Sequence[str], by: str) -> int:
    """Sends drafts on into their articles, as human-reviewed. They keep their message's date."""
    return _decide(vault, conn, ids, "promoted", by)


def reject(vault: Path, conn: Connection, ids: Sequence[str], by: str) -> int:
    return _decide(vault, conn, ids, "rejected", by)


def review_request(ids: Sequence[str], verdict: Verdict, by: str) -> ReviewRequest:
    review = Review(verdict=verdict, by=by, at=datetime.now(UTC))
    return ReviewRequest(reviews=dict.fromkeys(ids, review))


def _decide(vault: Path, conn: Connection, ids: Sequence[str], verdict: Verdict, by: str) -> int:
    drafts = undecided_drafts(conn, ids)
    if unknown := [id for id in ids if id not in drafts]:
        raise WikiwrightError(
            f"No draft has the id {', '.join(unknown)}, so nothing was changed. "
            "`wikiwright review` lists the drafts."
        )
    return int(carry_out(vault, conn, review_request(ids, verdict, by))["reviews"]) if ids else 0
