"""The paragraph that opens a page with notes. It is computed from them, so it can't go stale."""

from collections.abc import Sequence

from wikiwright.domain.claims import Claim, time_order
from wikiwright.domain.pages import GATHERING
from wikiwright.names import fold
from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.markup import clean, escape, escape_line_start, wikilink
from wikiwright.vault.markdown.notes import ASKED
from wikiwright.vault.markdown.page import Page
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence
from wikiwright.vault.record.stored import View
from wikiwright.vault.record.summary import area_of
from wikiwright.vault.write.footnotes import cite
from wikiwright.vault.write.links import retarget

_MOST_SUBJECTS = 8


def lift(page: Page, view: View, index: Index | None = None) -> bool:
    """Takes it out, if it stands as it was written, or as Obsidian mends its link."""
    spellings = {view.notes_lead, retarget(view.notes_lead, index or Index())}
    for section in page.sections if view.notes_lead else ():
        for written in (written for written in spellings if written in section.body):
            section.body = slots.remove(section.body, written)
            return True
    return False


def write(
    record: Record, page: Page, sentences: Sequence[Sentence], index: Index, view: View
) -> None:
    shown = (s.claims[0] for s in sentences if s.is_note and s.state == "current")
    if record.owner.removed_notes_lead or not (notes := sorted(shown, key=time_order)):
        return
    lead = page.sections[0]
    title = escape(record.title) if "**" in lead.body else f"**{escape(record.title)}**"
    field = index.named(area_of(record))
    if field and field.entity != record.entity:
        title += f" ({wikilink(field.stem, field.names[0])})"
    who = escape_line_start(escape(record.owners_name)) or "The user"
    asked = f"{who} {ASKED} {title} {_when(notes)}{_subjects(record, notes)}."
    asked += cite(list(dict.fromkeys([notes[0].source.id, notes[-1].source.id])))
    view.notes_lead = _definition(record, notes) + asked
    lead.body = f"{lead.body}\n\n{view.notes_lead}".strip("\n")


def _definition(record: Record, notes: Sequence[Claim]) -> str:
    """In quotation marks, since it is the assistant's."""
    names = set(map(fold, record.names))
    for claim in notes:
        if claim.note and claim.note.definition and fold(claim.subject) in names:
            return f"“{escape(clean(claim.note.definition))}”{cite([claim.source.id])} "
    return ""


def _when(notes: Sequence[Claim]) -> str:
    chats = len({claim.source.id for claim in notes})
    months = list(dict.fromkeys(f"{claim.date:%B %Y}" for claim in notes if claim.date))
    count = "in one chat" if chats == 1 else f"in {chats} chats"
    if len(months) > 1:
        return f"{count}, from {months[0]} to {months[-1]}"
    return f"{count} in {months[0]}" if months else count


def _subjects(record: Record, notes: Sequence[Claim]) -> str:
    """What a field's page gathers."""
    names = set(map(fold, record.names))
    others = list(dict.fromkeys(c.subject for c in notes if fold(c.subject) not in names))
    if record.page_kind not in GATHERING or not others:
        return ""
    more = " and more" if len(others) > _MOST_SUBJECTS else ""
    return f", including {escape(clean(', '.join(others[:_MOST_SUBJECTS])))}{more}"
