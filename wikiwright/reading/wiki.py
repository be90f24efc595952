"""A vault opened for reading, with its index brought up to date with the files."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.home import indexes_folder
from wikiwright.names import fold, inexactness, stable_id
from wikiwright.reading.article import Article, parse_article
from wikiwright.reading.index import vectors
from wikiwright.reading.index.database import drop_index, index_path, rebuilding_if_unusable
from wikiwright.reading.index.indexing import index_entry
from wikiwright.reading.index.laid_out import laid_out
from wikiwright.reading.index.page_index import Fact, PageIndex, open_index
from wikiwright.reading.index.scanning import (
    is_text,
    pages_digest,
    scan_pages,
    scan_sources,
    sources_digest,
)
from wikiwright.reading.index.word_index import Phrase
from wikiwright.reading.scope import EVERYTHING, Blinds, Scope, blinds_for
from wikiwright.reading.search_terms import is_filler, searchable
from wikiwright.text import readable
from wikiwright.vault.markdown.markup import UNSPACED
from wikiwright.vault.owner.sync_copies import original_of
from wikiwright.vault.record.privacy import is_marked_private, marked_conversations

_MOST_NAMING = 50


class NoArticleError(WikiwrightError):
    def __init__(self, name: str, near: list[str]) -> None:
        advice = f"Near matches: {'; '.join(near)}." if near else "Try a search."
        super().__init__(f"No article is called {name!r}. {advice}")
        self.near = near


@dataclass(frozen=True)
class Wiki:
    vault: Path
    index: PageIndex
    scope: Scope
    blinds: Blinds

    @cached_property
    def places(self) -> Mapping[str, str]:
        """By stem: the path inside `articles/`, without its ending."""
        return self.index.places()

    def find(self, name: str) -> str | None:
        """The stem that a title, stem or alias names. A name is looked up, never used as a path."""
        for stem in dict.fromkeys([name.strip(), name.strip().replace(" ", "_")]):
            if self.index.listings([stem]):
                return stem
        stems = self.index.all_named(fold(name))
        return min(stems, key=lambda s: inexactness(name, self.index.spellings(s)), default=None)

    def host_of(self, name: str) -> str | None:
        """The page that says most about a name which has no page of its own."""
        stems = Counter(fact.stem for fact in self.naming(name))
        return min(stems, key=lambda stem: (-stems[stem], stem), default=None)

    def naming(self, name: str) -> list[Fact]:
        """The cited sentences that hold these words, written as a name."""
        words = r"\s+".join(map(re.escape, name.split()))
        whole = re.compile(rf"(?<![^\W{UNSPACED}]){words}(?![^\W{UNSPACED}])", re.IGNORECASE)
        # A word such as "The" has its capital from opening a sentence.
        phrases = [] if is_filler(name) else [Phrase(searchable(name))]
        return [
            fact
            for fact, _ in self.index.search(phrases, _MOST_NAMING)
            if fact.sources
            and not all(found.islower() for found in whole.findall(_naming_words(fact)))
        ]

    def lodger(self, name: str) -> str:
        """The name, if it only leads to another's page."""
        return "" if self.find(name) else name

    def resolve(self, name: str) -> str:
        stem = self.find(name) or self.host_of(name)
        if stem is None:
            raise NoArticleError(name, self.near(name))
        return stem

    def near(self, name: str, limit: int = 5) -> list[str]:
        # Imported here: only a miss needs it, and `read` should start quickly.
        from rapidfuzz import fuzz, process

        names = self.index.names()
        close = process.extract(
            fold(name), list(names), scorer=fuzz.WRatio, score_cutoff=70, limit=3 * limit
        )
        stems = list(dict.fromkeys(names[key] for key, _, _ in close))[:limit]
        listings = self.index.listings(stems)
        return [listings[stem].title for stem in stems]

    def article(self, name: str) -> Article:
        stem = self.resolve(name)
        place = self.places.get(stem, stem)
        content = _read(self.vault, place)
        if content is None:
            raise WikiwrightError(f"articles/{place}.md can't be read. Check its permissions.")
        article = parse_article(stem, readable(content))
        return self.blinds.apply(article) if self.blinds else article


@contextmanager
def open_wiki(
    vault: Path, scope: Scope = EVERYTHING, scan: Callable[[Path], str] = pages_digest
) -> Iterator[Wiki]:
    """Open one for each operation: that is what makes a hand edit show at once.

    A scope that hides anything has a view of its own, in which the rest never was.
    """
    digest = scan(vault)
    try:
        view, blinds = rebuilding_if_unusable(vault, lambda: _prepare(vault, scope, digest))
        with open_index(vault, view) as index:
            yield Wiki(vault, index, scope, blinds)
    except sqlite3.DatabaseError as error:
        raise WikiwrightError(
            f"The search index can't be used ({error}). Check that the disk has room, and delete "
            f"{index_path(vault)}: it is rebuilt by itself."
        ) from error


def private_by_source_page(wiki: Wiki) -> list[str]:
    """The conversations that the owner has marked in `sources/`."""
    _refresh_sources(wiki.vault, wiki.index, wiki.index.digest())
    return wiki.index.private_conversations()


def forget_in_indexes(vaults: Collection[Path]) -> None:
    """Leaves in the home's indexes nothing of what its vaults and ledgers no longer hold.

    An index is named after a path, so any of them may be from before a vault was moved.
    """
    in_use = {index_path(each): each for each in vaults}
    for file in indexes_folder().glob("*"):
        if not file.name.startswith(tuple(path.name for path in in_use)):
            file.unlink(missing_ok=True)
    for path, each in in_use.items():
        drop_index(each)
        if path.exists():
            with open_wiki(each) as wiki:
                vectors.keep_only(path, wiki.index.passages()[1])


def _prepare(vault: Path, scope: Scope, digest: str) -> tuple[str, Blinds]:
    """Returns the view of the index that the scope reads, and what it hides."""
    with open_index(vault) as index:
        _refresh(vault, index, digest, Blinds())
        if scope.private and scope.project is None:
            return "", Blinds()
        if not scope.private:
            _refresh_sources(vault, index, digest)
        blinds = blinds_for(
            scope, index, marked_conversations(vault, index.private_conversations())
        )
    if not blinds:
        return "", blinds
    with open_index(vault, view := stable_id(scope)) as index:
        _refresh(vault, index, digest + blinds.signature, blinds)
    return view, blinds


def _refresh(vault: Path, index: PageIndex, digest: str, blinds: Blinds) -> None:
    """The file says what stands, since a deletion must hold before any committer has run."""
    if index.digest() == digest:
        return
    stamps, signature = scan_pages(vault), blinds.signature
    wanted = {stem: f"{found}{signature}" for stem, found in stamps.items() if blinds.shows(stem)}
    with index.updating(digest) as indexed:
        for stem, stamp in indexed.items():
            if wanted.get(stem) != stamp:
                index.remove(stem)
        for stem, stamp in wanted.items():
            modified, *_, place = stamps[stem]
            if indexed.get(stem) == stamp or (content := _read(vault, place)) is None:
                continue
            if original_of(stem, text := readable(content), stamps.__contains__):
                continue
            layout = laid_out(vault, article := parse_article(stem, text), content)
            shown = blinds.apply(article) if blinds else article
            # Without a stamp it is read again after the next commit.
            kept = "" if layout.is_behind else stamp
            index.add(index_entry(shown, layout, kept, modified, blinds.privacy), place)


def _refresh_sources(vault: Path, index: PageIndex, digest: str) -> None:
    """A source page may say that its conversation is private."""
    if index.sources_digest() == (now := sources_digest(vault)):
        return
    stamps = scan_sources(vault)
    with index.updating(digest):
        known, changed = index.source_stamps(), []
        for stem, stamp in stamps.items():
            if known.get(stem) != stamp and is_text(stem):
                with suppress(FileNotFoundError, IsADirectoryError):
                    text = readable((vault / "sources" / f"{stem}.md").read_bytes())
                    changed.append((stem, stamp, is_marked_private(text)))
        index.note_sources(changed, known.keys() - stamps.keys(), now)


def _read(vault: Path, place: str) -> bytes | None:
    try:
        return (vault / "articles" / f"{place}.md").read_bytes()
    except OSError:
        return None


def _naming_words(fact: Fact) -> str:
    """A note that lodges on its field's page has its subject in its heading."""
    return f"{fact.section} {fact.text}" if fact.kind == "note" else fact.text
