"""The owner's verdicts on drafts. A verdict and the work that follows from it land together."""

from typing import Literal

from wikiwright.domain.claims import Frozen
from wikiwright.ledger.knowledge import curation, statements
from wikiwright.ledger.knowledge.chunks import read_chunk
from wikiwright.ledger.mirror import mirroring
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.tasks.steps.context import gathering_job
from wikiwright.vault.curate.removal import withdraw
from wikiwright.vault.git.history import OWNERS
from wikiwright.vault.record.stored import Review
from wikiwright.workers.committer.hands import Hands, Summary


class ReviewRequest(Frozen):
    command: Literal["review"] = "review"
    # By statement id.
    reviews: dict[str, Review]


class Reopen(Frozen):
    """Makes statements drafts again, wherever they have got to."""

    command: Literal["reopen"] = "reopen"
    # By statement id: why it was one.
    drafts: dict[str, str]


Reviewing = ReviewRequest | Reopen


class Reviewer(Hands):
    def carry_out(self, request: Reviewing) -> Summary:
        return self._reopen(request) if isinstance(request, Reopen) else self._review(request)

    def _review(self, request: ReviewRequest) -> Summary:
        writer, conn = self.writer, self.conn
        # Of two verdicts that were both on their way, the first holds.
        chunks = statements.undecided_drafts(conn, request.reviews)
        verdicts = {id: review for id, review in request.reviews.items() if id in chunks}
        with writer.changing() as change:
            change.decide(reviews=writer.decisions.reviews | verdicts)
            promoted = {id for id, review in verdicts.items() if review.verdict == "promoted"}
            # A chat that was marked after it had been read has its claims in the vault.
            for id, filed in list(writer.store.claims.items()):
                if filed.claim.statement in promoted:
                    writer.store.amend_claim(id, tier="human-reviewed")
            self.note(writer.commit(change, f"{OWNERS} review"))
        mirroring.mirror_decisions(conn, writer.decisions)
        for id, review in verdicts.items():
            if review.verdict == "promoted":
                statements.set_verdict(conn, id, "human-reviewed", None)
                key = f"promoted:{id}:{review.at.isoformat()}"
                add_jobs(
                    conn,
                    [gathering_job("subjects", key, read_chunk(conn, chunks[id]), statement=id)],
                )
        return {"reviews": len(verdicts)}

    def _reopen(self, request: Reopen) -> Summary:
        writer, drafts = self.writer, request.drafts
        reviews = {
            id: review for id, review in writer.decisions.reviews.items() if id not in drafts
        }
        for id in drafts:
            curation.unfile_statement(self.conn, id)
        with writer.changing() as change:
            withdraw(change, lambda claim: claim.statement in drafts)
            change.decide(reviews=reviews)
            summary = self.land(change, f"{OWNERS} undoing of a review")
        for id, reason in drafts.items():
            statements.reopen_draft(self.conn, id, reason)
        return summary
