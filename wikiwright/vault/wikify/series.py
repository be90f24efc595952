"""A series: the articles of one type, and the page that lists them."""

from wikiwright.domain.pages import GATHERING
from wikiwright.names import fold, plural, stable_id
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import new_sheet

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
    sheets = change.store.sheets
    known = change.record(entity) if entity in sheets else None
    if known and (known.kind != "domain" or not known.has_page or known.is_owners_alone):
        title, entity = f"List of {plural(type_name)}", stable_id("series", type_name)
    if entity not in sheets:
        start = new_sheet(entity, title)
        start.type, start.kind = "topic", "domain"
        change.store.put_sheet(entity, start)
    with change.editing(entity) as sheet:
        sheet.series_of = type_name
    return sorted(members)


def end_series(change: Change, entity: str) -> None:
    """A list without members goes, unless the page says something else too."""
    known = change.store.sheets.get(entity)
    if known and known.has_page and known.series_of:
        if change.index.members[known.series_of] - {entity}:
            return
        with change.editing(entity) as sheet:
            sheet.series_of = None
        change.write()
        if not (change.store.sheets[entity].has_page or known.view.laid.placed):
            change.store.put_sheet(entity, None)
