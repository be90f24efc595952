"""What carries out a request: the vault first, then the ledger, in the committer's transaction."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, statements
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
        outcome = self.writer.commit(change, subject)
        self.note(outcome)
        claims.drop_claims(self.conn, outcome.removed)
        return summary

    def follow_marks(self, conversations: Iterable[str]) -> None:
        """Their statements are drafts for as long as they are marked as not the user's."""
        store = self.writer.store
        mirroring.mirror_decisions(self.conn, store.decisions)
        for chat in conversations:
            if reason := store.decisions.disowned.get(chat):
                staying = (id for id in store.said_in(chat) if not store.is_withdrawn(id))
                kept = [store.claims[id].claim.statement for id in staying]
                statements.withdraw_statements(self.conn, [chat], reason, kept)
            else:
                statements.restore_statements(self.conn, [chat])
