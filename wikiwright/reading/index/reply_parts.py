"""The parts of the notes' replies. Each is searched by itself, and is a whole list item, table,
command or paragraph."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wikiwright.reading.index.word_index import Phrase, any_of
from wikiwright.reading.search_terms import searchable

# Before a paragraph, or an item of an outermost list.
_BREAK = re.compile(r"(\n\n(?=\S)|\n(?=\d+\. |- ))")
# In characters. Neighbours that fit in this make one part.
_SHORT = 300


class Part(NamedTuple):
    # In the order of their reply.
    id: int
    # Its note's id among the facts.
    note: int
    text: str


def split_reply(text: str) -> list[str]:
    """A heading or a lead-in stays with what follows it."""
    first, *rest = _BREAK.split(text)
    parts = [first]
    for gap, piece in zip(rest[::2], rest[1::2], strict=True):
        last_line = parts[-1].rpartition("\n")[2]
        is_heading = last_line[-1:].isalnum() and not _BREAK.match(f"\n{last_line.lstrip()}")
        is_open = parts[-1].count("```") % 2 or last_line.endswith(":") or is_heading
        if is_open or len(parts[-1] + piece) < _SHORT:
            parts[-1] += gap + piece
        else:
            parts.append(piece)
    return parts


class ReplyParts:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, note: int, reply: str, setting: str) -> None:
        """`setting` has the words of its question, heading and page."""
        for text in split_reply(reply):
            added = self._db.execute("INSERT INTO parts VALUES (NULL, ?, ?)", [note, text])
            self._db.execute(
                "INSERT INTO part_words (rowid, text, setting) VALUES (?, ?, ?)",
                [added.lastrowid, searchable(text), setting],
            )

    def search(self, phrases: Sequence[Phrase], limit: int) -> dict[int, float]:
        """By id, the BM25 scores of those that best match any of the phrases."""
        query = (
            "SELECT rowid, -bm25(part_words, 1.0, 0.5) AS score FROM part_words(?)"
            " ORDER BY score DESC, rowid LIMIT ?"
        )
        return dict(self._db.execute(query, [any_of(phrases), limit])) if phrases else {}

    def around(self, ids: Iterable[int]) -> list[Part]:
        """These, and the others of their replies."""
        query = (
            "SELECT * FROM parts WHERE note IN ("
            "  SELECT note FROM parts WHERE id IN (SELECT value FROM json_each(?))"
            ") ORDER BY id"
        )
        return [Part(*row) for row in self._db.execute(query, [json.dumps(list(ids))])]

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM parts").fetchone()[0])

    def holding(self, phrases: Sequence[Phrase]) -> set[int]:
        """The ids of the parts that have any of them."""
        rows = self._db.execute("SELECT rowid FROM part_words(?)", [any_of(phrases)])
        return {id for (id,) in rows}
