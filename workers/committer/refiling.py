"""The owner's commands that take facts to other pages, or out of them all."""

from typing import Literal

from wikiwright.domain.claims import Frozen
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge import curation
from wikiwright.vault.curate import folding
from wikiwright.vault.curate.removal import leave_rewordings
from wikiwright.vault.record.forgotten import name_hash
from wikiwright.vault.record.store import is_withdrawn
from wikiwright.workers.committer.hands import Hands, Summary


class Fold(Frozen):
    command: Literal["fold"] = "fold"
    entities: list[str]
    into: str | None = None
    dry_run: bool = False


class MoveSentence(Frozen):
    command: Literal["move"] = "move"
    entity: str
    claims: list[str]
    # None asks for a new page with this title.
    to: str | None
    title: str = ""


class Mark(Frozen):
    command: Literal["mark"] = "mark"
    conversations: list[str]
    # None says that they are the user's own after all.
    reason: str | None


class Hide(Frozen):
    command: Literal["hide"] = "hide"
    conversations: list[str]
    is_private: bool


Refiling = Fold | MoveSentence | Mark | Hide


class Refiler(Hands):
    def carry_out(self, request: Refiling) -> Summary:
        match request:
            case Fold():
                return self._fold(request)
            case MoveSentence():
                return self._move(request)
            case Mark():
                return self._mark(request)
            case Hide():
                return self._hide(request)

    def _fold(self, request: Fold) -> Summary:
        with self.writer.changing() as change:
            folding.fold_pages(change, request.entities, request.into)
            return self.land(change, "Fold pages away, and keep their facts", request.dry_run)

    def _move(self, request: MoveSentence) -> Summary:
        if not request.to and name_hash(request.title) in self.writer.decisions.forgotten:
            raise WikiwrightError("Nothing was changed: you had that name forgotten. Give another.")
        with self.writer.changing() as change:
            target = folding.move_sentence(
                change, request.entity, request.claims, request.to, request.title
            )
            return self.land(change, "Move a sentence") | {"to": change.store.sheets[target].title}

    def _mark(self, request: Mark) -> Summary:
        writer, ids = self.writer, request.conversations
        marks = {id: why for id, why in writer.decisions.disowned.items() if id not in ids}
        marks |= dict.fromkeys(ids, request.reason) if request.reason else {}
        store = writer.store
        said = [claim for id in ids for claim in store.said_in(id) if not store.is_withdrawn(claim)]
        with writer.changing() as change:
            going = {id for id in said if is_withdrawn(store.claims[id].claim, marks)}
            leave_rewordings(change, going)
            change.decide(disowned=marks)
            summary = self.land(change, "Record whose a conversation is")
        self.follow_marks(ids)
        withdrawn = [store.claims[id].claim for id in said if store.is_withdrawn(id)]
        return summary | {"withdrawn": sorted({claim.text for claim in withdrawn})}

    def _hide(self, request: Hide) -> Summary:
        decisions, ids = self.writer.decisions, set(request.conversations)
        # Lifting a mark leaves theirs, which the owner may have set for its own sake.
        holders = curation.holders_of_openings(self.conn, ids).values()
        branches = sorted({id for some in holders for id in some} - ids)
        private, marked = (
            sorted({*ids, *branches, *known} if request.is_private else {*known} - ids)
            for known in (decisions.private, decisions.marked_private)
        )
        with self.writer.changing() as change:
            change.decide(private=private, marked_private=marked)
            self.note(self.writer.commit(change, "Record which conversations are private"))
        self.writer.keep_marks(lifted=() if request.is_private else ids)
        return {"private": private, "branches": [id for id in branches if id in private]}
