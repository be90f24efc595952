"""The owner's corrections to sentences and pages, and taking a request back."""

from typing import Literal

from wikiwright.domain.claims import ENTRY, Frozen
from wikiwright.ledger.knowledge import curation, statements
from wikiwright.ledger.mirror import mirroring
from wikiwright.vault.curate import correcting
from wikiwright.vault.curate.undoing import undo
from wikiwright.vault.git.history import OWNERS
from wikiwright.workers.committer.hands import Hands, Summary


class Correct(Frozen):
    command: Literal["wrong", "outdated", "current"]
    entity: str
    claims: list[str]


class SetPages(Frozen):
    command: Literal["delete", "private", "public"]
    entities: list[str]


class Undo(Frozen):
    command: Literal["undo"] = "undo"
    # The vault's head before and after the request.
    before: str
    after: str


Correcting = Correct | SetPages | Undo

_CORRECTIONS = {
    "wrong": correcting.strike,
    "outdated": correcting.outdate,
    "current": correcting.restore,
}


class Corrector(Hands):
    def carry_out(self, request: Correcting) -> Summary:
        match request:
            case Correct():
                return self._correct(request)
            case SetPages():
                return self._set_pages(request)
            case Undo():
                return self._undo(request)

    def _correct(self, request: Correct) -> Summary:
        with self.writer.changing() as change:
            _CORRECTIONS[request.command](change, request.entity, request.claims)
            return self.land(change, f"{OWNERS} word that a sentence is {request.command}")

    def _set_pages(self, request: SetPages) -> Summary:
        with self.writer.changing() as change:
            for entity in dict.fromkeys(request.entities):
                if request.command == "delete":
                    correcting.delete(change, entity)
                else:
                    correcting.set_private(change, entity, request.command == "private")
            return self.land(change, f"{OWNERS} choice for pages: {request.command}")

    def _undo(self, request: Undo) -> Summary:
        writer, conn, marked = self.writer, self.conn, self.writer.decisions.disowned
        with writer.changing() as change:
            old, new = undo(change, request.before, request.after)
            for entity, sheet in new.sheets.items():
                if sheet.merged_into and (was := old.sheets.get(entity)) and not was.merged_into:
                    curation.release_names(conn, sheet.merged_into, was.names)
                    curation.move_mentions(conn, sheet.merged_into, entity, was.names)
            summary = self.land(change, f"{OWNERS} undoing of {request.after[:12]}")
        writer.keep_marks(lifted={*new.decisions.private} - {*old.decisions.private})
        added = (new.claims[id].claim for id in new.claims.keys() - old.claims.keys())
        if entered := {claim.id for claim in added if claim.source.origin == ENTRY}:
            curation.drop_entries(conn, entered)
        mirroring.mirror_decisions(conn, writer.decisions)
        statements.restore_statements(conn, marked.keys() - writer.decisions.disowned.keys())
        return summary
