"""What the layout put on a page: each sentence's kind, and each note's reply in full."""

import re
from pathlib import Path
from typing import NamedTuple

from wikiwright.reading.article import Article
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.markdown.notes import unquoted
from wikiwright.vault.markdown.page import mask

LIST_DATE = re.compile(r"^(?:(?:Until )?\d{4}-\d\d|Formerly): ")


class Line(NamedTuple):
    claim_kind: str = ""
    # All that the vault quotes of a reply, where its note shows only a part.
    reply: str = ""


class LaidOut(NamedTuple):
    lines: dict[str, Line]
    # The page has changed, and the committer has yet to take that in.
    is_behind: bool = False

    def line(self, text: str) -> Line:
        """Empty for the owner's own words."""
        return self.lines.get(_key(text), Line())


def laid_out(vault: Path, article: Article, content: bytes) -> LaidOut:
    if not article.sources:
        return LaidOut({})
    # Imported here, because reading an index that is up to date should start quickly.
    from wikiwright.vault.markdown.quoting import block_quote
    from wikiwright.vault.record.finding import record_named
    from wikiwright.vault.record.sentences import attributed
    from wikiwright.vault.record.stored import digest

    record = record_named(vault, article.stem, [article.title, *article.aliases])
    if record is None:
        return LaidOut({})
    lines = {}
    for id, entry in record.claims.items():
        claim = entry.claim
        if claim.note and claim.note.is_abridged:
            # By its words as first written, so that what the owner cut stays out.
            reply = unquoted(plain(mask(block_quote("\n\n".join(claim.quotes)))))
            lines[_key(attributed(claim))] = Line(claim.kind, reply)
        elif written := record.view.sentences.get(id):
            lines[_key(plain(written.markdown))] = Line(claim.kind)
    return LaidOut(lines, digest(content) != record.view.digest)


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", LIST_DATE.sub("", text))
