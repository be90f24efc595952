"""A series: the articles of one type, and the page that lists them."""

from wikiwright.domain.pages import GATHERING
from wikiwright.names import fold, plural, stable_id
from wikiwright.vault.curate.removal import is_empty
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.operations import new_record

# Too broad to make a series.
_VAGUE_TYPES = ("thing", "topic", *GATHERING)


def start_series(change: Change, type_name: str, fewest_members: int) -> list[str]:
    """Makes the type's series page, if it is due. Returns the members that now need a banner."""
    index, members = change.index, change.index.members[type_name]
    if type_name in (*_VAGUE_TYPES, *index.series_pages) or len(members) < fewest_members:
        return []
    title = plural(type_name).capitalize()
    # As the ledger would name it, so that what is said of the whole class comes to this page.
    namesake = index.named(title)
    entity = namesake.entity if namesake else stable_id("entity", fold(title))
    stored = change.record(entity)
    if stored and (stored.kind != "domain" or not stored.has_page or stored.is_owners_alone):
        title, entity = f"List of {plural(type_name)}", stable_id("series", type_name)
        stored = change.record(entity)
    start = None
    if stored is None:
        start = new_record(entity, title, index)
        start.type, start.kind = "topic", "domain"
    with change.revising(entity, start) as draft:
        draft.record.series_of = type_name
    return sorted(members)


def end_series(change: Change, entity: str) -> None:
    """A list without members goes, unless the page says something else too."""
    record = change.record(entity)
    if record and record.has_page and record.series_of:
        if any(member != entity for member in change.index.members[record.series_of]):
            return
        with change.revising(entity) as draft:
            draft.record.series_of = None
            draft.record.has_page = not is_empty(draft)
        if not draft.record.has_page and not draft.record.claims:
            change.replace(entity, None)
