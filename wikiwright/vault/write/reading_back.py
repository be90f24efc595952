"""Reads a page against its view, and notes every difference as a decision of the owner's."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import get_args

from wikiwright.domain.subjects import Kind
from wikiwright.names import fold
from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.markup import clean
from wikiwright.vault.markdown.page import (
    CLOSING_KEYS,
    HISTORY,
    MEMBERS,
    SEE_ALSO,
    STUB,
    Page,
    mask,
    parse_page,
)
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.privacy import PRIVATE, is_marked_private
from wikiwright.vault.record.records import Record, as_written, section_of
from wikiwright.vault.record.sentences import fields_of, sentences_of
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Sheet, digest
from wikiwright.vault.write import navigation, notes_lead
from wikiwright.vault.write.footnotes import lift_footnotes
from wikiwright.vault.write.links import without_targets
from wikiwright.vault.write.locate import Found, Sought, locate
from wikiwright.vault.write.naming import add_alias, retitle
from wikiwright.vault.write.owners_page import read_own_page, yield_to_titles

_STUB_LINE = re.compile(rf"^{re.escape(STUB)}$", re.MULTILINE)


@dataclass
class Frame:
    """A page with all of the committer's parts lifted out: the owner's text, and slots."""

    page: Page = field(default_factory=Page)
    found: dict[str, Found] = field(default_factory=dict)
    # What the owner wrote after a footnote's definition, by conversation.
    remarks: dict[str, str] = field(default_factory=dict)
    had_notes_lead: bool = False
    # The articles that its series banner and Main-article lines led to.
    hatnotes: set[str] = field(default_factory=set)
    # A command has changed the owner's part of it.
    is_revised: bool = False

    @property
    def owners_text(self) -> str:
        bodies = [self.page.preamble, *(section.body for section in self.page.sections)]
        return slots.SLOT.sub("", "\n".join(bodies)).strip()


def frame_of(record: Record, text: str, index: Index | None = None) -> Frame:
    page, view = parse_page(text), record.view
    frame = Frame(page, remarks=lift_footnotes(page, record))
    frame.hatnotes = navigation.lift(page, view)
    frame.had_notes_lead = notes_lead.lift(page, view, index)
    sought = {
        id: Sought(markdown, frozenset([record.claims[id].claim.source.id]), exactly=True)
        for id, markdown in record.owner.deleted.items()
        if markdown
    }
    for id, written in view.sentences.items():
        places = (view.laid.placed.get(claim) for claim in (id, *written.fellows))
        conversations = frozenset(placed.conversation for placed in places if placed)
        sought[id] = Sought(written.markdown, conversations, written.heading, written.opening)
    frame.found = locate(page, sought)
    for section in page.sections if view.stub else ():
        if _STUB_LINE.search(section.body):
            section.body = slots.remove(_STUB_LINE.sub("\x02\x03", section.body, 1), "\x02\x03")
    return frame


def absorb(store: Store, record: Record, text: str, index: Index) -> Frame:
    """Stores what the owner did since the committer last wrote the page."""
    frame, view = frame_of(record, text, index), record.view
    with store.editing(store.sheets[record.entity]) as sheet:
        owner, page = sheet.owner, frame.page
        if owner.made_page and not (view.laid.placed or view.properties):
            read_own_page(sheet, page)
        _absorb_properties(store, sheet, page, index)
        has_property, is_private = PRIVATE in page.properties.values, is_marked_private(text)
        owner.made_public = has_property and not is_private
        owner.marked_oddly = is_private and not has_property
        _absorb_aliases(sheet, page)
        if owner.made_page and not view.digest:
            yield_to_titles(sheet, index)
        _absorb_sentences(store, sheet, frame, index)
        _absorb_returns(store, record, frame)
        _absorb_headings(sheet, page)
        _absorb_navigation(sheet, frame, index)
        _absorb_title(sheet, page.title, index)
        owner.removed_notes_lead |= bool(view.notes_lead) and not frame.had_notes_lead
        owner.has_edited |= digest(text.encode()) != view.digest
        owner.has_text = bool(frame.owners_text)
        owner.emptied |= bool(view.sentences) and not frame.found
        if is_private:
            # What has come here from elsewhere would be public if it moved on.
            _pin(store, sheet, [id for id, placed in view.laid.placed.items() if placed.came_from])
    return frame


def note_deletion(store: Store, sheet: Sheet, id: str, is_wrong: bool) -> None:
    """For a sentence of the sheet's view."""
    written = sheet.view.sentences[id]
    for claim in (claim for claim in (id, *written.fellows) if claim in store.claims):
        if _is_copy(sheet, claim) and not store.claims[claim].claim.is_copy:
            sheet.owner.dropped_copies = sorted({*sheet.owner.dropped_copies, claim})
            continue
        with store.deciding(claim) as decided:
            decided.owner.deleted = written.markdown if claim == id else ""
            # What is cleared out of History had its day, and still outdates what came before it.
            decided.owner.is_wrong = is_wrong and written.heading != HISTORY


def put_in_history(store: Store, page: Record, ids: Collection[str]) -> None:
    """The owner's word. A yes or no that they gave goes too, though other sentences implied it."""
    past = {(o.field, o.value) for o in page.offers if o.claim in ids and isinstance(o.value, bool)}
    for id in {*ids, *(offer.claim for offer in page.offers)}:
        with store.deciding(id) as decided:
            if id in ids:
                decided.owner.holds = False
            else:
                decided.offers = [o for o in decided.offers if (o.field, o.value) not in past]


def _absorb_sentences(store: Store, sheet: Sheet, frame: Frame, index: Index) -> None:
    for id, written in sheet.view.sentences.items():
        found = frame.found.get(id)
        if found is None:
            note_deletion(store, sheet, id, is_wrong=True)
            continue
        if id not in store.claims:
            continue
        ids = [claim for claim in (id, *written.fellows) if claim in store.claims]
        is_reworded = found.markdown != written.markdown and (
            without_targets(found.markdown, index) != without_targets(written.markdown, index)
        )
        if is_reworded and _is_copy(sheet, id) and not store.claims[id].claim.is_copy:
            # Their words were meant for this page, which may be private.
            own = mask(found.markdown) + frame.found.pop(id).markers
            found.section.body = found.section.body.replace(slots.slot(id), own)
            note_deletion(store, sheet, id, is_wrong=False)
            continue
        if is_reworded:
            with store.deciding(id) as decided:
                decided.owner.wording = found.markdown
        # Their footnote is defined on this page, and their wording may speak for several claims.
        if found.markers or (is_reworded and written.fellows):
            _pin(store, sheet, ids)
        if found.section.key != written.heading.casefold():
            _move(store, sheet, frame.page, ids, written.heading, found.section.heading)


def _absorb_returns(store: Store, record: Record, frame: Frame) -> None:
    returned = frame.found.keys() - record.view.sentences.keys()
    for sentence in sentences_of(record) if returned else ():
        for claim in sentence.claims if returned & {c.id for c in sentence.claims} else ():
            with store.deciding(claim.id) as decided:
                decided.owner.deleted, decided.owner.is_wrong = None, False


def _is_copy(sheet: Sheet, id: str) -> bool:
    return id in sheet.view.laid.placed and sheet.view.laid.placed[id].is_copy


def _pin(store: Store, sheet: Sheet, ids: Collection[str]) -> None:
    for id in (id for id in ids if id in store.claims and not _is_copy(sheet, id)):
        with store.deciding(id) as decided:
            decided.owner.page = decided.owner.page or sheet.entity


def _move(
    store: Store, sheet: Sheet, page: Page, ids: list[str], origin: str, heading: str
) -> None:
    if heading.casefold() == HISTORY.casefold():
        put_in_history(store, as_written(store, sheet), ids)
        return
    if heading.casefold() in CLOSING_KEYS:
        return
    is_new = heading.casefold() not in {known.casefold() for known in sheet.view.headings}
    if is_new and not {LEAD, HISTORY} & {origin, heading} and page.section(origin) is None:
        renamed = sheet.owner.renamed
        shown = (section for section, known in renamed.items() if known == origin)
        renamed |= dict.fromkeys([section_of(origin), *shown], heading)
        return
    for id in ids:
        with store.deciding(id) as decided:
            decided.owner.holds = True if origin == HISTORY else decided.owner.holds
            if not _is_copy(sheet, id):
                decided.owner.page, decided.owner.heading = sheet.entity, heading


def _absorb_title(sheet: Sheet, heading: str | None, index: Index) -> None:
    """An owner who edits the top heading means to rename the article."""
    view = sheet.view
    was_written = bool(view.properties or view.laid.placed) and view.title
    if heading and was_written and heading not in (view.title, sheet.title):
        retitle(sheet, heading, index)
        # A file's name can't hold every character.
        add_alias(sheet, heading)
        sheet.owner.chose_title = True


def _absorb_headings(sheet: Sheet, page: Page) -> None:
    present = [section.heading for section in page.content[1:]]
    before = sheet.view.headings
    sheet.owner.headings = [h for h in present if h in sheet.owner.headings or h not in before]
    if [h for h in present if h in before] != [h for h in before if h in present]:
        sheet.owner.ordered_sections = True


def _absorb_properties(store: Store, sheet: Sheet, page: Page, index: Index) -> None:
    owner, values, written = sheet.owner, page.properties.values, sheet.view.properties
    theirs = {name for name in values if name not in written or name in owner.properties}
    for name, value in written.items():
        if name in values:
            if without_targets(str(values[name]), index) != without_targets(str(value), index):
                theirs.add(name)
        elif name == "tags":
            owner.removed_tags = True
        elif shown := fields_of(was := as_written(store, sheet), sentences_of(was)).get(name):
            owner.dropped_values.append((name, shown.value))
    owner.properties = sorted(theirs - {"aliases"})
    if "type" in theirs and values["type"] and isinstance(values["type"], str):
        sheet.type = clean(values["type"])
        if sheet.type.casefold() in ("person", "project"):
            sheet.kind = "person" if sheet.type.casefold() == "person" else "project"
    if "kind" in theirs and values["kind"] in get_args(Kind):
        sheet.kind = values["kind"]


def _absorb_aliases(sheet: Sheet, page: Page) -> None:
    owner = sheet.owner
    present = [clean(alias) for alias in page.properties.aliases]
    added = [alias for alias in present if alias not in sheet.view.aliases]
    removed = [alias for alias in sheet.view.aliases if alias not in present]
    kept_keys = {fold(name) for name in (sheet.title, *present)}
    sheet.aliases = [a for a in dict.fromkeys([*sheet.aliases, *added]) if a not in removed]
    owner.aliases = [a for a in dict.fromkeys([*owner.aliases, *added]) if a not in removed]
    dropped = dict.fromkeys([*owner.dropped_aliases, *removed])
    owner.dropped_aliases = [alias for alias in dropped if fold(alias) not in kept_keys]


def _absorb_navigation(sheet: Sheet, frame: Frame, index: Index) -> None:
    page, view = frame.page, sheet.view
    struck = navigation.lift_list(page.section(SEE_ALSO), view.see_also, index)
    struck |= navigation.lift_list(page.section(MEMBERS), view.members, index)
    written = {view.series, *(link.entity for link in view.main_articles)}
    struck |= set(filter(None, written)) - frame.hatnotes
    sheet.owner.unlisted = sorted({*sheet.owner.unlisted, *struck})
