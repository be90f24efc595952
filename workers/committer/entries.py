"""`remember`, `correct` and withdrawing an entry, as the committer carries them out."""

from typing import Any, Literal

from wikiwright.domain.claims import ENTRY, Frozen
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge import curation
from wikiwright.ledger.mirror import mirroring
from wikiwright.ledger.queue import proposals
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.names import stable_id
from wikiwright.vault.curate.entries import NewEntry, enter
from wikiwright.vault.curate.removal import withdraw
from wikiwright.vault.record.forgotten import Forgotten
from wikiwright.vault.writer import Outcome
from wikiwright.workers.committer.hands import Hands


class Enter(Frozen):
    command: Literal["enter"] = "enter"
    entry: NewEntry
    # The assistant's proposal, which the owner hereby makes their own.
    proposal: str | None = None


class Withdraw(Frozen):
    command: Literal["withdraw"] = "withdraw"
    entries: list[str]


Entering = Enter | Withdraw


class Clerk(Hands):
    def carry_out(self, request: Entering) -> dict[str, Any]:
        if isinstance(request, Enter):
            summary = self._enter(request.entry)
            proposals.drop_proposals(self.conn, [request.proposal] if request.proposal else [])
            return summary
        return self._withdraw(request.entries)

    def _enter(self, entry: NewEntry) -> dict[str, Any]:
        writer = self.writer
        forgotten = Forgotten(set(writer.decisions.forgotten), writer.index)
        if forgotten.is_named_in(f"{entry.text} {entry.page or ''}"):
            raise WikiwrightError("That names something that was forgotten, so it was not kept.")
        if entry.needs_approval:
            id = stable_id(ENTRY, entry.by, entry.page, entry.text, *entry.replaces, length=12)
            proposals.add_proposal(self.conn, id, entry.model_dump(mode="json"))
            return {"entry": id, "waiting": True}
        with writer.changing() as change:
            claim, edits = enter(change, entry)
            landed = Outcome(landed=[edit.id for edit in edits])
            outcome = writer.commit_edits(change, "Add an entry to", edits, landed)
        page = writer.store.sheets[writer.store.subject_of(claim.id)]
        mirroring.mirror_sheets(self.conn, [page])
        mirroring.mirror_claims(self.conn, writer.store, [claim.id])
        # Kept as edits, so that it is written again if the vault loses it.
        for edit in edits:
            add_edit(self.conn, edit, None, claim.source.id)
        self.note(outcome)
        return {"entry": claim.id, "article": page.stem, "new": bool(edits)}

    def _withdraw(self, ids: list[str]) -> dict[str, Any]:
        with self.writer.changing() as change:
            removed = withdraw(change, lambda c: c.source.origin == ENTRY and c.source.id in ids)
            outcome = self.writer.commit(change, "Withdraw entries")
        self.note(outcome)
        curation.drop_entries(self.conn, ids)
        declined = proposals.drop_proposals(self.conn, ids)
        return {"withdrawn": sorted({*declined, *(claim.source.id for claim in removed)})}
