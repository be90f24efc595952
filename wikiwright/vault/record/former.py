"""A record with its claims inside it, as format 1 stored one and as an OKF bundle carries one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from pydantic import Field

from wikiwright.domain.claims import ENTRY, time_order
from wikiwright.domain.pages import GATHERING, ME
from wikiwright.names import fold, stable_id
from wikiwright.vault.record.edits import Style
from wikiwright.vault.record.records import OWNER, Entry, Record, section_of
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.store import Filed, Offer, Store
from wikiwright.vault.record.stored import LEFT_ON_ABOUT_ME, Child, Choices, Laid, Placed, Sheet


class FormerChild(Child):
    section: str = ""


class FormerRecord(Record):
    # Claim -> the entity that it went to.
    sent: dict[str, str] = Field(default_factory=dict)
    split_from: str | None = None
    tags: list[str] = Field(default_factory=list)
    styles: dict[str, Style] = Field(default_factory=dict)
    last_sections: list[str] = Field(default_factory=list)
    children: list[FormerChild] = Field(default_factory=list)  # type: ignore[assignment]

    def as_record(self, usual_headings: Iterable[str] = ()) -> Record:
        """A section's id tells which of the usual headings the owner renamed."""
        record = Record.model_validate_json(self.model_dump_json())
        if record.laid != Laid():
            return record
        record.is_kept = self.has_page and self.page_kind == ME
        usual = {stable_id("section", self.entity, fold(h)): h for h in usual_headings}
        headings = {id: usual.get(id, shown) for id, shown in self.sections.items()}
        for id, shown in self.sections.items():
            if section_of(shown) != section_of(headings[id]):
                record.owner.renamed[section_of(headings[id])] = shown
        for child, former in zip(record.children, self.children, strict=True):
            child.heading = headings.get(former.section, "")
            child.claims = [id for id, to in self.sent.items() if to == child.entity]
            here = [entry for entry in self.claims.values() if entry.section == former.section]
            child.has_summary = not all(map(_own, here))
            child.keeps = LEFT_ON_ABOUT_ME if record.is_kept and not child.has_summary else 0
        record.laid = record.view.laid = Laid(
            placed={
                id: Placed(
                    conversation=entry.claim.source.id,
                    heading=headings[entry.section],
                    is_copy=entry.claim.is_copy,
                )
                for id, entry in self.claims.items()
            },
            type=self.type,
            kind=self.kind,
            tags=tuple(self.tags),
            styles={id: style for id, style in self.styles.items() if id in headings},
            last_sections=tuple(self.last_sections),
            split_from=self.split_from,
            main_articles={c.entity: self.sections.get(c.section, "") for c in self.children},
        )
        # A deleted page was known by the properties that are kept for its return.
        record.owner.unwanted |= not self.has_page and bool(self.view.properties)
        for sentence in sentences_of(record):
            if written := record.view.sentences.get(sentence.id):
                written.fellows = [c.id for c in sentence.claims if c.id != sentence.id]
        return record


def sheet_of(record: Record) -> Sheet:
    fields = record.model_dump(include=set(Sheet.model_fields) - {"owner"})
    sheet = Sheet(**fields, owner=Choices(**record.owner.model_dump()))
    owner = record.owner
    sheet.owner.has_edited |= bool(owner.wording or owner.moved or owner.restored)
    return sheet


def file_claims(store: Store, record: Record, ids: Collection[str], subject: str) -> None:
    """Adds these claims of the record, with all that was decided on them."""
    for id in ids:
        claim, placed = record.claims[id].claim, record.laid.placed.get(id)
        heading = placed.heading if placed else record.sections[record.claims[id].section]
        store.put_claim(id, Filed(claim=claim, subject=subject, heading=heading))
    add_decisions(store, record, ids, subject)


def add_decisions(store: Store, record: Record, ids: Collection[str], subject: str) -> None:
    owner = record.owner
    for id, kept in (pair for pair in record.repeats if pair[0] in ids):
        with store.deciding(id) as decided:
            decided.repeats = sorted({*decided.repeats, kept})
    for offer in (offer for offer in record.offers if offer.claim in ids):
        with store.deciding(offer.claim) as decided:
            decided.offers.append(Offer(subject=subject, field=offer.field, value=offer.value))
    for rewording in (r for r in record.rewordings if r.claims[0] in ids):
        with store.deciding(rewording.claims[0]) as decided:
            decided.rewording = rewording
    # Their wording may speak for several claims, which must keep together.
    joined = (line.fellows for id, line in record.view.sentences.items() if id in owner.wording)
    pinned = {*owner.moved, *(id for fellows in joined for id in fellows)}
    pinned |= {
        id for id in owner.wording if (line := record.view.sentences.get(id)) and line.fellows
    }
    for id in ids:
        with store.deciding(id) as decided:
            later, word = record.superseded.get(id, {}), decided.owner
            decided.superseded |= {by: at for by, at in later.items() if by != OWNER}
            decided.check = record.checks.get(id, decided.check)
            word.wording = owner.wording.get(id, word.wording)
            word.deleted = owner.deleted.get(id, word.deleted)
            if id in owner.restored or OWNER in later:
                word.holds = id in owner.restored
            if entry := record.claims.get(id):
                if id in owner.moved:
                    word.heading = record.sections[entry.section]
                if id in pinned or entry.claim.source.origin == ENTRY:
                    word.page = subject


def add_former_records(
    store: Store, formers: Sequence[FormerRecord], usual_headings: Sequence[str] = ()
) -> None:
    """Files each claim under the subject that it would have been filed under today."""
    records = {former.entity: former.as_record(usual_headings) for former in formers}
    lodgers = defaultdict(list)
    for former in formers:
        record = records[former.entity]
        if former.merged_into or record.owner.unwanted:
            continue
        # A thing that had just got its page might still be waiting for its first claims.
        if not (former.has_page and record.page_kind in GATHERING):
            for id in former.sent.keys() - {id for child in record.children for id in child.claims}:
                lodgers[id].append(former)
    known = set(store.claims)
    lodged: dict[str, list[str]] = defaultdict(list)
    originals = {e.claim.statement: id for r in formers for id, e in r.claims.items() if _own(e)}

    for record in records.values():
        sheet, owner = sheet_of(record), record.owner
        copies = record.claims.keys() - own_claims(record)
        statements = (record.claims[id].claim.statement for id in sorted(copies & {*owner.deleted}))
        sheet.owner.dropped_copies = [originals[s] for s in statements if s in originals]
        if record.entity not in store.sheets:
            store.put_sheet(record.entity, sheet)

        new = own_claims(record) - store.claims.keys()
        early = {*record.superseded, *(offer.claim for offer in record.offers)}
        file_claims(store, record, new, record.entity)
        add_decisions(store, record, early - record.claims.keys(), record.entity)
        for id in sorted(new):
            if (origin := record.claims[id].merged_from) in records and not store.on(id).owner.page:
                store.put_claim(id, store.claims[id].model_copy(update={"subject": origin}))
        for id in () if record.is_private else (id for id in new if not store.on(id).owner.page):
            name = fold(record.claims[id].claim.subject)
            if own := [former for former in lodgers[id] if name in map(fold, former.names)]:
                lodged[own[0].entity].append(id)
    for entity, ids in lodged.items():
        _give_back(store, records[entity], ids)
    for record in records.values():
        file_under_parent(store, record, store.claims.keys() - known)


def _give_back(store: Store, thing: Record, ids: Sequence[str]) -> None:
    """A pageless thing's claims now share one host, so those that stood on another stay there."""
    host = min((store.claims[id] for id in ids), key=lambda filed: time_order(filed.claim)).subject
    for id in ids:
        if thing.has_page or store.claims[id].subject == host:
            _refile(store, id, thing.entity, None)


def file_under_parent(store: Store, parent: Record, new: Collection[str]) -> None:
    """The claims of a section that was split off reach its page through the parent's."""
    for child in parent.children:
        for id in (id for id in child.claims if id in new and id in store.claims):
            if store.claims[id].subject == child.entity and not store.on(id).owner.page:
                _refile(store, id, parent.entity, child.heading)


def _refile(store: Store, id: str, subject: str, heading: str | None) -> None:
    """Wherever it stood, it keeps its heading there."""
    filed = store.claims[id]
    store.put_claim(id, Filed(claim=filed.claim, subject=subject, heading=heading))
    with store.deciding(id) as decided:
        decided.headings[filed.subject] = filed.heading or ""


def own_claims(record: Record) -> set[str]:
    """The layout makes the copies, unless the owner has reworded one."""
    return {id for id, entry in record.claims.items() if _own(entry) or id in record.owner.wording}


def _own(entry: Entry) -> bool:
    return not entry.claim.is_copy
