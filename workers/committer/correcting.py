"""The owner's corrections to sentences and pages, and taking a request back."""

from typing import Any, Literal, NoReturn

from pydantic import Field

from wikiwright.domain.claims import ENTRY, Frozen
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge import curation
from wikiwright.ledger.queue.proposals import add_proposal
from wikiwright.names import fold
from wikiwright.vault.curate import correcting
from wikiwright.vault.curate.undoing import undo
from wikiwright.vault.git.history import OWNERS
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Sheet
from wikiwright.vault.write.change import Change
from wikiwright.workers.committer.hands import Hands, Summary


class Correct(Frozen):
    command: Literal["wrong", "outdated", "current"]
    entity: str
    claims: list[str]


class SetPages(Frozen):
    command: Literal["delete", "private", "public"]
    entities: list[str]
    # When it undoes a hiding: the claims that the pages had then.
    held: list[str] | None = None


class Undo(Frozen):
    command: Literal["undo"] = "undo"
    # The vault's head before and after the request.
    before: str
    after: str
    # By id, the assistants' rules that it approved or declined. They wait again.
    proposals: dict[str, dict[str, Any]] = Field(default_factory=dict)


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
        store = self.writer.store
        for sheet in filter(None, map(store.sheets.get, request.entities)):
            if request.held is not None and _brought(store, sheet).difference(request.held):
                _refuse_to_expose(sheet)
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
            _require_names_in_place(change.store, old, new)
            _require_still_hidden(change, old, new)
            self._follow_names(old, new)
            summary = self.land(change, f"{OWNERS} undoing of {request.after[:12]}")
        still = {*old.decisions.private, *writer.decisions.marked_private}
        writer.keep_marks(lifted={*new.decisions.private} - still)
        added = (new.claims[id].claim for id in new.claims.keys() - old.claims.keys())
        if entered := {claim.id for claim in added if claim.source.origin == ENTRY}:
            curation.drop_entries(conn, entered)
        self.follow_marks({id for id, _ in marked.items() ^ writer.decisions.disowned.items()})
        for id, entry in request.proposals.items():
            add_proposal(conn, id, entry)
        return summary

    def _follow_names(self, old: Store, new: Store) -> None:
        """In the ledger, a name leads where it did before a merge or an unmerge."""
        for entity, sheet in new.sheets.items():
            if (was := old.sheets.get(entity)) is None:
                continue
            if sheet.merged_into and not was.merged_into:
                curation.release_names(self.conn, sheet.merged_into, was.names)
                curation.move_mentions(self.conn, sheet.merged_into, entity, was.names)
            if lost := set(map(fold, was.names)) - set(map(fold, sheet.names)):
                for other in new.sheets.values():
                    if fold(other.title) in lost and not other.merged_into:
                        curation.move_entity(self.conn, other.entity, entity)


def _require_names_in_place(store: Store, old: Store, new: Store) -> None:
    """A later merge has handed the names on to a page that this undo would leave as it is."""
    for entity, sheet in new.sheets.items():
        target, was = sheet.merged_into, old.sheets.get(entity)
        if target and was and not was.merged_into and store.root(target) != target:
            raise WikiwrightError(
                f"That can't be undone, because {store.sheets[target].title} has since been "
                "merged too. Undo that first."
            )


def _require_still_hidden(change: Change, old: Store, new: Store) -> None:
    """An undo may lift only the hiding that its own decision did."""
    change.write()
    store = change.store
    hidden_before = {id for s in old.sheets.values() if s.is_private for id in s.view.laid.placed}
    for entity, sheet in (store.sheets | change.before()).items():
        if not (sheet and sheet.is_private):
            continue
        homes = {id: change.flow.page_of(id) for id in sheet.view.laid.placed if id in store.claims}
        exposed = {id for id, page in homes.items() if page and not store.sheets[page].is_private}
        if (own := new.sheets.get(entity)) and own.is_private:
            exposed &= hidden_before | (_brought(store, sheet) - own.view.laid.placed.keys())
        if exposed:
            _refuse_to_expose(sheet)


def _brought(store: Store, sheet: Sheet) -> set[str]:
    """The claims that the owner has merged or moved onto a page."""
    placed = sheet.view.laid.placed
    return {id for id in placed if placed[id].merged_from or store.on(id).owner.page}


def _refuse_to_expose(sheet: Sheet) -> NoReturn:
    raise WikiwrightError(
        f"That can't be undone, because it would make public what you have since hidden on "
        f"{sheet.title}. Undo that first."
    )
