"""What carries out a request: the vault first, then the ledger, in the committer's transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, curation
from wikiwright.ledger.mirror import mirroring
from wikiwright.vault.wikify import front_pages
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.preview import diff, page_changes
from wikiwright.vault.writer import Outcome, Writer

Summary = dict[str, Any]


@dataclass(frozen=True)
class Hands:
    writer: Writer
    conn: Connection
    note: Callable[[Outcome], None]

    def land(self, change: Change, subject: str, dry_run: bool = False) -> Summary:
        change.settle()
        summary: Summary = page_changes(change)
        if dry_run:
            front_pages.refresh(change)
            summary["diff"] = diff(change)
            change.abandon()
            return summary
        stored = [article.stored for article in change.articles.values() if article.stored]
        outcome = self.writer.commit(change, subject)
        self.note(outcome)
        records = [record for record in outcome.changed.values() if record]
        mirroring.restore_claims(self.conn, records)
        # What has gone from every record was a second copy of its statement, or is withdrawn.
        before = [record for record in stored if record.entity in outcome.changed]
        for part, drop in (("claims", claims.drop_claims), ("sections", curation.drop_sections)):
            old, new = ({id for r in side for id in getattr(r, part)} for side in (before, records))
            drop(self.conn, old - new)
        return summary
