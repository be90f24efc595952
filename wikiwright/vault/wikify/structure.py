"""The librarian's decisions that need no model: types by the manifest, series, and About me."""

import logging
from collections.abc import Iterable, Mapping

from wikiwright.domain.pages import ABOUT_ME, AREA, ME
from wikiwright.errors import WikiwrightError
from wikiwright.names import stable_id
from wikiwright.vault.policy.meta_pages import ArticleType
from wikiwright.vault.record.edits import LEAD, Describe, Retype, Signal
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.stored import LEFT_ON_ABOUT_ME, Child
from wikiwright.vault.wikify.outline import outline_of
from wikiwright.vault.wikify.series import end_series, start_series
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import new_sheet
from wikiwright.vault.write.operations import set_type

logger = logging.getLogger(__name__)


def tidy_all(change: Change, entities: Iterable[str]) -> None:
    change.write()
    types, fewest = change.policy.types, change.policy.upkeep.series_members
    seen = set()
    for entity in sorted(change.index.cards.keys() & entities):
        try:
            with change.together():
                change.read(entity)
                record = change.record(entity)
                if record and record.has_page and not record.is_owners_alone:
                    _conform(change, record, types)
                    _doubt_stray(change, record)
                    _relieve_me(change, record)
                    end_series(change, entity)
                    seen.add(change.store.sheets.get(entity, record).type)
        except WikiwrightError as error:
            logger.warning("Article %s was not tidied: %s", entity, error)
    for type_name in sorted(seen & types.keys()):
        try:
            with change.together():
                change.mark_stale(start_series(change, type_name, fewest))
        except WikiwrightError as error:
            logger.warning("No series was started: %s", error)
    _keep_about_me(change)
    change.settle()


def _conform(change: Change, record: Record, types: Mapping[str, ArticleType]) -> None:
    """The manifest may have given a type another kind, or another name."""
    name: str | None = record.type
    if record.type not in types:
        name = next((new for new, about in types.items() if record.type in about.synonyms), None)
    is_settled = name is None or (name, types[name].kind) == (record.type, record.kind)
    with change.editing(record.entity) as sheet:
        if name and name != "thing" and not is_settled and "type" not in record.owner.properties:
            set_type(sheet, Retype(type=name, kind=types[name].kind))
            sheet.retyped = True
        elif record.page_kind == "topic" and record.type == "thing" and not sheet.retyped:
            set_type(sheet, Describe(type="topic", kind="domain"))
        schema, offered = types.get(sheet.type.casefold()), {offer.field for offer in record.offers}
        sheet.retired_fields = sorted(offered - set(schema.fields)) if schema else []


def _doubt_stray(change: Change, record: Record) -> None:
    """The user did keep asking, so whether one sentence is worth a page is for them to say."""
    is_bare = record.page_kind == "topic" and len(record.claims) == 1 and not record.has_notes
    id = stable_id("stray", record.entity, length=8)
    is_known = id in (signal.id for signal in record.signals)
    if is_bare and not (is_known or record.laid.is_pointed_at or record.is_touched):
        with change.editing(record.entity) as sheet:
            sheet.signals.append(Signal(id=id, kind="STRAY", claims=tuple(record.claims)))


def _relieve_me(change: Change, record: Record) -> None:
    """An outgrown section of About me becomes an area. Its first sentences stay."""
    if record.page_kind != ME or record.is_private:
        return
    store, policy = change.store, change.policy
    outline = outline_of(record, change.open(record.entity).text or "", change.index)
    for heading in sorted(record.headings - {LEAD, *record.split_headings, *outline.owners}):
        sentences = outline.under(heading)
        is_merged = any(record.claims[sentence.id].merged_from for sentence in sentences)
        if len(sentences) < policy.upkeep.long_section or is_merged:
            continue
        title = heading if policy.layout.is_personal(heading) else f"{record.title} ({heading})"
        area = change.flow.names.subject(title)
        known = store.sheets.get(area)
        if area == record.entity or (known and known.owner.unwanted):
            continue
        with store.editing(known or new_sheet(area, title)) as sheet:
            sheet.is_implied = False
            if not sheet.has_page:
                sheet.type, sheet.kind = AREA, "domain"
        with change.editing(record.entity) as sheet:
            usual = record.laid.placed[sentences[0].id].heading
            rest = {"takes_section": True, "keeps": LEFT_ON_ABOUT_ME, "has_summary": False}
            sheet.children.append(Child(entity=area, heading=usual, **rest))


def _keep_about_me(change: Change) -> None:
    """It exists as soon as there is something for it to lead to."""
    change.write()
    store, me = change.store, change.flow.names.subject(ABOUT_ME)
    if any(change.index.summaries[entity].area for entity in change.index.cards):
        with store.editing(store.sheets.get(me) or new_sheet(me, ABOUT_ME)) as sheet:
            sheet.is_kept, sheet.is_implied = True, False
    change.mark_stale([me] if me in store.sheets else [])
    change.write_what_can_be()
