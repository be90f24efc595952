"""The passages' vectors in the index."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from wikiwright.reading.index.database import connect, writing


def read_vectors(path: Path, model: str, texts: Iterable[str]) -> dict[str, bytes]:
    by_key = {_key(text): text for text in texts}
    with connect(path) as db:
        rows = db.execute(
            "SELECT key, vector FROM vectors"
            " WHERE model = ? AND key IN (SELECT value FROM json_each(?))",
            [model, json.dumps(list(by_key))],
        )
        return {by_key[key]: vector for key, vector in rows}


def add_vectors(path: Path, model: str, by_text: Mapping[str, bytes]) -> None:
    rows = [(_key(text), model, vector) for text, vector in by_text.items()]
    with connect(path) as db, writing(db):
        db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def keep_only(path: Path, texts: Iterable[str]) -> None:
    """Much of a sentence can be told from its vector, so the others are overwritten."""
    with connect(path) as db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute(
            "DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))",
            [json.dumps(list(map(_key, texts)))],
        )


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()
