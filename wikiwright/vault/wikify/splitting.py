"""Moves a section to an article of its own, and leaves a summary and a Main-article link."""

import re

from wikiwright.domain.pages import AREA, GATHERING
from wikiwright.names import fold
from wikiwright.vault.curate.folding import page_titled
from wikiwright.vault.curate.merging import make_private
from wikiwright.vault.errors import RefusedError
from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.markup import DEFINITION, MARKER
from wikiwright.vault.markdown.page import CLOSING_KEYS, REFERENCES, Page, Section
from wikiwright.vault.record.edits import LEAD, Split
from wikiwright.vault.record.sentences import Sentence, sentences_of
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Child
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.footnotes import CITATION
from wikiwright.vault.write.reading_back import Frame

_LEAD_SENTENCES = 3
_REST = "Details"
_CITED = rf"(?:{MARKER.pattern}|{CITATION.pattern})+[.!?]?"
# Up to the first citation, or an uncited paragraph's first full stop.
_OPENING = re.compile(
    rf"(?:[^\W_]|\*\*|\[\[)(?:[^\n\x02]*?{_CITED}|[^\n\x02]*?[.!?](?= [A-Z]|$))", re.MULTILINE
)


def split(change: Change, parent: str, operation: Split) -> str | None:
    """Returns the child. Splitting a section a second time does nothing."""
    frame, key = change.read(parent), operation.heading.casefold()
    record, existing = change.record(parent), change.index.named(operation.title)
    if not (record and record.has_page):
        return None
    done = record.laid.main_articles.values() if operation.by_owner else record.split_headings
    named = change.store.sheets.get(change.flow.names.subject(operation.title))
    is_unwanted = named and named.owner.unwanted and not operation.by_owner
    if key in map(str.casefold, done) or is_unwanted:
        return None
    if existing and existing.entity == record.laid.split_from:
        return None
    if existing and existing.entity == parent:
        raise RefusedError("the new article would have its parent's name")
    section = frame.page.section(operation.heading)
    if section is None or section.key in (LEAD, *CLOSING_KEYS):
        raise RefusedError("the article has no such section")
    sentences = [s for s in sentences_of(record) if record.sections[s.section].casefold() == key]
    ids = [claim.id for sentence in sentences for claim in sentence.claims if not claim.is_copy]
    markers = "".join(frame.found[id].markers for id in ids if id in frame.found)
    has_owners_text = bool(slots.SLOT.sub("", section.body).strip() or markers)
    if (has_owners_text or record.is_private) and not operation.by_owner:
        raise RefusedError("the section holds text of the owner's")

    child, labels = page_titled(change, operation.title), MARKER.findall(section.body + markers)
    _arrange(change.store, child, sentences, section.heading, operation, is_new=not existing)
    with change.revising(child) as new:
        if not existing and not operation.is_specific:
            new.sheet.type = AREA if record.type in GATHERING else "topic"
            new.sheet.kind = "domain"
        if record.is_private and not existing:
            make_private(new)
        if has_owners_text:
            _move_text(section, labels, frame, new.frame, section.heading if existing else LEAD)
            _renumber(new.frame.page)
            new.sheet.owner.made_page = True
    with change.revising(parent) as draft:
        summary = _leave_owners_summary(section, has_owners_text)
        if labels:
            _drop_unused_definitions(frame.page, labels)
            _renumber(frame.page)
        takes_section = not operation.is_specific or fold(operation.title) == fold(section.heading)
        draft.sheet.children.append(
            Child(
                entity=child,
                heading=record.laid.placed[ids[0]].heading if ids else section.heading,
                claims=ids,
                takes_section=takes_section,
                has_summary=not summary,
            )
        )
    return child


def _arrange(
    store: Store, child: str, sentences: list[Sentence], heading: str, split: Split, is_new: bool
) -> None:
    """A new page opens with the section's first sentences. A note keeps its own heading."""
    rest = _REST if fold(heading) in fold(split.title) else heading
    facts = [sentence for sentence in sentences if not sentence.is_note]
    opening = [s for s in facts if s.state == "current"][: _LEAD_SENTENCES if is_new else 0]
    for sentence in facts:
        for claim in sentence.claims:
            with store.deciding(claim.id) as decided:
                decided.headings[child] = LEAD if sentence in opening else rest


def _move_text(
    section: Section, labels: list[str], origin: Frame, frame: Frame, heading: str
) -> None:
    """The owner's words go as they are, with the footnotes that they use."""
    if {*labels} & {*MARKER.findall(frame.owners_text)}:
        raise RefusedError("both pages have a footnote of the owner's with the same label")
    definitions = [
        definition[0].strip("\n")
        for other in origin.page.sections
        for definition in DEFINITION.finditer(other.body)
        if definition[1] in labels
    ]
    frame.found |= origin.found
    frame.remarks = origin.remarks | frame.remarks
    _append(frame.page, heading, DEFINITION.sub("", section.body))
    _append(frame.page, REFERENCES, "\n".join(definitions))


def _append(page: Page, heading: str, text: str) -> None:
    section = page.section(heading)
    if section is None:
        section = Section.new(heading)
        page.sections.append(section)
    section.body = f"{section.body}\n\n{text}".strip("\n")


def _leave_owners_summary(section: Section, has_owners_text: bool) -> str:
    """The section's opening sentence stays too, if it is theirs."""
    opening = _OPENING.match(section.body)
    definitions = "".join(definition[0] for definition in DEFINITION.finditer(section.body))
    summary = opening[0] if has_owners_text and opening else ""
    section.body = f"{summary}\n\n{definitions}".strip("\n")
    return summary


def _drop_unused_definitions(page: Page, moved: list[str]) -> None:
    bodies = [page.preamble, *(section.line + section.body for section in page.sections)]
    unused = set(moved) - set(MARKER.findall(DEFINITION.sub(r"\2\n", "\n".join(bodies))))
    for section in page.sections:
        section.body = DEFINITION.sub(lambda d: "" if d[1] in unused else d[0], section.body)
        section.body = section.body.strip("\n")


def _renumber(page: Page) -> None:
    """Closes the gaps that the move left in the owner's numbered footnotes."""
    text = DEFINITION.sub("", "\n".join([page.preamble, *(s.body for s in page.sections)]))
    used = list(dict.fromkeys(MARKER.findall(text)))
    defined = {label for section in page.sections for label, _ in DEFINITION.findall(section.body)}
    if not all(map(str.isdigit, used)) or defined != set(used):
        return
    labels = {label: f"[^{number}]" for number, label in enumerate(used, 1)}
    page.preamble = MARKER.sub(lambda marker: labels[marker[1]], page.preamble)
    for section in page.sections:
        section.body = MARKER.sub(lambda marker: labels.get(marker[1], marker[0]), section.body)
