"""Footnote markers that show the quote behind them, and the list of references."""

from dataclasses import dataclass

from markupsafe import Markup

from wikiwright.ledger.page_index import Source
from wikiwright.reading.article import Article
from wikiwright.reading.evidence import attribution
from wikiwright.vault.edits import Claim
from wikiwright.vault.markup import clean, plain
from wikiwright.vault.sources import speaker_of
from wikiwright.vault.why import Explanation
from wikiwright.web.markdown import anchor


@dataclass(frozen=True)
class Reference:
    label: str
    source: Source
    # Each quote with its speaker.
    quotes: dict[str, str]


class Citations:
    def __init__(self, article: Article, explanations: list[Explanation]) -> None:
        self._article = article
        self._sentences = [item for item in explanations if item.kind == "sentence"]

    def references(self) -> list[Reference]:
        claims = [claim for sentence in self._sentences for claim in sentence.claims]
        return [
            Reference(label, source, {q: speaker_of(c) for q, c in _quotes(claims, source).items()})
            for label, source in self._article.sources.items()
        ]

    def marker(self, label: str, before: str) -> Markup:
        """`before` is the Markdown up to the marker. Its last sentence is the one being cited."""
        link = Markup('<a href="#note-{}">[{}]</a>').format(anchor(label), label)
        quotes = {}
        if source := self._article.sources.get(label):
            shown = clean(plain(before))
            cited = [item for item in self._sentences if shown.endswith(clean(item.text))]
            quotes = _quotes([claim for item in cited for claim in item.claims], source)
        if source and quotes:
            lines = Markup().join(Markup("<q>{}</q>").format(quote) for quote in quotes)
            link += Markup('<span class="quote">{}<small>{} · {}</small></span>').format(
                lines, source.title, attribution(next(iter(quotes.values())))
            )
        # The word joiner keeps a marker from wrapping to a line of its own.
        return Markup('<span class="cite">&NoBreak;{}</span>').format(link)


def _quotes(claims: list[Claim], source: Source) -> dict[str, Claim]:
    said = sorted(claims, key=lambda claim: (claim.position, claim.offset))
    return {quote: c for c in said if c.source.id == source.id for quote in c.quotes}
