"""Search, infobox queries, links and recent changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from wikiwright.errors import WikiwrightError
from wikiwright.names import fold
from wikiwright.reading.index.page_index import Fact
from wikiwright.reading.ranking import BEARS_ON_IT, Meanings, rank_by_meaning
from wikiwright.reading.relevance import match_facts
from wikiwright.reading.search_terms import keywords, phrases
from wikiwright.reading.wiki import Wiki

_FACTS_PER_RESULT = 30  # how many matching facts are weighed for each result wanted


@dataclass(frozen=True)
class Hit:
    stem: str
    title: str
    section: str
    text: str


@dataclass(frozen=True)
class Row:
    stem: str
    title: str
    infobox: dict[str, list[str]]


@dataclass(frozen=True)
class Matches:
    articles: list[Row]
    total: int


@dataclass(frozen=True)
class Neighbour:
    stem: str
    title: str
    # The infobox field that holds the link, if one does.
    field: str


@dataclass(frozen=True)
class Links:
    title: str
    links: list[Neighbour]
    backlinks: list[Neighbour]


@dataclass(frozen=True)
class Change:
    stem: str
    title: str
    changed: str


def search(wiki: Wiki, text: str, limit: int = 10) -> tuple[list[Hit], str]:
    """Articles ranked by their best sentences, after the one that `text` names; and any notice."""
    scores: dict[str, float] = {}
    best: dict[str, Fact] = {}
    meanings = (
        rank_by_meaning(wiki, text, limit * _FACTS_PER_RESULT) if keywords(text) else Meanings()
    )
    related = {fact: score for fact, score in meanings.scores.items() if score >= BEARS_ON_IT}
    matched = match_facts(wiki, text, Meanings(related), limit * _FACTS_PER_RESULT)
    for fact, score in sorted(matched.items(), key=lambda item: -item[1]):
        # Further matches count for little, so that a long page doesn't win by length.
        scores[fact.stem] = scores[fact.stem] + score / 20 if fact.stem in scores else score
        if fact.stem not in best or best[fact.stem].kind == "infobox":
            best[fact.stem] = fact
    if named := wiki.find(text):
        scores[named] = float("inf")
        best.setdefault(named, wiki.index.facts_of([named])[0])
    stems = sorted(scores, key=lambda stem: -scores[stem])[:limit]
    pages = wiki.index.listings(stems)
    hits = [Hit(stem, pages[stem].title, best[stem].section, best[stem].text) for stem in stems]
    return hits, meanings.notice


def search_all(wiki: Wiki, text: str, best: int) -> tuple[list[Hit], dict[str, int], str]:
    """The best hits; every other page that has the words, with a fact's id; and any notice."""
    hits, notice = search(wiki, text, best)
    others = wiki.index.pages_matching(phrases(wiki.index, keywords(text), loosely=True))
    for hit in hits:
        others.pop(hit.stem, None)
    return hits, others, notice


def hits_of(wiki: Wiki, fact_ids: Sequence[int]) -> list[Hit]:
    facts = wiki.index.facts(fact_ids)
    pages = wiki.index.listings(fact.stem for fact in facts.values())
    in_order = (facts[id] for id in fact_ids if id in facts)
    return [Hit(f.stem, pages[f.stem].title, f.section, f.text) for f in in_order]


def query(wiki: Wiki, conditions: Sequence[str], limit: int = 50, offset: int = 0) -> Matches:
    """Articles whose infobox meets every `field=value`. `field=*` asks only that it is set."""
    tests: list[tuple[str, list[str] | None]] = []
    for condition in conditions:
        field, _, value = (part.strip() for part in condition.partition("="))
        if not field or not value:
            raise WikiwrightError(f"Write {condition!r} as field=value, for example type=person.")
        value = value.removeprefix("[[").removesuffix("]]")
        # A value that is a thing matches under any of its names.
        aliases = wiki.index.keys_of(stem) if (stem := wiki.find(value)) else []
        tests.append((fold(field), None if value == "*" else [fold(value), *aliases]))
    listings, total = wiki.index.matching(tests, limit, offset)
    return Matches([Row(page.stem, page.title, page.infobox) for page in listings], total)


def links(wiki: Wiki, name: str) -> Links:
    stem = wiki.resolve(name)
    outward = [(wiki.find(link.target), link.field) for link in wiki.index.links_from(stem)]
    inward = [(link.stem, link.field) for link in wiki.index.links_to(stem)]
    pages = wiki.index.listings([stem, *(other for other, _ in (*outward, *inward) if other)])

    def neighbours(ends: Sequence[tuple[str | None, str]]) -> list[Neighbour]:
        found: dict[str, Neighbour] = {}
        for other, field in ends:
            if other and other != stem:
                found.setdefault(other, Neighbour(other, pages[other].title, field))
        return list(found.values())

    return Links(pages[stem].title, neighbours(outward), neighbours(inward))


def recent(wiki: Wiki, limit: int = 20) -> list[Change]:
    """By the files' own times, so a hand edit shows before it is committed."""
    return [
        Change(
            page.stem,
            page.title,
            datetime.fromtimestamp(page.modified // 10**9, UTC).isoformat(),
        )
        for page in wiki.index.latest(limit)
    ]
