"""A record is one page with all that it rests on. It is put together, and never stored."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel

from wikiwright.domain.claims import ENTRY, Claim, order_of
from wikiwright.domain.pages import GATHERING, PageKind, page_kind
from wikiwright.names import fold
from wikiwright.vault.record.edits import Recheck, Reword, SetField
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Choices, Laid, Placed, Sheet

OWNER = "owner"  # stands for the later claim, when the owner moved a sentence to History


class Entry(BaseModel):
    claim: Claim
    section: str
    merged_from: str | None = None
    came_from: str | None = None


class Owner(Choices):
    """With their decisions on the page's claims."""

    # Claim -> Markdown.
    wording: dict[str, str] = {}
    deleted: dict[str, str] = {}
    # Claims taken back out of History, and claims that they gave their place.
    restored: list[str] = []
    moved: list[str] = []


class Record(Sheet):
    # Section -> heading.
    sections: dict[str, str] = {}
    claims: dict[str, Entry] = {}
    repeats: list[tuple[str, str]] = []
    superseded: dict[str, dict[str, datetime | None]] = {}
    offers: list[SetField] = []
    rewordings: list[Reword] = []
    checks: dict[str, Recheck] = {}
    laid: Laid = Laid()
    owners_name: str = ""
    owner: Owner = Owner()

    @property
    def headings(self) -> set[str]:
        """Those with something under them."""
        used = (self.sections[entry.section] for entry in self.claims.values())
        return {*used, *self.owner.headings}

    @property
    def split_headings(self) -> set[str]:
        """Also those whose page the owner has since merged back or deleted."""
        own = (self.owner.renamed.get(section_of(c.heading), c.heading) for c in self.children)
        return {*own, *self.laid.main_articles.values()}

    @property
    def page_kind(self) -> PageKind:
        named = page_kind(self.title, self.type, self.kind)
        return kind_by_claims(named, self, [entry.claim for entry in self.claims.values()])

    @property
    def has_notes(self) -> bool:
        return any(entry.claim.note for entry in self.claims.values())

    @property
    def is_owners_alone(self) -> bool:
        """A page of the owner's making that no claim has landed on. It is left as it is."""
        return self.owner.made_page and not self.claims and not self.view.properties


def kind_by_claims(named: PageKind, sheet: Sheet, claims: Sequence[Claim]) -> PageKind:
    if named not in ("person", "thing") or not claims or sheet.owner.made_page:
        return named
    if all(claim.role == "assistant" and claim.source.origin != ENTRY for claim in claims):
        return "topic"
    # A novelist is a person, but not one of the user's people.
    return "thing" if all(claim.tie == "named" or claim.note for claim in claims) else named


def section_of(heading: str) -> str:
    """Headings that are spelled alike make one section, whatever the owner renames it to."""
    return fold(heading)


def as_written(store: Store, sheet: Sheet) -> Record:
    return record_of(store, sheet, sheet.view.laid if sheet.has_page else None)


def record_of(store: Store, sheet: Sheet, laid: Laid | None) -> Record:
    """It shares the sheet's lists, so it is for reading."""
    fields = vars(sheet) | {"owner": Owner(**vars(sheet.owner))}
    record = Record(**fields, owners_name=sheet.view.owners_name)
    if laid is not None:
        record.laid, record.type, record.kind = laid, laid.type, laid.kind
        names = set(map(fold, record.names))
        known = (id for id in laid.placed if id in store.claims)
        for id in sorted(known, key=lambda id: order_of(store.claims[id].claim)):
            _add(record, store, id, laid.placed[id], names)
    return record


def _add(record: Record, store: Store, id: str, placed: Placed, names: set[str]) -> None:
    claim, decided, owner = store.claims[id].claim, store.on(id), record.owner
    subjects = (record.entity, *record.laid.kin)
    is_its_own = fold(claim.subject) in names
    if placed.came_from and not (is_its_own or record.type in GATHERING):
        # Its definition describes something else.
        note = claim.note and claim.note.model_copy(update={"definition": ""})
        claim = claim.model_copy(update={"subject": record.title, "note": note})
    if placed.is_copy:
        claim = claim.model_copy(update={"is_copy": True})
    section = section_of(placed.heading)
    record.sections.setdefault(section, owner.renamed.get(section, placed.heading))
    record.claims[id] = Entry(
        claim=claim, section=section, came_from=placed.came_from, merged_from=placed.merged_from
    )

    record.repeats += [(id, kept) for kept in decided.repeats]
    record.offers += [
        SetField(field=offer.field, value=offer.value, claim=id)
        for offer in decided.offers
        if (is_its_own or offer.subject in subjects) and not placed.is_copy
    ]
    record.rewordings += [decided.rewording] if decided.rewording else []
    record.checks |= {id: decided.check} if decided.check else {}

    word = decided.owner
    later = {by: at for by, at in decided.superseded.items() if by not in record.laid.void}
    later |= {OWNER: None} if word.holds is False else {}
    record.superseded |= {id: later} if later else {}
    owner.restored += [id] if word.holds else []
    owner.wording |= {} if word.wording is None else {id: word.wording}
    owner.deleted |= {} if word.deleted is None else {id: word.deleted}
    owner.moved += [id] if word.heading is not None and word.page in subjects else []
