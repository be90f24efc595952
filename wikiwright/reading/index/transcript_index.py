"""The ledger's messages in the index."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wikiwright.reading.index.database import connect, index_path, writing
from wikiwright.reading.index.word_index import Phrase, WordIndex, any_of

_USERS_WEIGHT = 2


@contextmanager
def open_transcript_index(vault: Path) -> Iterator["TranscriptIndex"]:
    with connect(index_path(vault)) as db:
        yield TranscriptIndex(db)


class TranscriptIndex(WordIndex):
    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db, "message_words")

    def digest(self) -> str:
        return str(self._db.execute("SELECT transcripts FROM state").fetchone()[0])

    @contextmanager
    def updating(self, digest: str) -> Iterator[dict[str, tuple[str, int]]]:
        """Yields each conversation's digest, and where its indexed part ends."""
        # Written only at the commit, so that articles can be read meanwhile.
        self._db.execute("PRAGMA cache_spill = OFF")
        with writing(self._db):
            rows = self._db.execute("SELECT id, digest, indexed_end FROM conversations")
            yield {id: (known, end) for id, known, end in rows}
            self._db.execute("UPDATE state SET transcripts = ?", [digest])

    def add(self, message: str, conversation: str, role: str, words: str) -> None:
        row = message, conversation, _USERS_WEIGHT if role == "user" else 1
        added = self._db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", row)
        self._db.execute(
            "INSERT INTO message_words (rowid, text) VALUES (?, ?)", (added.lastrowid, words)
        )

    def note_ends(self, conversations: Iterable[tuple[str, str, int]]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?)", conversations)

    def search(
        self, phrases: Sequence[Phrase], limit: int, among: Sequence[str] | None = None
    ) -> list[str]:
        """The ids of the best messages, perhaps only `among` some conversations."""
        if not phrases:
            return []
        within = "" if among is None else (
            "AND +rowid IN (SELECT id FROM messages"
            " WHERE conversation IN (SELECT value FROM json_each(:among)))"
        )  # fmt: skip
        rows = self._db.execute(
            f"""
            SELECT message FROM messages JOIN (
                SELECT rowid AS id, bm25(message_words) AS score FROM message_words
                WHERE message_words MATCH :query {within}
                ORDER BY score, rowid LIMIT {_USERS_WEIGHT * 5} * :limit
            ) USING (id) ORDER BY score * weight, id LIMIT :limit
            """,
            {"query": any_of(phrases), "limit": limit, "among": json.dumps(among)},
        )
        return [message for (message,) in rows]

    def count(self, phrases: Sequence[Phrase]) -> int:
        query = "SELECT count(*) FROM message_words(?)"
        return int(self._db.execute(query, [any_of(phrases)]).fetchone()[0]) if phrases else 0

    def others(
        self, phrases: Sequence[Phrase], shown: Sequence[str], limit: int, offset: int
    ) -> list[str]:
        """The matching messages that are not `shown`, latest import first."""
        rows = self._db.execute(
            "SELECT message FROM message_words(?) w JOIN messages ON id = w.rowid"
            " WHERE message NOT IN (SELECT value FROM json_each(?))"
            " ORDER BY w.rowid DESC LIMIT ? OFFSET ?",
            [any_of(phrases), json.dumps(shown), limit, offset],
        )
        return [message for (message,) in rows]
