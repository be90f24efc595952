"""The owner's word on where facts belong: "bad page, keep its facts", and "move this"."""

from collections import Counter
from collections.abc import Collection, Sequence

from wikiwright.domain.pages import ABOUT_ME
from wikiwright.errors import WikiwrightError
from wikiwright.vault.curate.correcting import sentence_on
from wikiwright.vault.curate.merging import copy_owners_text, free_id, make_private
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.stored import Choices
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import new_sheet
from wikiwright.vault.write.reading_back import Frame

_DESCRIBE_THE_PAGE = {"type", "kind", "tags"}
_GONE = "One of those articles is gone. Run `wikiwright check`."
_NO_PAGE_LEFT = "Nothing was changed: no page is left for those facts. Give --into."


def fold_pages(change: Change, entities: Sequence[str], into: str | None) -> None:
    """The pages go for good. Their sentences, and the owner's text, go to `into` or their areas."""
    if into in entities:
        raise WikiwrightError("A page can't be folded into itself. Name another with --into.")
    if into and into not in change.index.cards:
        raise WikiwrightError("The page to fold into is gone. Run `wikiwright check`.")
    frames = {entity: change.read(entity) for entity in entities if entity in change.index.cards}
    shown: dict[str, list[str]] = {}
    for record in list(filter(None, map(change.record, frames))):
        if own := sorted(set(record.owner.properties) - _DESCRIBE_THE_PAGE):
            raise WikiwrightError(
                f"Nothing was changed: your property `{own[0]}` on {record.title} would be lost. "
                "Remove it, or use `wikiwright merge`."
            )
        if record.is_private:
            raise WikiwrightError(f"Nothing was changed: {record.title} is private.")
        sentences = (s for s in sentences_of(record) if s.state != "deleted")
        shown[record.entity] = [c.id for s in sentences for c in s.claims if not c.is_copy]
        with change.editing(record.entity) as sheet:
            kept = sheet.owner.model_dump(include={"aliases", "dropped_aliases", "dropped_values"})
            sheet.owner = Choices(unwanted=True, folded_into=into, **kept)

    for entity, ids in shown.items():
        homes = Counter(map(change.flow.page_of, ids))
        if None in homes:
            raise WikiwrightError(_NO_PAGE_LEFT)
        heir = into or max(sorted(map(str, homes)), key=homes.__getitem__, default=None)
        if frames[entity].owners_text:
            _hand_over_text(change, frames[entity], heir or change.flow.names.subject(ABOUT_ME))


def move_sentence(
    change: Change, source: str, claims: Collection[str], to: str | None, title: str
) -> str:
    """To the page `to`, or else to one of that title. Returns its entity."""
    if source not in change.index.cards:
        raise WikiwrightError(_GONE)
    _, ids = sentence_on(change, source, claims)
    if any(found.markers for id, found in change.read(source).found.items() if id in ids):
        raise WikiwrightError("That sentence has a footnote of yours. Move or remove that first.")
    if (target := to or _start_page(change, title, source)) == source:
        raise WikiwrightError("It is on that page already.")
    store, page = change.store, change.record(target)
    if page is None or page.owner.unwanted:
        raise WikiwrightError(_GONE)
    for id in ids:
        headings = change.policy.layout.headings_for(
            page.page_kind, store.claims[id].claim, page.title
        )
        with store.deciding(id) as decided:
            decided.owner.page, decided.owner.heading = target, headings[0]
    # The page keeps its other sentences, however few.
    with change.editing(source) as sheet:
        sheet.owner.has_edited = True
    with change.editing(target) as sheet:
        for child in sheet.children:
            child.claims = [id for id in child.claims if id not in ids]
    return target


def _start_page(change: Change, title: str, origin: str) -> str:
    """For a sentence of `origin`."""
    if not any(map(str.isalnum, title)):
        raise WikiwrightError("A new page's title needs a letter or a digit.")
    is_new, entity = not change.index.named(title), page_titled(change, title)
    if is_new and origin in change.store.sheets and change.store.sheets[origin].is_private:
        with change.revising(entity) as draft:
            make_private(draft)
    return entity


def page_titled(change: Change, title: str) -> str:
    """The page of that name, or else the subject that is to have it."""
    if card := change.index.named(title):
        return card.entity
    store = change.store
    change.flow.settle()
    entity = change.flow.names.subject(title)
    if entity in change.index.cards:
        entity = free_id(store, entity)
    with store.editing(store.sheets.get(entity) or new_sheet(entity, title)) as sheet:
        sheet.owner.unwanted, sheet.owner.folded_into, sheet.owner.chose_title = False, None, True
    return entity


def _hand_over_text(change: Change, frame: Frame, heir: str) -> None:
    """The sentences that have a footnote of theirs go along with its definition."""
    store = change.store
    if change.flow.sheet(heir) is None:
        store.put_sheet(heir, new_sheet(heir, ABOUT_ME))
    with change.revising(heir) as draft:
        if draft.sheet.owner.unwanted:
            raise WikiwrightError(_NO_PAGE_LEFT)
        copy_owners_text(frame, draft.frame)
    for id in (id for id, found in frame.found.items() if found.markers):
        with store.deciding(id) as decided:
            decided.owner.page = heir
