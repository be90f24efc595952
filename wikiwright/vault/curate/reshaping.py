"""Gives each statement of an older vault one home, and keeps whatever the owner has touched."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from wikiwright.domain.claims import Claim, Frozen
from wikiwright.domain.pages import AREA
from wikiwright.domain.subjects import Kind, Tie
from wikiwright.errors import WikiwrightError
from wikiwright.vault.curate.homes import area_home, earns_page, named_home
from wikiwright.vault.curate.moving import Home, opening, put, separable, take
from wikiwright.vault.curate.removal import drop_sections, set_aside
from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.file_names import safe_title, stem_of
from wikiwright.vault.record.sentences import fields_of, sentences_of
from wikiwright.vault.record.stored import OWNER, Owner, Record, read_records
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.reading_back import Frame, absorb


class Survey(Frozen):
    """How the reader would file a statement today."""

    # Empty if it belongs to its area.
    subject: str
    area: str
    tie: Tie = ""
    type: str = "thing"
    kind: Kind = "thing"
    heading: str | None = None


@dataclass(frozen=True)
class _Copy:
    record: Record
    claim: Claim
    is_owners: bool


def unfiled(record: Record) -> list[Claim]:
    """The claims on a page that have no area, as an earlier release wrote them."""
    claims = (entry.claim for entry in record.claims.values()) if record.has_page else ()
    return [c for c in claims if not (c.area or c.is_copy or c.id in record.owner.deleted)]


def reshape(change: Change, surveys: Mapping[str, Survey], barred: Collection[str] = ()) -> None:
    """`surveys` go by statement. No statement gets its home on a page that is `barred`."""
    records = [record for record in read_records(change.root) if record.has_page]
    before = _statements(records)
    copies: dict[str, list[_Copy]] = defaultdict(list)
    kept_pages = set(barred)
    for record in records:
        if claims := [claim for claim in unfiled(record) if claim.statement in surveys]:
            frame = absorb(record.duplicate(), change.open(record.entity).text or "", change.index)
            theirs = _owners_claims(record, frame)
            kept_pages |= {record.entity} if theirs or is_touched(record, frame) else set()
            for claim in claims:
                copies[claim.statement].append(_Copy(record, claim, claim.id in theirs))
    pointed_at = _pointed_at(change, records)
    unfit = _unfit_pages(records, barred)
    subjects = {s: _subject(change, group, surveys[s], unfit[s]) for s, group in copies.items()}
    pool = _gather(change, copies, surveys, subjects, kept_pages)
    heirs = _distribute(change, pool, surveys, subjects, pointed_at - {*barred}, unfit)
    entities = sorted({*change.articles, *(record.entity for record in records)})
    after = [change.record(entity) for entity in entities]
    homes = {s: r.entity for r in after if r and r.has_page for s in _statements([r])}
    for record in records:
        # A page that had only second copies leads to where the first ones are.
        kept = (homes[s] for s in sorted(_statements([record])) if s in homes)
        if heir := heirs.get(record.entity) or next(kept, None):
            leave_forwarding(change, record.entity, heir)
    if before - _statements([record for record in after if record and record.has_page]):
        raise WikiwrightError(
            "Nothing was changed, as a statement would have had no page. "
            "Write an article called About me, and run this again."
        )


def is_touched(record: Record, frame: Frame) -> bool:
    """Whether the owner has shown that they want this page. Deleting from it doesn't."""
    decided = record.owner.model_copy(update={"deleted": {}, "dropped_values": [], "unlisted": []})
    return decided != Owner() or any(
        [frame.owners_text, *frame.remarks.values(), record.folder, record.imported]
    )


def leave_forwarding(change: Change, entity: str, heir: str) -> None:
    """The owner's links to a page that has gone lead on to its heir, which gains no alias."""
    gone, record = change.record(entity), change.record(heir)
    if gone and not gone.has_page and record and record.has_page:
        record = record.duplicate()
        record.former_stems = sorted({*record.former_stems, gone.stem, *gone.former_stems})
        change.open(heir)
        change.replace(heir, record)


def _statements(records: Sequence[Record]) -> set[str]:
    shown = (s for record in records for s in sentences_of(record) if s.state != "deleted")
    return {claim.statement for sentence in shown for claim in sentence.claims}


def _owners_claims(record: Record, frame: Frame) -> set[str]:
    """Those that they reworded, placed or annotated, or wrote beside."""
    if record.is_private:
        return set(record.claims)
    owner = record.owner
    ids = {*owner.wording, *owner.moved, *owner.restored}
    ids |= {id for id, later in record.superseded.items() if OWNER in later}
    for id, found in frame.found.items():
        is_beside = slots.SLOT.sub("", found.section.body).strip()
        has_remark = any(frame.remarks.get(conversation) for conversation in found.conversations)
        if found.markers or is_beside or has_remark or found.section.heading in owner.headings:
            ids.add(id)
    sentences = [{claim.id for claim in sentence.claims} for sentence in separable(record)]
    return {id for sentence in sentences if sentence & ids for id in sentence}


def _unfit_pages(records: Sequence[Record], barred: Collection[str]) -> dict[str, set[str]]:
    """By statement: the barred pages, and those that the owner deleted it from."""
    unfit: dict[str, set[str]] = defaultdict(lambda: set(barred))
    for record in records:
        for id in record.owner.deleted.keys() & record.claims.keys():
            unfit[record.claims[id].claim.statement].add(record.entity)
    return unfit


def _pointed_at(change: Change, records: Sequence[Record]) -> set[str]:
    values = (v.value for r in records for v in fields_of(r, sentences_of(r)).values())
    return {card.entity for value in values if (card := change.index.named(str(value)))}


def _subject(
    change: Change, group: Sequence[_Copy], survey: Survey, barred: Collection[str]
) -> Home | None:
    """The thing that a statement is filed under, if any. Judged while the old pages stand."""
    for copy in group:
        is_in_infobox = any(offer.claim == copy.claim.id for offer in copy.record.offers)
        if is_in_infobox and copy.record.entity not in barred:
            return Home(copy.record.entity, copy.record.title)
    home = named_home(change, survey.subject) if survey.subject else None
    if home is None or home.entity in barred:
        return None
    record = change.record(home.entity)
    return Home(home.entity, record.title if record else survey.subject, survey.type, survey.kind)


def _gather(
    change: Change,
    copies: Mapping[str, Sequence[_Copy]],
    surveys: Mapping[str, Survey],
    subjects: Mapping[str, Home | None],
    kept_pages: Collection[str],
) -> list[Record]:
    """Takes one copy of each statement off its page and drops the others, but not the owner's."""
    chosen: dict[str, set[str]] = defaultdict(set)
    theirs: dict[str, set[str]] = defaultdict(set)
    dropped: dict[str, set[str]] = defaultdict(set)
    for statement, group in copies.items():
        home = subjects[statement]
        first = min(
            group, key=lambda c: (not c.is_owners, not home or c.record.entity != home.entity)
        )
        for copy in group:
            fate = theirs if copy.is_owners else chosen if copy is first else dropped
            fate[copy.record.entity].add(copy.claim.id)
    pool = []
    for entity in sorted({*chosen, *theirs, *dropped}):
        with change.revising(entity) as draft:
            record = draft.record
            for entry in (record.claims[id] for id in chosen[entity] | theirs[entity]):
                survey, home = surveys[entry.claim.statement], subjects[entry.claim.statement]
                filed = {"area": survey.area, "tie": survey.tie if home else ""}
                if entry.claim.id in chosen[entity]:
                    filed["subject"] = home.title if home else survey.area
                entry.claim = entry.claim.model_copy(update=filed)
            set_aside(record, dropped[entity])
            pool.append(take(record, chosen[entity]))
            is_showing = record.claims.keys() - record.owner.deleted.keys() or record.series_of
            record.has_page = bool(is_showing) or entity in kept_pages
            drop_sections(record, change.index)
    return pool


def _distribute(
    change: Change,
    pool: Sequence[Record],
    surveys: Mapping[str, Survey],
    subjects: Mapping[str, Home | None],
    pointed_at: Collection[str],
    unfit: Mapping[str, Collection[str]],
) -> dict[str, str]:
    """Returns the page that took most from each old one."""
    about: dict[str, list[tuple[Record, list[Claim]]]] = defaultdict(list)
    things: dict[str, Home] = {}
    for parcel in pool:
        for claim in (entry.claim for entry in parcel.claims.values()):
            if home := subjects[claim.statement]:
                about[home.entity].append((parcel, [claim]))
                if home.entity not in things or home.type != "thing":
                    things[home.entity] = home
    # An area has no infobox, so a page stays if its own would be lost.
    due = {*pointed_at} | {
        p.entity for p in pool if any(isinstance(o.value, str) for o in p.offers)
    }
    paged = {
        entity
        for entity, held in about.items()
        if entity in change.index.cards or entity in due or earns_page(change, held)
    }
    parcels: dict[str, list[Record]] = defaultdict(list)
    homes, headings, heirs = dict(things), {}, {}
    sent: dict[str, dict[str, str]] = defaultdict(dict)
    for parcel in pool:
        groups: dict[str, set[str]] = defaultdict(set)
        for id, entry in parcel.claims.items():
            thing = subjects[entry.claim.statement]
            is_home = thing and thing.entity in paged
            barred = unfit[entry.claim.statement]
            if not (home := thing if is_home else area_home(change, entry.claim, barred)):
                continue
            if home.entity not in paged:
                homes[home.entity] = home
            groups[home.entity].add(id)
            headings[id] = surveys[entry.claim.statement].heading
            for origin in {parcel.entity, thing.entity if thing else parcel.entity} - {home.entity}:
                sent[origin][id] = home.entity
        for entity, ids in groups.items():
            parcels[entity].append(take(parcel.duplicate(), ids))
        if groups:
            heirs[parcel.entity] = max(sorted(groups), key=lambda entity: len(groups[entity]))
    for entity, arriving in sorted(parcels.items()):
        put(change, homes[entity], arriving, headings)
    for entity in sorted(set(pointed_at) & change.articles.keys()):
        record = change.record(entity)
        if record and record.type != AREA:
            with opening(change, Home(entity)) as draft:
                draft.record.is_pointed_at = True
    for entity, claims in sent.items():
        _note_sent(change, homes.get(entity) or Home(entity), claims)
    return heirs


def _note_sent(change: Change, home: Home, claims: Mapping[str, str]) -> None:
    stored = change.open(home.entity).record
    stem = stem_of(safe_title(home.title))
    record = stored or Record(entity=home.entity, title=home.title, stem=stem, has_page=False)
    change.replace(home.entity, record.model_copy(update={"sent": record.sent | dict(claims)}))
