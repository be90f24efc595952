"""Reads articles for a wikify round, with the pages that they may overlap."""

from wikiwright.domain.pages import GATHERING
from wikiwright.stages.signals import may_be_one
from wikiwright.tasks.steps.wikify_plan import merge_signal_id
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.wikify.outline import Outline, outline_of
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.links import names_in

_MOST_NAMESAKES = 3


def read_outline(change: Change, entity: str) -> Outline | None:
    """None for an article without a page, or with a broken one: mending that makes it untidy."""
    index = change.index
    try:
        text, record = change.open(entity).text, change.written(entity)
        if record is None or text is None:
            return None
        outline = outline_of(record, text, index)
    except BrokenPageError:
        return None
    title = record.title
    for card in index.namesakes(title):
        if len(outline.namesakes) < _MOST_NAMESAKES and may_be_one(title, card.names[0]):
            other = change.written(card.entity) if card.entity != entity else None
            if other and _may_ask_about(record, other):
                outline.namesakes[card.entity] = other.title
    if record.page_kind in GATHERING:
        outline.named = _named_pages(outline, index)
    return outline


def _named_pages(outline: Outline, index: Index) -> dict[str, tuple[str, str, str]]:
    """In any case: a name in lower case may be why its statement missed the page."""
    named: dict[str, tuple[str, str, str]] = {}
    record = outline.record
    for sentence in (*outline.plain(), *outline.outdated()):
        claim = record.claims[sentence.id].claim
        if claim.is_copy or claim.role != "user" or claim.id in record.owner.moved:
            continue
        for _, _, card in names_in(claim.text, index):
            if (kind := index.summaries[card.entity].kind) in ("project", "person"):
                named[claim.id] = card.entity, card.names[0], kind
                break
    return named


def _may_ask_about(one: Record, other: Record) -> bool:
    id = merge_signal_id(one.entity, other.entity)
    return not any(
        record.series_of
        or record.laid.split_from in (one.entity, other.entity)
        or id in (*record.owner.dismissed, *(signal.id for signal in record.signals))
        for record in (one, other)
    )
