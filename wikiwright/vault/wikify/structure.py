"""The part of wikify that needs no model: the manifest, sections, tags and series."""

import logging
import re
from collections.abc import Mapping, Sequence

from wikiwright.domain.pages import AREA, ME, PERSONAL_LIFE
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.policy.layout import Layout
from wikiwright.vault.policy.meta_pages import ArticleType, Policy
from wikiwright.vault.record.edits import LEAD, Describe, Retype
from wikiwright.vault.record.stored import Record
from wikiwright.vault.record.summary import main_area
from wikiwright.vault.wikify.series import end_series, start_series
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.operations import apply

logger = logging.getLogger(__name__)

_CATCH_ALLS = ("details", "other", "miscellaneous", "notes")


def _tidy(change: Change, entity: str, policy: Policy) -> None:
    types, layout = policy.types, policy.layout
    with change.revising(entity, is_patch=True) as draft:
        record = draft.record
        if record.is_owners_alone:
            return
        if retype := _conforming(record, types):
            apply(record, retype, change.index)
        schema = types.get(record.type.casefold())
        offered = {offer.field for offer in record.offers}
        record.retired_fields = sorted(offered - set(schema.fields)) if schema else []
        record.last_sections = _last_sections(record)
        if record.is_shaped:
            if record.page_kind == "topic" and record.type == "thing":
                apply(record, Describe(type="topic", kind="domain"), change.index)
            _follow_layout(record, layout)
            record.tags = _tags(record)


def _follow_layout(record: Record, layout: Layout) -> None:
    """A section keeps its style when the owner renames it."""
    kind, known = record.page_kind, layout.headings(record.page_kind)
    usual = [id for h in known for id, heading in record.sections.items() if heading == h != LEAD]
    record.last_sections = [id for id in record.last_sections if id not in usual] + usual
    for id in usual:
        record.styles.pop(id, None)
        if style := layout.style(kind, record.sections[id]):
            record.styles[id] = style


def _tags(record: Record) -> list[str]:
    kind = record.page_kind
    if kind == ME:
        return []
    area = record.title if kind == AREA else main_area(record)
    slug = re.sub(r"\W+", "-", area.casefold()).strip("-")
    tags: list[str] = ["pet" if record.type == "pet" else kind] if kind != AREA else []
    return tags + ([f"area/{slug}"] if slug and area != PERSONAL_LIFE else [])


def _conforming(record: Record, types: Mapping[str, ArticleType]) -> Retype | None:
    """The manifest may have given a type another kind, or another name."""
    name: str | None = record.type
    if record.type not in types:
        name = next((new for new, about in types.items() if record.type in about.synonyms), None)
    is_settled = name is None or (name, types[name].kind) == (record.type, record.kind)
    if name is None or is_settled or name == "thing" or "type" in record.owner.properties:
        return None
    return Retype(type=name, kind=types[name].kind)


def _last_sections(record: Record) -> list[str]:
    """What only others said follows the user's own story, and catch-alls close the page."""
    own = {entry.section for entry in record.claims.values() if entry.claim.role == "user"}
    used = [id for id, h in record.sections.items() if h != LEAD and h in record.headings]
    closing = [id for id in used if record.sections[id].casefold() in _CATCH_ALLS]
    return [id for id in used if id not in own and id not in closing] + closing


def tidy_all(change: Change, entities: Sequence[str], policy: Policy) -> None:
    types, fewest, cards = policy.types, policy.upkeep.series_members, change.index.cards
    seen = set()
    for entity in (entity for entity in dict.fromkeys(entities) if entity in cards):
        try:
            _tidy(change, entity, policy)
            end_series(change, entity)
        except (BrokenPageError, RefusedError) as error:
            logger.warning("Article %s was not tidied: %s", entity, error)
            continue
        if (record := change.record(entity)) and not record.is_owners_alone:
            seen.add(record.type)
    for type_name in sorted(seen & types.keys()):
        try:
            change.mark_stale(start_series(change, type_name, fewest))
        except (BrokenPageError, RefusedError) as error:
            logger.warning("No series was started: %s", error)
    change.settle()
