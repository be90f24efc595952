"""What articles and transcripts share in the index: an FTS5 table, and the terms in it."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

_MOST_TERMS = 5000


class Phrase(NamedTuple):
    text: str
    is_prefix: bool = False
    # Nothing is found without it.
    is_required: bool = False


class WordIndex:
    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self._db, self._table = db, table

    def mentions(self, phrases: Sequence[Phrase]) -> bool:
        query = f"SELECT 1 FROM {self._table}(?) LIMIT 1"
        return bool(phrases and self._db.execute(query, [any_of(phrases)]).fetchone())

    def terms_from(self, start: str, shortest: int, longest: int) -> list[str]:
        """The stems that begin so."""
        rows = self._db.execute(
            f"SELECT term FROM {self._table}_terms WHERE term >= ? AND term < ?"
            " AND length(term) BETWEEN ? AND ? LIMIT ?",
            [start, f"{start}\U0010ffff", shortest, longest, _MOST_TERMS],
        )
        return [term for (term,) in rows]


def any_of(phrases: Sequence[Phrase]) -> str:
    required = [_quoted(phrase) for phrase in phrases if phrase.is_required]
    return " AND ".join([*required, f"({' OR '.join(map(_quoted, phrases))})"])


def _quoted(phrase: Phrase) -> str:
    # Quoted, a phrase is text and never FTS5 syntax.
    return '"' + phrase.text.replace('"', '""') + '"' + "*" * phrase.is_prefix
