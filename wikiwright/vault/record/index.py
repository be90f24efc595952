"""Names, links and citations of the whole vault, in memory, so that no edit scans the pages."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from wikiwright.domain.pages import GATHERING, PageKind
from wikiwright.names import fold, plural
from wikiwright.vault.markdown.file_names import stem_key
from wikiwright.vault.markdown.markup import UNSPACED
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.summary import Summary, summary_of

TOKEN = re.compile(rf"[^\W{UNSPACED}]+|\S")

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    return tuple(token.casefold() for token in TOKEN.findall(text))


@dataclass(frozen=True)
class Card:
    entity: str
    stem: str
    place: str
    # The title comes first.
    names: tuple[str, ...]
    former_stems: tuple[str, ...]
    is_domain: bool
    is_area: bool


class Index:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.cards: dict[str, Card] = {}
        self.digests: dict[str, str] = {}
        self.summaries: dict[str, Summary] = {}
        self.inbound: dict[str, set[str]] = defaultdict(set)
        self.citers: dict[str, set[str]] = defaultdict(set)
        # The conversations that each private page cites.
        self.private: dict[str, list[str]] = {}
        # Stems of deleted pages, which the owner may yet bring back.
        self.departed: dict[str, str] = {}
        # Each type's articles, and the page that lists them, even if the owner deleted that.
        self.members: dict[str, set[str]] = defaultdict(set)
        self.series_pages: dict[str, str] = {}
        # The targets of each article's dead links.
        self.wanted: dict[str, list[str]] = {}
        self._types: dict[str, str] = {}
        self.prefixes: Counter[Words] = Counter()
        self._outbound: dict[str, set[str]] = {}
        self._by_stem: dict[str, str] = {}
        self._by_former_stem: dict[str, str] = {}
        self._by_words: dict[Words, set[str]] = defaultdict(set)
        self._by_variant: dict[Words, set[str]] = defaultdict(set)
        self._by_fold: dict[str, set[str]] = defaultdict(set)
        # Only ever grows, as `citers` does: a stale entry costs one needless look.
        self._mentions: dict[str, set[str]] = defaultdict(set)
        # Likewise: the pages that list an article, as under See also.
        self._listers: dict[str, set[str]] = defaultdict(set)
        for record in records:
            self._replace_card(record.entity, _card(record))
            self._put_type(record.entity, record)
            self.put_contents(record)

    def with_stem(self, stem: str) -> Card | None:
        return self.cards.get(self._by_stem.get(stem_key(stem), ""))

    def target(self, link: str) -> Card | None:
        """The article that a link leads to, or led to before a rename or a merge."""
        folder, _, stem = link.rpartition("/")
        card = self.with_stem(stem) or self.cards.get(self._by_former_stem.get(stem_key(stem), ""))
        if card is None or not folder:
            return card
        # As in Obsidian, a link may give just the end of a path.
        own = f"/articles/{card.place}".rpartition("/")[0]
        return card if stem_key(own).endswith(stem_key(f"/{folder}")) else None

    def named(self, name: str) -> Card | None:
        key = fold(name)
        cards = [self.cards[entity] for entity in self._by_fold.get(key, ())]
        return _only(cards) or _only([card for card in cards if fold(card.names[0]) == key])

    def spelled(self, words: Words) -> Card | None:
        cards = [self.cards[entity] for entity in self._by_words.get(words, ())]
        return _only(cards) or _only([card for card in cards if words_of(card.names[0]) == words])

    def largest(self, kind: PageKind, most: int) -> list[str]:
        pages = [e for e, about in self.summaries.items() if about.kind == kind and e in self.cards]
        return heapq.nsmallest(most, pages, key=lambda e: (-self.summaries[e].sentences, e))

    def mentioning(self, name: str) -> set[str]:
        """The articles that may hold the name. They hold all of its words, or once did."""
        postings = [self._mentions.get(word, set()) for word in words_of(name)]
        return set.intersection(*sorted(postings, key=len)) if postings else set()

    def is_orphan(self, entity: str) -> bool:
        """One that links out is no orphan: its targets list it under See also."""
        return not self.inbound.get(entity) and not self._outbound.get(entity)

    def namesakes(self, title: str) -> list[Card]:
        """The articles named as this is but for a word more or less, a plural or initials."""
        words = words_of(title)
        entities = self.mentioning(title) | self._by_variant.get(words, set())
        for other in (words[1:], words[:-1], *_variants(title)):
            entities |= self._by_words.get(other, set())
        return [self.cards[entity] for entity in sorted(entities) if entity in self.cards]

    def put_names(self, entity: str, record: Record | None) -> set[str]:
        """Returns the articles whose links may now be out of date."""
        self._put_type(entity, record)
        old, new = self.cards.get(entity), _card(record) if record else None
        if old == new:
            return set()
        self._replace_card(entity, new)
        stale = self.inbound[entity] | self._outbound.get(entity, set()) | self._listers[entity]
        for card in filter(None, (old, new)):
            for name in (*card.names, card.stem):
                stale |= self.mentioning(name) | self._mentions.get(fold(name), set())
        return stale - {entity}

    def put_contents(self, record: Record) -> set[str]:
        """Returns the articles whose See also may now be out of date."""
        entity = record.entity
        self.digests[entity] = record.view.digest
        self.summaries[entity] = summary_of(record)
        if not record.has_page and not record.merged_into:
            self.departed[stem_key(record.stem)] = entity
        texts = [*(entry.claim.text for entry in record.claims.values()), *record.view.wanted]
        texts += [signal.title for signal in record.signals]
        self.wanted.pop(entity, None)
        if record.view.wanted:
            self.wanted[entity] = record.view.wanted
        values = [fold(offer.value) for offer in record.offers if isinstance(offer.value, str)]
        for word in {*words_of(" ".join(texts)), *values}:
            self._mentions[word].add(entity)
        for conversation in record.view.footnotes.values():
            self.citers[conversation].add(entity)
        for listed in record.view.see_also:
            self._listers[listed].add(entity)
        self.private.pop(entity, None)
        if record.is_private:
            self.private[entity] = sorted(set(record.view.footnotes.values()))
        return self.put_links(entity, record.view.links if record.has_page else [])

    def put_links(self, entity: str, links: Iterable[str]) -> set[str]:
        old, new = self._outbound.get(entity, set()), set(links)
        self._outbound[entity] = new
        for target in old - new:
            self.inbound[target].discard(entity)
        for target in new - old:
            self.inbound[target].add(entity)
        return old ^ new

    def reset(self, entity: str, record: Record | None) -> None:
        """Makes the index agree with a record as it is stored."""
        self.put_names(entity, record)
        if record:
            self.put_contents(record)
        else:
            self.put_links(entity, [])

    def _put_type(self, entity: str, record: Record | None) -> None:
        if old := self._types.pop(entity, None):
            self.members[old].discard(entity)
        if record and record.has_page:
            self._types[entity] = record.type
            self.members[record.type].add(entity)
        listed = record.series_of if record else None
        for type_name in [t for t, page in self.series_pages.items() if page == entity]:
            del self.series_pages[type_name]
        if listed:
            self.series_pages[listed] = entity

    def _replace_card(self, entity: str, card: Card | None) -> None:
        if old := self.cards.pop(entity, None):
            for stems, stem in self._stem_entries(old):
                if stems.get(stem) == entity:
                    del stems[stem]
            for variant in _variants(old.names[0]):
                self._by_variant[variant].discard(entity)
            for name in old.names:
                self._by_words[words_of(name)].discard(entity)
                self._by_fold[fold(name)].discard(entity)
                self.prefixes.subtract(_prefixes(name))
        if card:
            self.cards[entity] = card
            for stems, stem in self._stem_entries(card):
                stems[stem] = entity
            for variant in _variants(card.names[0]):
                self._by_variant[variant].add(entity)
            for name in card.names:
                self._by_words[words_of(name)].add(entity)
                self._by_fold[fold(name)].add(entity)
                self.prefixes.update(_prefixes(name))

    def _stem_entries(self, card: Card) -> list[tuple[dict[str, str], str]]:
        former = [(self._by_former_stem, stem_key(stem)) for stem in card.former_stems]
        return [(self._by_stem, stem_key(card.stem)), *former]


def _card(record: Record) -> Card | None:
    if not record.has_page:
        return None
    names, former = tuple(record.names), tuple(record.former_stems)
    breadth = record.kind == "domain", record.type in GATHERING
    return Card(record.entity, record.stem, record.place, names, former, *breadth)


def _variants(title: str) -> list[Words]:
    """Its plural and its initials."""
    return [words_of(plural(title)), words_of("".join(word[0] for word in title.split()))]


def _prefixes(name: str) -> list[Words]:
    words = words_of(name)
    return [words[:end] for end in range(1, len(words) + 1)]


def _only(cards: list[Card]) -> Card | None:
    return cards[0] if len(cards) == 1 else None
