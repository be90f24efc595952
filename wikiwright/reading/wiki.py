"""A vault opened for reading, with its index brought up to date with the files."""

import hashlib
import marshal
import re
import sqlite3
import stat
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.page_index import Fact, PageIndex, drop_index, index_path, open_index
from wikiwright.names import fold
from wikiwright.reading.article import Article, parse_article
from wikiwright.reading.indexing import index_entry
from wikiwright.reading.words import is_filler, searchable
from wikiwright.vault.folders import page_files
from wikiwright.vault.markup import UNSPACED

_MOST_NAMING = 50

# What changes when a page is edited, and its place.
_Stamp = tuple[int, int, int, str]


class NoArticleError(WikiwrightError):
    def __init__(self, name: str, near: list[str]) -> None:
        advice = f"Near matches: {'; '.join(near)}." if near else "Try a search."
        super().__init__(f"No article is called {name!r}. {advice}")
        self.near = near


@dataclass(frozen=True)
class Wiki:
    vault: Path
    index: PageIndex
    # By stem: the path inside `articles/`, without its ending.
    places: Mapping[str, str]

    def find(self, name: str) -> str | None:
        """The stem that a title, stem or alias names. A name is looked up, never used as a path."""
        stem = name.strip().replace(" ", "_")
        exact = self.index.listings([stem])
        return stem if exact else self.index.named([fold(name)]).get(fold(name))

    def host_of(self, name: str) -> str | None:
        """The page that says most about a name which has no page of its own."""
        stems = Counter(fact.stem for fact in self.naming(name))
        return min(stems, key=lambda stem: (-stems[stem], stem), default=None)

    def naming(self, name: str) -> list[Fact]:
        """The cited sentences that hold these words, written as a name."""
        words = r"\s+".join(map(re.escape, name.split()))
        whole = re.compile(rf"(?<![^\W{UNSPACED}]){words}(?![^\W{UNSPACED}])", re.IGNORECASE)
        # A word such as "The" has its capital from opening a sentence.
        phrases = [] if is_filler(name) else [searchable(name)]
        return [
            fact
            for fact, _ in self.index.search(phrases, _MOST_NAMING)
            if fact.sources and not all(found.islower() for found in whole.findall(fact.text))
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
        article = _load(self.vault, place)
        if article is None:
            raise WikiwrightError(f"articles/{place}.md can't be read. Check its permissions.")
        return article


@contextmanager
def open_wiki(vault: Path) -> Iterator[Wiki]:
    """Open one for each operation: that is what makes a hand edit show at once."""
    files = _scan(vault)
    try:
        try:
            _refresh(vault, files)
        except sqlite3.DatabaseError:
            # The index is only a copy, so a damaged or outdated one is simply rebuilt.
            drop_index(vault)
            _refresh(vault, files)
        with open_index(vault) as index:
            yield Wiki(vault, index, {stem: stamp[-1] for stem, stamp in files.items()})
    except sqlite3.DatabaseError as error:
        raise WikiwrightError(
            f"The search index can't be used ({error}). Check that the disk has room, and delete "
            f"{index_path(vault)}: it is rebuilt by itself."
        ) from error


def _scan(vault: Path) -> dict[str, _Stamp]:
    if not (vault / "articles").is_dir():
        if (vault / ".wikiwright").is_dir():
            return {}
        raise WikiwrightError(
            f"{vault} isn't a vault. Name one with --vault, or make one with `wikiwright run`."
        )
    files: dict[str, _Stamp] = {}
    for place, entry in page_files(vault, _is_text):
        try:
            # Links are not followed: one could point outside the vault.
            found = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            continue
        if stat.S_ISREG(found.st_mode):
            stamp = found.st_mtime_ns, found.st_ctime_ns, found.st_size, place
            files.setdefault(entry.name[:-3], stamp)
    return files


def _refresh(vault: Path, stamps: dict[str, _Stamp]) -> None:
    # Format 2 writes equal values as equal bytes, and is several times faster than repr.
    digest = hashlib.sha256(marshal.dumps(stamps, 2)).hexdigest()
    with open_index(vault) as index:
        if index.digest() == digest:
            return
        with index.updating(digest) as indexed:
            for stem, stamp in indexed.items():
                if str(stamps.get(stem)) != stamp:
                    index.remove(stem)
            for stem, found in stamps.items():
                if indexed.get(stem) != str(found) and (article := _load(vault, found[-1])):
                    index.add(index_entry(article, str(found), modified=found[0]))


def _is_text(file_name: str) -> bool:
    return file_name == file_name.encode("utf-8", "replace").decode()


def _load(vault: Path, place: str) -> Article | None:
    try:
        text = (vault / "articles" / f"{place}.md").read_text("utf-8-sig", errors="replace")
    except OSError:
        return None
    return parse_article(place.rpartition("/")[2], text)
