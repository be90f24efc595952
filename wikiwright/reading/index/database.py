"""The index's SQLite file: articles, transcripts and vectors. It is a copy, and can be dropped."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from wikiwright.home import indexes_folder, private_folder
from wikiwright.names import stable_id

# An index of another version is rebuilt.
_VERSION = 12
_TABLES = Path(__file__).with_name("tables.sql")
# Another process may be indexing a large vault for the first time.
_WAIT_SECONDS = 300

Result = TypeVar("Result")


def index_path(vault: Path, view: str = "") -> Path:
    """A `view` is the articles as a scope that hides something has them."""
    return indexes_folder() / f"{stable_id(vault.resolve())}{view and f'.{view}'}.sqlite3"


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    private_folder(path.parent)
    with closing(sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)) as db:
        db.execute("PRAGMA foreign_keys = ON")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            tables = _TABLES.read_text(encoding="utf-8")
            db.executescript(f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = {_VERSION}; COMMIT")
        elif version != _VERSION:
            raise sqlite3.DatabaseError("the index has another format version")
        yield db


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """One transaction, in which other writers wait."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def rebuilding_if_unusable(vault: Path, update: Callable[[], Result]) -> Result:
    try:
        return update()
    except sqlite3.DatabaseError:
        drop_index(vault)
        return update()


def drop_index(vault: Path) -> None:
    """Removes every copy of the vault's and the transcripts' words. The next read makes them anew.

    The vectors stay, as they take long to make.
    """
    path, vectors = index_path(vault), []
    if path.exists():
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, _WAIT_SECONDS)) as db:
            vectors = db.execute("SELECT key, model, vector FROM vectors").fetchall()
    for file in path.parent.glob(f"{path.stem}.*"):
        file.unlink(missing_ok=True)
    if vectors:
        with connect(path) as db, writing(db):
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", vectors)
