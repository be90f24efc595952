"""Footnote markers that show the quote behind them, and the list of references."""

from dataclasses import dataclass

from markupsafe import Markup

from wikiwright.domain.evidence import Evidence
from wikiwright.ledger.page_index import Source
from wikiwright.reading.article import Article
from wikiwright.reading.evidence import attribution
from wikiwright.vault.edits import Claim
from wikiwright.vault.markup import clean, plain
from wikiwright.vault.sources import speaker_of, spoken_order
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
            Reference(
                label, source, {p.quote: speaker_of(p) for p in spoken_order(_of(source, claims))}
            )
            for label, source in self._article.sources.items()
        ]

    def marker(self, label: str, before: str) -> Markup:
        """`before` is the Markdown up to the marker. Its last sentence is the one being cited."""
        link = Markup('<a href="#note-{}">[{}]</a>').format(anchor(label), label)
        claims = []
        if source := self._article.sources.get(label):
            shown = clean(plain(before))
            cited = [item for item in self._sentences if shown.endswith(clean(item.text))]
            claims = _of(source, [claim for item in cited for claim in item.claims])
        if source and claims:
            lines = Markup().join(_line(piece, claims[0]) for piece in spoken_order(claims))
            link += Markup('<span class="quote">{}<small>{} · {}</small></span>').format(
                lines, source.title, attribution(claims[0])
            )
        # The word joiner keeps a marker from wrapping to a line of its own.
        return Markup('<span class="cite">&NoBreak;{}</span>').format(link)


def _of(source: Source, claims: list[Claim]) -> list[Claim]:
    said = sorted(claims, key=lambda claim: (claim.position, claim.offset))
    return [claim for claim in said if claim.source.id == source.id]


def _line(piece: Evidence, claim: Claim) -> Markup:
    """The attribution below names the claim's speaker, so anyone else is named here."""
    other = f"{speaker_of(piece)}: " if speaker_of(piece) != speaker_of(claim) else ""
    return Markup("<q>{}{}</q>").format(other, piece.quote)
