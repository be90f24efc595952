"""Joins two articles, and takes a wrongly attached name back out."""

from collections.abc import Set

from wikiwright.errors import WikiwrightError
from wikiwright.names import fold, stable_id
from wikiwright.vault.markdown.file_names import stem_key
from wikiwright.vault.markdown.markup import MARKER
from wikiwright.vault.markdown.page import Page, Section
from wikiwright.vault.markdown.slots import SLOT
from wikiwright.vault.record.privacy import PRIVATE
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Choices, Sheet
from wikiwright.vault.write.change import Change, Draft
from wikiwright.vault.write.naming import add_alias, new_sheet, retitle
from wikiwright.vault.write.reading_back import Frame


def merge(change: Change, source: str, target: str, may_hide: bool = False) -> None:
    """The claims follow from one decision. The names and the owner's own text are handed over."""
    store = change.store
    if source in store.sheets and store.sheets[source].merged_into == target:
        return
    if source == target:
        raise WikiwrightError("Those are the same article. Name two different ones.")
    frame = change.read(source)
    old = change.record(source)
    if not (old and old.has_page) or target not in change.index.cards:
        raise WikiwrightError("One of those articles is gone. Run `wikiwright check`.")

    with change.revising(target) as draft:
        sheet, owner = draft.sheet, draft.sheet.owner
        if old.is_private and not (sheet.is_private or may_hide):
            raise WikiwrightError(
                f"Nothing was changed: {old.title} is private, so {sheet.title} would become "
                "private too. Make it so first, or use `wikiwright merge --yes`."
            )
        keys = set(map(fold, old.names))
        owner.chose_title = True
        owner.dropped_aliases = [name for name in owner.dropped_aliases if fold(name) not in keys]
        for name in old.names:
            add_alias(sheet, name)
        # As the owner's, these names are taken from `source` in the ledger too.
        owner.aliases += [name for name in sheet.aliases if fold(name) in keys]
        owner.headings = list(dict.fromkeys([*owner.headings, *old.owner.headings]))
        owner.dropped_values += old.owner.dropped_values
        sheet.series_of = sheet.series_of or old.series_of
        if sheet.type == "thing" and "type" not in owner.properties:
            sheet.type, sheet.retyped = old.type, old.type != "thing"
            sheet.kind = sheet.kind if "kind" in owner.properties else old.kind
        _copy_properties(old, frame.page, sheet, draft.frame.page)
        copy_owners_text(frame, draft.frame)
        if old.owner.marked_oddly:
            make_private(draft)
    for id, entry in old.claims.items():
        if entry.section in old.owner.renamed and not entry.claim.is_copy:
            with store.deciding(id) as decided:
                decided.owner.page, decided.owner.heading = source, old.sections[entry.section]
    with change.editing(source) as sheet:
        sheet.merged_into, sheet.owner, sheet.series_of = target, Choices(), None


def unmerge(change: Change, entity: str, name: str) -> str:
    """Gives a name and its claims an article of their own. Returns that article's entity."""
    store, key, frame = change.store, fold(name), change.read(entity)
    page = change.record(entity)
    if page is None or not page.has_page:
        raise WikiwrightError("That article is gone. Run `wikiwright check`.")
    others = (sheet for sheet in store.sheets.values() if sheet.entity != entity)
    namesakes = [sheet for sheet in others if key in map(fold, sheet.names)]
    subjects = [store.claims[id].claim.subject for id in page.claims]
    spelling = next((n for n in (*page.names, *subjects) if fold(n) == key), None)
    if spelling is None:
        if namesakes and key in map(fold, page.owner.dropped_aliases):
            return namesakes[0].entity
        known = ", ".join(page.aliases) or "none"
        raise WikiwrightError(f"“{name}” is not a name of {page.title}. Its aliases: {known}.")

    merged = next((sheet for sheet in namesakes if sheet.merged_into), None)
    new = merged or new_sheet(free_id(store, stable_id("unmerged", entity, key)), spelling)
    keys = set(map(fold, new.names)) - {fold(page.title)} | {key}
    title = next((n for n in (page.title, *subjects, *page.aliases) if fold(n) not in keys), None)
    if title is None:
        raise WikiwrightError(f"“{name}” is that article's only name, so nothing can be taken out.")
    ids = {
        id
        for id, entry in page.claims.items()
        if entry.merged_from == new.entity or fold(store.claims[id].claim.subject) in keys
        if not entry.claim.is_copy
    }
    if any(found.markers for id, found in frame.found.items() if id in ids):
        raise WikiwrightError(
            "A sentence that would move has a footnote of yours. Move or remove that first."
        )

    with change.editing(entity) as sheet:
        if title != page.title:
            retitle(sheet, title, change.index)
            sheet.owner.chose_title = True
        sheet.aliases = [alias for alias in sheet.aliases if fold(alias) not in keys]
        sheet.owner.aliases = [alias for alias in sheet.owner.aliases if fold(alias) not in keys]
        sheet.owner.dropped_aliases += [name for name in new.names if fold(name) in keys]
        sheet.former_stems = [
            stem
            for stem in sheet.former_stems
            if fold(stem) not in keys and stem_key(stem) != stem_key(new.stem)
        ]
    with store.editing(new) as sheet:
        sheet.aliases = [alias for alias in sheet.aliases if fold(alias) in keys]
        sheet.merged_into, sheet.owner = None, Choices(chose_title=True, aliases=sheet.aliases)
    _part(store, page, ids, new.entity)
    if page.is_private and ids - page.owner.deleted.keys():
        with change.revising(new.entity) as draft:
            make_private(draft)
    return new.entity


def _part(store: Store, page: Record, ids: Set[str], entity: str) -> None:
    """Verdicts across the two were reached in the belief that they were one thing."""
    for id in page.claims:
        with store.deciding(id) as decided:
            others = page.claims.keys() - ids if id in ids else ids
            decided.repeats = [kept for kept in decided.repeats if kept not in others]
            decided.superseded = {b: at for b, at in decided.superseded.items() if b not in others}
            if id in ids and store.subject_of(id) != entity:
                decided.owner.page, decided.headings[entity] = entity, page.laid.placed[id].heading


def free_id(store: Store, id: str) -> str:
    while id in store.sheets:
        id = stable_id(id)
    return id


def make_private(draft: Draft) -> None:
    """For a page that is being made of a private one's sentences."""
    draft.frame.page.properties.set(PRIVATE, True)
    draft.sheet.owner.properties = sorted({*draft.sheet.owner.properties, PRIVATE})
    draft.sheet.owner.made_public = False


def _copy_properties(origin: Sheet, old: Page, sheet: Sheet, page: Page) -> None:
    for name in origin.owner.properties:
        value = old.properties.values[name]
        if name in sheet.owner.properties and page.properties.values[name] != value:
            raise WikiwrightError(
                f"You gave the property `{name}` a different value on each page. "
                "Make them agree, and merge again."
            )
        page.properties.values[name] = value
        page.properties.sources[name] = old.properties.sources[name]
    sheet.owner.properties = sorted({*sheet.owner.properties, *origin.owner.properties})


def copy_owners_text(origin: Frame, frame: Frame) -> None:
    clashes = set(MARKER.findall(origin.owners_text)) & set(MARKER.findall(frame.owners_text))
    if clashes:
        raise WikiwrightError(
            f"Both pages have a footnote of yours labelled [^{min(clashes)}]. "
            "Relabel one, and try again."
        )
    frame.found |= origin.found
    frame.remarks = origin.remarks | frame.remarks
    page = frame.page
    page.preamble = f"{page.preamble}\n\n{origin.page.preamble}".strip("\n")
    for old in origin.page.sections:
        if old.body and not SLOT.sub("", old.body).strip():
            continue
        section = page.section(old.heading)
        if section is None:
            section = Section(old.line, old.heading)
            page.sections.append(section)
        section.body = f"{section.body}\n\n{old.body}".strip("\n")
