"""What the wiki has kept from one chat, and the words that it rests on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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


def findings_of(wiki: Wiki, chat: str) -> tuple[list[tuple[Listing, list[Finding]]], list[Claim]]:
    """Each page that cites the chat, with its findings; and the claims behind those."""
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
    return pages, claims


def as_shown(claim: Claim) -> Claim:
    """A note rests on more of its reply than its page shows."""
    return claim.model_copy(update={"quotes": claim.note.passages}) if claim.note else claim


def quotes_by_message(claims: Iterable[Claim]) -> dict[int, list[str]]:
    quotes: dict[int, list[str]] = defaultdict(list)
    for piece in spoken_order(claims):
        quotes[piece.position].append(piece.quote)
    return quotes


def _findings(sentence: Explanation, own: list[Claim]) -> Iterator[Finding]:
    """A sentence may have been joined from several chats' facts."""
    for claim in own:
        text = sentence.text if len(own) == len(sentence.claims) else attributed(claim)
        label = claim.note.heading if claim.note else text
        yield Finding(label, sentence.place, bool(claim.note), sentence.state == "history")
