"""Footnotes. While a page is worked on, a citation names its conversation and has no number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count

from wikiwright.domain.claims import Source
from wikiwright.vault.markdown.markup import CONVERSATION, DEFINITION, MARKER, inert
from wikiwright.vault.markdown.page import REFERENCES, Page, Section, mask, unmask
from wikiwright.vault.record.records import Record

CITATION = re.compile(r"\x04([^\x05]*)\x05")


def cite(conversations: Iterable[str]) -> str:
    return "".join(f"\x04{conversation}\x05" for conversation in conversations)


def source_label(source: Source) -> str:
    return re.sub(r"[|\\]", "-", inert(source.title)) or "Untitled"


def definition(source: Source) -> str:
    date = source.date.date().isoformat() if source.date else "undated"
    origin = re.sub(r"[^\w -]", "", source.origin)
    link = f"[[sources/{source.id}|{source_label(source)}]]"
    return f"`conv:{source.id}` ({date}, {origin}) — {link}"


def sources_of(record: Record) -> dict[str, Source]:
    """The conversations that a record cites, each as its latest message knew it."""
    claims = sorted((e.claim for e in record.claims.values()), key=lambda c: (c.position, c.id))
    return {claim.source.id: claim.source for claim in claims}


def lift_footnotes(page: Page, record: Record) -> dict[str, str]:
    """Takes out the committer's definitions and turns their markers into citations.

    Returns what the owner wrote after a definition, by conversation.
    """
    known = {entry.claim.source.id for entry in record.claims.values()}
    known |= {placed.conversation for placed in record.view.laid.placed.values()}
    labels = dict(record.view.footnotes)
    remarks: dict[str, str] = {}
    defined = {label for s in page.sections for label, _ in DEFINITION.findall(s.body)}

    written: dict[str, set[str]] = defaultdict(set)
    for label, conversation in record.view.footnotes.items():
        written[conversation].add(label)

    def came_with_the_page(label: str, conversation: str) -> bool:
        """An adopted page may already cite a conversation that is now read again."""
        ours = written[conversation]
        was_relabelled = ours and ours.isdisjoint(defined)
        return record.owner.made_page and label not in ours and not was_relabelled

    def lift(match: re.Match[str]) -> str:
        cited = CONVERSATION.match(unmask(match[2]))
        if not cited or cited[1] not in known or came_with_the_page(match[1], cited[1]):
            labels.pop(match[1], None)
            return match[0]
        labels[match[1]] = cited[1]
        remarks[cited[1]] = cited[2]
        return ""

    def unnumber(marker: re.Match[str]) -> str:
        return cite([labels[marker[1]]]) if marker[1] in labels else marker[0]

    for section in page.sections:
        section.body = DEFINITION.sub(lift, section.body).strip("\n")
    page.preamble = MARKER.sub(unnumber, page.preamble)
    for section in page.sections:
        section.body = MARKER.sub(unnumber, section.body)
    return remarks


def number_footnotes(
    page: Page, sources: Mapping[str, Source], remarks: Mapping[str, str]
) -> dict[str, str]:
    """Numbers citations by first use, around the owner's labels. Returns label -> conversation."""
    texts = [page.preamble, *(section.line + section.body for section in page.sections)]
    taken = {label for text in texts for label in MARKER.findall(text)}
    free = (label for label in map(str, count(1)) if label not in taken)
    labels: dict[str, str] = {}

    def number(citation: re.Match[str]) -> str:
        if citation[1] not in sources:
            return ""
        if citation[1] not in labels:
            labels[citation[1]] = next(free)
        return f"[^{labels[citation[1]]}]"

    page.preamble = CITATION.sub(number, page.preamble)
    for section in page.sections:
        section.body = CITATION.sub(number, section.body)
    definitions = "\n".join(
        mask(f"[^{label}]: {definition(sources[id])}{remarks.get(id, '')}")
        for id, label in labels.items()
    )
    references = page.section(REFERENCES)
    if definitions:
        if references is None:
            references = Section.new(REFERENCES)
            page.sections.append(references)
        # The owner's prose goes above, where it can't be read as part of the last footnote.
        if DEFINITION.match(references.body):
            references.body = f"{definitions}\n{references.body}"
        else:
            references.body = f"{references.body}\n\n{definitions}".strip("\n")
    elif references and not references.body:
        page.sections.remove(references)
    return {label: id for id, label in labels.items()}
