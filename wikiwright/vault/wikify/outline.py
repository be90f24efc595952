"""An article as wikify's jobs read it, on machines that can't see the vault."""

import re

from pydantic import BaseModel

from wikiwright.vault.markdown.markup import DEFINITION, clean, plain
from wikiwright.vault.markdown.page import unmask
from wikiwright.vault.markdown.slots import SLOT
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence, sentences_of
from wikiwright.vault.write.footnotes import CITATION
from wikiwright.vault.write.reading_back import frame_of

_NOT_PROSE = re.compile(
    r"\x00[0-9a-f]{200,}\x01|^(?:#+ |\*Main article|\*Part of a series).*", re.M
)
_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n\s*(?:\n|[-*+] )")


class Outline(BaseModel):
    record: Record
    # By heading, the sentences that the owner wrote.
    owners: dict[str, list[str]] = {}
    # The names of the articles that it links to.
    linked: list[tuple[str, ...]] = []
    # Entity -> title, for articles whose names are much like its own.
    namesakes: dict[str, str] = {}
    # By claim, the entity, title and kind of a project or person that it may belong with.
    named: dict[str, tuple[str, str, str]] = {}

    def current(self) -> list[Sentence]:
        return [s for s in _statements(self.record) if s.state == "current"]

    def outdated(self) -> list[Sentence]:
        """The sentences in History, less the owner's wordings."""
        return [s for s in _statements(self.record) if s.state == "history" and s.wording is None]

    def plain(self) -> list[Sentence]:
        """The current sentences as they were before the librarian, less the owner's wordings."""
        record, owner = self.record, self.record.owner
        theirs = {
            id
            for rewording in record.rewordings
            if any(id in owner.wording or id in owner.deleted for id in rewording.claims)
            for id in rewording.claims
        }
        return [
            sentence
            for sentence in _statements(record.model_copy(update={"rewordings": []}))
            if sentence.state == "current"
            and sentence.wording is None
            and sentence.id not in theirs
        ]

    def under(self, heading: str) -> list[Sentence]:
        return [s for s in self.current() if self.record.sections[s.section] == heading]

    def texts_under(self, heading: str) -> list[str]:
        return [*self.owners.get(heading, ()), *(s.text for s in self.under(heading))]


def _statements(record: Record) -> list[Sentence]:
    """Notes are copies, which the librarian leaves as they are."""
    return [sentence for sentence in sentences_of(record) if not sentence.is_note]


def outline_of(record: Record, text: str, index: Index) -> Outline:
    page = frame_of(record, text, index).page
    owners = {}
    for section in page.content:
        body = _NOT_PROSE.sub("", DEFINITION.sub("", CITATION.sub("", SLOT.sub("", section.body))))
        sentences = (clean(piece) for piece in _BREAK.split(plain(unmask(body))))
        if written := [sentence for sentence in sentences if re.search(r"\w", sentence)]:
            owners[section.heading] = written
    links = (entity for entity in record.view.links if entity not in record.view.members)
    linked = [index.cards[entity].names for entity in links if entity in index.cards]
    return Outline(record=record, owners=owners, linked=linked)
