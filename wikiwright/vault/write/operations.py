"""Stores what each operation of an edit says: a claim, or one of the model's decisions."""

from collections.abc import Sequence
from functools import cached_property
from typing import assert_never

from wikiwright.domain.claims import ENTRY
from wikiwright.vault.errors import RefusedError
from wikiwright.vault.markdown.markup import clean, inert
from wikiwright.vault.record.edits import (
    AddClaim,
    Describe,
    Edit,
    Move,
    Operation,
    Place,
    Recheck,
    Repeat,
    Retitle,
    Retype,
    Reword,
    SetField,
    Signal,
    Split,
    Supersede,
)
from wikiwright.vault.record.librarians_prose import may_reword
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence, separable
from wikiwright.vault.record.store import Filed, Offer
from wikiwright.vault.record.stored import Sheet
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import add_alias, field_name, may_take, new_sheet, retitle

# A model may propose a heading that the format keeps for the end of the page.
_RESERVED_HEADINGS = {"history": "Background", "see also": "Related", "references": "Reading"}


def apply(change: Change, entity: str, edits: Sequence[Edit]) -> None:
    """The edits are all about one subject."""
    decider = _Decider(change, entity)
    for edit in edits:
        if any(isinstance(op, AddClaim | Describe | Retitle) for op in edit.operations):
            _name(change, entity, edit.title)
        for operation in edit.operations:
            decider.apply(operation)


def set_type(sheet: Sheet, operation: Describe | Retype) -> None:
    if operation.type and "type" not in sheet.owner.properties:
        sheet.type = inert(operation.type) or sheet.type
    if operation.kind and "kind" not in sheet.owner.properties:
        sheet.kind = operation.kind


def _name(change: Change, entity: str, title: str) -> None:
    store = change.store
    if entity not in store.sheets:
        store.put_sheet(entity, new_sheet(entity, title))
    elif store.sheets[entity].is_implied:
        with change.editing(entity) as sheet:
            sheet.is_implied = False
            # The name that the layout gave it is no alias.
            if not sheet.owner.chose_title and may_take(sheet, title, change.index):
                aliases = list(sheet.aliases)
                retitle(sheet, title, change.index)
                sheet.aliases = aliases
            add_alias(sheet, title)


class _Decider:
    def __init__(self, change: Change, entity: str) -> None:
        self.change, self.store, self.entity = change, change.store, entity

    @cached_property
    def _page(self) -> Record | None:
        """With the owner's latest edits, which the librarian must not undo."""
        self.change.read(self.entity)
        return self.change.record(self.entity)

    @cached_property
    def _sentences(self) -> dict[str, Sentence]:
        sentences = separable(self._page) if self._page else []
        return {claim.id: sentence for sentence in sentences for claim in sentence.claims}

    def apply(self, operation: Operation) -> None:
        store = self.store
        match operation:
            case AddClaim():
                self._add(operation)
            case Repeat():
                with store.deciding(operation.claim) as decided:
                    decided.repeats = sorted({*decided.repeats, operation.kept})
            case Supersede():
                with store.deciding(operation.claim) as decided:
                    later = decided.superseded | {operation.by: operation.until}
                    decided.superseded = dict(sorted(later.items()))
            case SetField():
                field = field_name(operation.field)
                offer = Offer(subject=self.entity, field=field, value=operation.value)
                with store.deciding(operation.claim) as decided:
                    decided.offers = sorted({*decided.offers, offer}, key=str)
            case Reword():
                if self._page and may_reword(self._page, operation):
                    self._take_apart(operation.claims)
                    with store.deciding(operation.claims[0]) as decided:
                        decided.rewording = operation
            case Place():
                self._place(operation)
            case Recheck():
                if operation.claim in store.claims:
                    with store.deciding(operation.claim) as decided:
                        decided.check = operation
            case Move():
                # Off a private page, a sentence would be public.
                if self._page and not self._page.is_private and operation.to in store.sheets:
                    for claim in self._sentence_of(operation.claim):
                        with store.deciding(claim) as decided:
                            decided.moved_to = operation.to
            case Describe() | Retitle() | Retype() | Signal():
                if self.entity in store.sheets:
                    with self.change.editing(self.entity) as sheet:
                        self._describe(sheet, operation)
            case Split():
                raise RefusedError("a split must be an edit of its own")
            case _:
                assert_never(operation)

    def _add(self, operation: AddClaim) -> None:
        claim, store = operation.claim, self.store
        if claim.id not in store.claims:
            heading = None if operation.heading is None else _usable(operation.heading)
            store.put_claim(claim.id, Filed(claim=claim, subject=self.entity, heading=heading))
            if claim.source.origin == ENTRY:
                with store.deciding(claim.id) as decided:
                    decided.owner.page = self.entity
        elif claim.tier == "human-reviewed":
            store.amend_claim(claim.id, tier=claim.tier)
        elif claim.note and claim.note.last_word and (note := store.claims[claim.id].claim.note):
            # A later import has told how it ended.
            note = note.model_copy(update=claim.note.model_dump(include={"ending", "last_word"}))
            store.amend_claim(claim.id, note=note, earlier=claim.earlier)

    def _describe(self, sheet: Sheet, operation: Describe | Retitle | Retype | Signal) -> None:
        match operation:
            case Describe():
                is_told = operation.type not in (None, "thing") and not operation.is_guess
                if not sheet.retyped and (is_told or sheet.type == "thing"):
                    set_type(sheet, operation)
                for alias in operation.aliases:
                    add_alias(sheet, alias)
            case Retitle():
                index = self.change.index
                if not sheet.owner.chose_title and may_take(sheet, operation.title, index):
                    retitle(sheet, operation.title, index)
                add_alias(sheet, operation.title)
            case Retype():
                set_type(sheet, operation)
                sheet.retyped = True
            case Signal():
                others = (signal for signal in sheet.signals if signal.id != operation.id)
                sheet.signals = sorted([*others, operation], key=lambda signal: signal.id)

    def _place(self, operation: Place) -> None:
        heading, store = _usable(operation.heading), self.store
        if operation.page:
            with store.deciding(operation.claim) as decided:
                decided.headings[operation.page] = heading
            return
        sentence, page = self._sentences.get(operation.claim), self._page
        ids = self._sentence_of(operation.claim)
        if not (sentence and page) or {*page.owner.moved} & {*ids}:
            return
        # It leaves the librarian's sentence, which it can't do if the owner has had a hand in that.
        is_joined = any({*ids} & {*rewording.claims} for rewording in page.rewordings)
        if is_joined and (sentence.wording is not None or sentence.state == "deleted"):
            return
        if heading != page.sections[sentence.section]:
            self._take_apart(ids)
            for id in ids:
                with store.deciding(id) as decided:
                    decided.headings[self.entity] = heading
        if operation.opens:
            with self.change.editing(self.entity) as sheet:
                sheet.opening = operation.claim

    def _sentence_of(self, claim: str) -> list[str]:
        sentence = self._sentences.get(claim)
        return [each.id for each in sentence.claims] if sentence else []

    def _take_apart(self, ids: Sequence[str]) -> None:
        """Drops the librarian's sentences that hold any of these."""
        store = self.store
        for first in {first for id in ids for first in store.naming(id)}:
            with store.deciding(first) as decided:
                if decided.rewording and {*ids} & {*decided.rewording.claims}:
                    decided.rewording = None


def _usable(heading: str) -> str:
    return _RESERVED_HEADINGS.get(clean(heading).casefold(), clean(heading))
