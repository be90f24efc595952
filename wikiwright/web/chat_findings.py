"""What the wiki has kept from one chat, and the words that it rests on."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wikiwright.domain.claims import Claim
from wikiwright.reading.index.page_index import Listing
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.record.finding import record_named
from wikiwright.vault.record.sentences import attributed
from wikiwright.vault.why import Explanation, explanations
from wikiwright.vault.write.source_pages import spoken_order


class Finding(NamedTuple):
    """A fact's sentence, or a note's label."""

    text: str
    heading: str
    is_note: bool
    is_history: bool


def findings_of(
    wiki: Wiki, chat: str
) -> tuple[list[tuple[Listing, list[Finding]]], dict[int, list[str]]]:
    """Each page that cites the chat, with its findings; and the quotes, by their message."""
    pages, claims = [], []
    for stem, listing in sorted(wiki.index.listings(wiki.index.citing(chat, -1)).items()):
        record = record_named(wiki.vault, stem, [listing.title])
        found: list[Finding] = []
        for sentence in explanations(record) if record else ():
            own = [claim for claim in sentence.claims if claim.source.id == chat]
            if own and sentence.kind == "sentence":
                found += _findings(sentence, own)
                claims += own
        pages.append((listing, list(dict.fromkeys(found))))
    quotes: dict[int, list[str]] = defaultdict(list)
    for piece in spoken_order(claims):
        quotes[piece.position].append(piece.quote)
    return pages, quotes


def _findings(sentence: Explanation, own: list[Claim]) -> Iterator[Finding]:
    """A sentence may have been joined from several chats' facts."""
    for claim in own:
        text = sentence.text if len(own) == len(sentence.claims) else attributed(claim)
        label = claim.note.heading if claim.note else text
        yield Finding(label, sentence.place, bool(claim.note), sentence.state == "history")
