"""The articles in the index."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from wikiwright.domain.pages import BY_AN_ASSISTANT, PageKind
from wikiwright.names import fold, natural_key
from wikiwright.reading.index.database import connect, index_path, writing
from wikiwright.reading.index.reply_parts import ReplyParts
from wikiwright.reading.index.shelves import Shelves
from wikiwright.reading.index.word_index import Phrase, WordIndex, any_of
from wikiwright.reading.search_terms import searchable
from wikiwright.vault.markdown.source_links import conversation_of

_AMONG = "IN (SELECT value FROM json_each(?))"
_FACT = "stem, section, text, kind, sources, position, is_pinned, claim_kind"
# Each index's edition when its passages were last read, with their ids and texts.
_passages: dict[Path, tuple[str, list[int], list[str]]] = {}


class Source(NamedTuple):
    id: str
    date: str
    title: str

    @property
    def is_assistants(self) -> bool:
        return self.title.startswith(BY_AN_ASSISTANT)


class Fact(NamedTuple):
    """A sentence, note or infobox, as plain text. `kind` is current, history, note or infobox."""

    stem: str
    section: str
    text: str
    kind: str
    sources: tuple[Source, ...]
    # Its place on its page.
    position: int = 0
    is_pinned: bool = False
    # Such as rule or plan. It is empty for the owner's own words.
    claim_kind: str = ""

    @property
    def is_unverified(self) -> bool:
        """An assistant entered it, and nothing else bears it out."""
        return bool(self.sources) and all(source.is_assistants for source in self.sources)

    @property
    def is_statement(self) -> bool:
        """A note that went to History still has its answer below it."""
        return self.kind in ("current", "history") and "\n" not in self.text


class Link(NamedTuple):
    """`field` is the infobox field that holds the link, or empty for one in the text."""

    stem: str
    target: str
    field: str


class Listing(NamedTuple):
    stem: str
    title: str
    modified: int  # nanoseconds since the epoch
    infobox: dict[str, list[str]]


class Entry(NamedTuple):
    """What the index holds of one article."""

    listing: Listing
    stamp: str
    names: dict[str, bool]  # key -> whether it is only an alias
    fields: set[tuple[str, str]]
    links: set[Link]
    # Each fact as a ranker reads it, a note's reply in full, and its words: its own, its page's
    # and its setting's.
    facts: list[tuple[Fact, str, str, str, str, str]]
    aliases: list[str]
    is_private: bool
    kind: PageKind
    # Its names, as a list's filter compares them.
    filter_key: str
    type: str
    tags: set[str]


@contextmanager
def open_index(vault: Path, view: str = "") -> Iterator["PageIndex"]:
    with connect(path := index_path(vault, view)) as db:
        yield PageIndex(db, path)


class PageIndex(WordIndex):
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        super().__init__(db, "words")
        self._path = path
        self.shelves, self.parts = Shelves(db), ReplyParts(db)

    def digest(self) -> str:
        """A summary of the files that were indexed."""
        return str(self._db.execute("SELECT pages FROM state").fetchone()[0])

    @contextmanager
    def updating(self, digest: str) -> Iterator[dict[str, str]]:
        """Yields each indexed page's stamp."""
        with writing(self._db):
            yield dict(self._db.execute("SELECT stem, stamp FROM pages"))
            self._db.execute("UPDATE state SET pages = ?, edition = hex(randomblob(8))", [digest])

    def remove(self, stem: str) -> None:
        self._db.execute("DELETE FROM pages WHERE stem = ?", [stem])

    def add(self, entry: Entry, place: str) -> None:
        db, (stem, title, modified, infobox) = self._db, entry.listing
        row = (stem, entry.stamp, title, modified, json.dumps(infobox), json.dumps(entry.aliases))
        shelving = entry.kind, natural_key(title), entry.filter_key, entry.type, len(entry.facts)
        db.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, entry.is_private, *shelving, place),
        )
        db.executemany("INSERT INTO tags VALUES (?, ?)", [(stem, tag) for tag in entry.tags])
        db.executemany(
            "INSERT INTO names VALUES (?, ?, ?)", [(stem, *name) for name in entry.names.items()]
        )
        db.executemany("INSERT INTO fields VALUES (?, ?, ?)", [(stem, *f) for f in entry.fields])
        db.executemany(
            "INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)",
            [(*link, fold(link.target)) for link in entry.links],
        )
        for fact, passage, reply, *words in entry.facts:
            added = db.execute(
                "INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*fact[:4], json.dumps(fact.sources), *fact[5:], passage),
            )
            db.execute(
                "INSERT INTO words (rowid, text, page, setting) VALUES (?, ?, ?, ?)",
                (added.lastrowid, *words),
            )
            if fact.kind == "note" and added.lastrowid:
                asked = searchable(fact.text.partition("\n")[0])
                self.parts.add(added.lastrowid, reply, " ".join([asked, *words[1:]]))
        cited = {(stem, source.id) for fact, *_ in entry.facts for source in fact.sources}
        db.executemany("INSERT INTO citations VALUES (?, ?)", cited)

    def sources_digest(self) -> str:
        return str(self._db.execute("SELECT sources FROM state").fetchone()[0])

    def source_stamps(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT id, stamp FROM sources"))

    def note_sources(
        self, changed: Iterable[tuple[str, int, bool]], gone: Iterable[str], digest: str
    ) -> None:
        self._db.execute("UPDATE state SET sources = ?", [digest])
        self._db.executemany("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", changed)
        self._db.execute(f"DELETE FROM sources WHERE id {_AMONG}", [_array(gone)])

    def private_conversations(self) -> list[str]:
        rows = self._db.execute("SELECT id FROM sources WHERE is_private")
        return [conversation_of(stem) for (stem,) in rows]

    def private_pages(self, conversations: Iterable[str]) -> list[str]:
        """Those that are marked, and those that cite these conversations and no other."""
        rows = self._db.execute(
            f"""
            SELECT stem FROM pages WHERE is_private
            UNION SELECT stem FROM citations c WHERE source {_AMONG} AND NOT EXISTS (
                SELECT 1 FROM citations WHERE stem = c.stem AND source NOT {_AMONG}
            )
            """,
            [_array(conversations)] * 2,
        )
        return [stem for (stem,) in rows]

    def cited_by(self, stems: Iterable[str]) -> set[str]:
        rows = self._db.execute(
            f"SELECT source FROM citations WHERE stem {_AMONG}", [_array(stems)]
        )
        return {source for (source,) in rows}

    def spellings(self, stem: str) -> list[str]:
        """A page's title, then its other names."""
        query = "SELECT title, aliases FROM pages WHERE stem = ?"
        title, aliases = self._db.execute(query, [stem]).fetchone()
        return [title, stem, *json.loads(aliases)]

    def titled_from(self, start: str) -> list[str]:
        query = "SELECT stem FROM pages WHERE title >= ? AND title < ?"
        return [stem for (stem,) in self._db.execute(query, [start, f"{start}\U0010ffff"])]

    def places(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT stem, place FROM pages"))

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM pages").fetchone()[0])

    def named(self, keys: Iterable[str]) -> dict[str, str]:
        """The stem that each key names. A title beats another page's alias."""
        query = f"SELECT key, stem FROM names WHERE key {_AMONG} ORDER BY is_alias DESC, stem DESC"
        return dict(self._db.execute(query, [_array(keys)]))

    def all_named(self, key: str) -> list[str]:
        query = "SELECT stem FROM names WHERE key = ? ORDER BY is_alias, stem"
        return [stem for (stem,) in self._db.execute(query, [key])]

    def names(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, stem FROM names ORDER BY is_alias DESC"))

    def keys_of(self, stem: str) -> list[str]:
        return [key for (key,) in self._db.execute("SELECT key FROM names WHERE stem = ?", [stem])]

    def listings(self, stems: Iterable[str]) -> dict[str, Listing]:
        found = self._listings(f"WHERE stem {_AMONG}", [_array(stems)])
        return {listing.stem: listing for listing in found}

    def latest(self, limit: int) -> list[Listing]:
        return self._listings("ORDER BY modified DESC, stem LIMIT ?", [limit])

    def matching(
        self, conditions: Sequence[tuple[str, list[str] | None]], limit: int, offset: int
    ) -> tuple[list[Listing], int]:
        """Pages on which each field has one of its keys (any, for None), and how many there are."""
        tests, values = ["true"], []
        for field, keys in conditions:
            among = "" if keys is None else f" AND key {_AMONG}"
            tests.append(f"stem IN (SELECT stem FROM fields WHERE field = ?{among})")
            values += [field] if keys is None else [field, _array(keys)]
        where = "WHERE " + " AND ".join(tests)
        total = self._db.execute(f"SELECT count(*) FROM pages {where}", values).fetchone()[0]
        tail = f"{where} ORDER BY stem LIMIT ? OFFSET ?"
        return self._listings(tail, [*values, limit, offset]), total

    def links_from(self, stem: str) -> list[Link]:
        rows = self._db.execute(
            "SELECT stem, target, field FROM links WHERE stem = ? ORDER BY field = '', target",
            [stem],
        )
        return [Link(*row) for row in rows]

    def links_to(self, stem: str, limit: int = -1) -> list[Link]:
        """By any of its names, unless that name leads to another page first."""
        rows = self._db.execute(
            """
            SELECT stem, target, field FROM links l
            WHERE key IN (SELECT key FROM names WHERE stem = :stem) AND :stem = coalesce(
                (SELECT stem FROM pages WHERE stem = l.target COLLATE BINARY),
                (SELECT stem FROM names WHERE key = l.key ORDER BY is_alias, stem LIMIT 1)
            )
            ORDER BY field = '', stem LIMIT :limit
            """,
            {"stem": stem, "limit": limit},
        )
        return [Link(*row) for row in rows]

    def pages_matching(self, phrases: Sequence[Phrase]) -> dict[str, int]:
        """Every page with any of them, and its last such fact. Those with the most come first."""
        query = (
            "SELECT stem, max(id) FROM facts JOIN (SELECT rowid AS id FROM words(?)) USING (id)"
            " GROUP BY stem ORDER BY count(*) DESC, stem"
        )
        return dict(self._db.execute(query, [any_of(phrases)])) if phrases else {}

    def citing(self, source: str, limit: int) -> list[str]:
        rows = self._db.execute(
            "SELECT stem FROM citations WHERE source = ? LIMIT ?", [source, limit]
        )
        return [stem for (stem,) in rows]

    def facts_of(self, stems: Iterable[str]) -> list[Fact]:
        """In the order of their pages' text."""
        rows = self._db.execute(
            f"SELECT {_FACT} FROM facts WHERE stem {_AMONG} ORDER BY id",
            [_array(stems)],
        )
        return [_fact(*row) for row in rows]

    def search(self, phrases: Sequence[Phrase], limit: int) -> list[tuple[Fact, float]]:
        """The facts that best match any of the phrases, with their BM25 scores."""
        if not phrases:
            return []
        rows = self._db.execute(
            f"SELECT {_FACT}, score FROM facts JOIN ("
            "  SELECT rowid AS id, -bm25(words, 1.0, 0.8, 0.4) AS score FROM words"
            "  WHERE words MATCH ? ORDER BY score DESC, rowid LIMIT ?"
            ") USING (id) ORDER BY score DESC, id",
            [any_of(phrases), limit],
        )
        return [(_fact(*row[:-1]), row[-1]) for row in rows]

    def passages(self) -> tuple[list[int], list[str]]:
        """Ids, and texts for a ranker: each fact's, and each part's, whose id is negated.

        The same lists until the index changes.
        """
        [edition] = self._db.execute("SELECT edition FROM state").fetchone()
        if self._path not in _passages or _passages[self._path][0] != edition:
            rows = self._db.execute(
                "SELECT id, passage FROM facts WHERE passage > '' UNION ALL"
                " SELECT -p.id, title || ': ' || p.text FROM parts p"
                " JOIN facts f ON f.id = note JOIN pages USING (stem) WHERE p.text > ''"
            ).fetchall()
            _passages[self._path] = edition, [row[0] for row in rows], [row[1] for row in rows]
        return _passages[self._path][1:]

    def facts(self, ids: Iterable[int]) -> dict[int, Fact]:
        query = f"SELECT id, {_FACT} FROM facts WHERE id {_AMONG}"
        return {id: _fact(*row) for id, *row in self._db.execute(query, [json.dumps(list(ids))])}

    def _listings(self, tail: str, values: Sequence[object]) -> list[Listing]:
        rows = self._db.execute(f"SELECT stem, title, modified, infobox FROM pages {tail}", values)
        return [Listing(stem, title, time, json.loads(box)) for stem, title, time, box in rows]


def _fact(
    stem: str, section: str, text: str, kind: str, sources: str, at: int, pinned: int, claim: str
) -> Fact:
    cited = tuple(Source(*row) for row in json.loads(sources))
    return Fact(stem, section, text, kind, cited, at, bool(pinned), claim)


def _array(values: Iterable[str]) -> str:
    return json.dumps(list(values))
