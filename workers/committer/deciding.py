"""The one path of the owner's decisions. Each leaves a receipt, with the request that undoes it."""

from collections.abc import Callable
from dataclasses import dataclass

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.statements import draft_reasons
from wikiwright.ledger.queue import receipts
from wikiwright.ledger.queue.proposals import read_proposals
from wikiwright.vault.writer import Writer
from wikiwright.workers.committer.correcting import SetPages, Undo
from wikiwright.workers.committer.curation import Command, Request, TakeBack, parse_request
from wikiwright.workers.committer.hands import Summary
from wikiwright.workers.committer.reviewing import Reopen, ReviewRequest
from wikiwright.workers.committer.telling import told

NOT_UNDOABLE = "That can no longer be undone. `wikiwright undo` lists what can."


@dataclass(frozen=True)
class Registrar:
    writer: Writer
    conn: Connection
    carry_out: Callable[[Command], Summary]

    def serve(self, id: int, request: Request) -> Summary:
        if isinstance(request, TakeBack):
            return self._take_back(id, request)
        if not (said := told(request, self.writer.store, self.conn)):
            return self.carry_out(request)
        summary, inverse = self._reversibly(request)
        self._leave(id, request, said, summary, inverse)
        return summary

    def _take_back(self, id: int, request: TakeBack) -> Summary:
        receipt = receipts.read_receipt(self.conn, request.receipt)
        if not (receipt and receipt.inverse):
            raise WikiwrightError(NOT_UNDOABLE)
        undoing = parse_request(receipt.inverse)
        assert not isinstance(undoing, TakeBack)
        summary, again = self._reversibly(undoing)
        receipts.mark_undone(self.conn, receipt.key)
        # The owner can overrule an assistant's undoing.
        who = f"Undone by the assistant {request.assistant}" if request.assistant else "Undone"
        inverse = again if request.assistant else None
        self._leave(id, request, f"{who}: {receipt.said}", summary, inverse)
        return summary

    def _reversibly(self, request: Command) -> tuple[Summary, Command | None]:
        """Also returns the request that takes it back, if it has changed anything."""
        writer, conn = self.writer, self.conn
        before, proposed, inverse = writer.head, read_proposals(conn), self._opposite(request)
        summary = self.carry_out(request)
        waiting = read_proposals(conn)
        answered = {id: entry for id, entry in proposed.items() if id not in waiting}
        assert before and writer.head
        if before == writer.head and not answered:
            return summary, None
        return summary, inverse or Undo(before=before, after=writer.head, proposals=answered)

    def _opposite(self, request: Command) -> Command | None:
        """For a decision whose effect is not in its commit's claims and sheets alone."""
        if isinstance(request, ReviewRequest):
            return Reopen(drafts=draft_reasons(self.conn, request.reviews))
        if isinstance(request, SetPages) and request.command != "delete":
            hides, sheets = request.command == "private", self.writer.store.sheets
            changing = [
                e for e in request.entities if e in sheets and sheets[e].is_private != hides
            ]
            if not hides:
                return SetPages(command="private", entities=changing)
            held = [id for entity in changing for id in sheets[entity].view.laid.placed]
            return SetPages(command="public", entities=changing, held=held)
        return None

    def _leave(
        self, id: int, request: Request, said: str, summary: Summary, inverse: Command | None
    ) -> None:
        body = inverse and inverse.model_dump(mode="json")
        note = {"decision": request.command, "said": said, "inverse": body}
        receipts.leave_receipt(self.conn, id, note, summary)
