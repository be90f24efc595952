"""Moves a section to an article of its own, and leaves a summary and a Main-article link."""

import re

from wikiwright.domain.pages import AREA, GATHERING
from wikiwright.names import fold, stable_id
from wikiwright.vault.curate.merging import copy_claims
from wikiwright.vault.curate.removal import drop_claims, set_aside
from wikiwright.vault.errors import RefusedError
from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.markup import DEFINITION, MARKER
from wikiwright.vault.markdown.page import CLOSING_KEYS, REFERENCES, Page, Section
from wikiwright.vault.record.edits import LEAD, Split
from wikiwright.vault.record.sentences import Sentence, sentences_of
from wikiwright.vault.record.stored import Child, Entry, Record
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.footnotes import CITATION
from wikiwright.vault.write.operations import new_record
from wikiwright.vault.write.reading_back import Frame, section_for

_LEAD_SENTENCES = 3
_REST = "Details"
_CITED = rf"(?:{MARKER.pattern}|{CITATION.pattern})+[.!?]?"
# Up to the first citation, or an uncited paragraph's first full stop.
_OPENING = re.compile(
    rf"(?:[^\W_]|\*\*|\[\[)(?:[^\n\x02]*?{_CITED}|[^\n\x02]*?[.!?](?= [A-Z]|$))", re.MULTILINE
)


def split(change: Change, parent: str, operation: Split) -> str | None:
    """Returns the child. Splitting a section a second time does nothing."""
    stored, existing = change.record(parent), change.index.named(operation.title)
    if stored is None or not stored.has_page:
        return None
    key = operation.heading.casefold()
    if any(stored.sections[c.section].casefold() == key for c in stored.children):
        return None
    child = existing.entity if existing else stable_id("entity", fold(operation.title))
    while not existing and change.record(child):
        child = stable_id(child)
    if child == stored.split_from:
        return None
    if child == parent:
        raise RefusedError("the new article would have its parent's name")
    with change.together(), change.revising(parent) as draft:
        record, frame = draft.record, draft.frame
        section = frame.page.section(operation.heading)
        if section is None or section.key in (LEAD, *CLOSING_KEYS):
            raise RefusedError("the article has no such section")
        sentences = [s for s in sentences_of(record) if _is_in(record, s, key)]
        has_owners_text = bool(slots.SLOT.sub("", section.body).strip())
        if has_owners_text and not operation.by_owner:
            raise RefusedError("the section holds text of the owner's")
        ids = {claim.id for sentence in sentences for claim in sentence.claims}
        moving = record.duplicate()
        drop_claims(moving, moving.claims.keys() - ids)
        moving.superseded = {id: by for id, by in record.superseded.items() if id in ids}
        start = None if existing else new_record(child, operation.title, change.index)
        with change.revising(child, start) as new:
            _arrange(moving, sentences, section.heading, operation, is_new=not existing)
            copy_claims(moving, new.record, ids)
            new.record.split_from = parent
            if not existing:
                new.record.owner.chose_title = True
            if not existing and not operation.is_specific:
                new.record.type = AREA if record.type in GATHERING else "topic"
                new.record.kind = "domain"
            if has_owners_text:
                _move_text(section, frame, new.frame, LEAD if not existing else section.heading)
                _renumber(new.frame.page)
                new.record.owner.made_page = True
        # What they superseded elsewhere on this page stays superseded.
        set_aside(record, ids)
        record.sent |= dict.fromkeys(sorted(ids), child)
        section_id = section_for(record, section.heading)
        moved_labels = MARKER.findall(section.body)
        _leave_summary(record, section, section_id, sentences, has_owners_text)
        if moved_labels:
            _drop_unused_definitions(frame.page, moved_labels)
            _renumber(frame.page)
        takes_section = not operation.is_specific or fold(operation.title) == fold(section.heading)
        record.children.append(Child(entity=child, section=section_id, takes_section=takes_section))
    return child


def _is_in(record: Record, sentence: Sentence, key: str) -> bool:
    return record.sections[sentence.section].casefold() == key


def _arrange(
    moving: Record, sentences: list[Sentence], heading: str, operation: Split, is_new: bool
) -> None:
    """A new page opens with the section's first sentences."""
    names_child = fold(heading) in fold(operation.title)
    lead = section_for(moving, LEAD)
    rest = section_for(moving, _REST if names_child else heading)
    opening = [s for s in sentences if s.state == "current"][: _LEAD_SENTENCES if is_new else 0]
    for sentence in sentences:
        for claim in sentence.claims:
            moving.claims[claim.id].section = lead if sentence in opening else rest


def _move_text(section: Section, origin: Frame, frame: Frame, heading: str) -> None:
    """The owner's words go as they are, with the footnotes that they use."""
    labels = set(MARKER.findall(section.body))
    if labels & set(MARKER.findall(frame.owners_text)):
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


def _leave_summary(
    record: Record, section: Section, id: str, sentences: list[Sentence], has_owners_text: bool
) -> None:
    """The opening sentence stays too. As one statement in two homes, it is corrected in both."""
    opening = _OPENING.match(section.body)
    definitions = "".join(definition[0] for definition in DEFINITION.finditer(section.body))
    summary = opening[0] if has_owners_text and opening else ""
    section.body = f"{summary}\n\n{definitions}".strip("\n")
    first = next((s for s in sentences if s.state == "current" and s.wording is None), None)
    if first and not summary:
        claim = next(claim for claim in first.claims if claim.id == first.id)
        copy = claim.model_copy(update={"id": stable_id("summary", claim.id), "is_copy": True})
        record.claims[copy.id] = Entry(claim=copy, section=id)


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
