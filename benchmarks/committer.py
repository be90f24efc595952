"""How fast the committer lands edits, by the size of the vault. Real git and Postgres, no model.

usage: python benchmarks/committer.py [--articles 1000 10000] [--edits 2000]
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from wikiwright.domain.claims import Claim, Source
from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.vault.record.edits import AddClaim, Describe, Edit
from wikiwright.vault.writer import Writer
from wikiwright.workers.committer.loop import Committer

_SENTENCES_PER_ARTICLE = 4
_ARTICLES_PER_CONVERSATION = 5
_LINKING_SHARE = 0.25
_LONE_EDITS = 20
_HEADINGS = ("", "Use", "Upkeep")


class Author:
    """Makes up edits. A conversation touches five articles; a quarter of the sentences link."""

    def __init__(self, articles: int) -> None:
        self._articles = articles
        self._random = random.Random(1)
        self._claims = self._edits = 0

    def edit(self, article: int | None = None, sentences: int = 1) -> Edit:
        number = self._random.randrange(self._articles) if article is None else article
        chat = self._edits // _ARTICLES_PER_CONVERSATION
        self._edits += 1
        adds = [self._add(number, chat) for _ in range(sentences)]
        return Edit(
            id=f"edit{self._edits}",
            entity=f"entity{number}",
            title=f"Widget W{number}",
            operations=(*adds, Describe(type="tool")),
        )

    def _add(self, number: int, chat: int) -> AddClaim:
        self._claims += 1
        text = f"The user tried the Widget W{number} for task {self._claims}"
        if self._random.random() < _LINKING_SHARE:
            text += f" along with the Widget W{self._random.randrange(number + 1)}"
        date = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=chat)
        claim = Claim(
            id=f"claim{self._claims}",
            statement=f"statement{self._claims}",
            subject=f"Widget W{number}",
            text=f"{text}.",
            quotes=(text.replace("The user", "I"),),
            role="user",
            source=Source(id=f"{chat:012x}", origin="chatgpt", title=f"Chat {chat}", date=date),
            message=f"message{self._claims}",
            position=self._claims % 20,
            offset=0,
            date=date,
        )
        heading = self._random.choice(_HEADINGS)
        return AddClaim(claim=claim, heading=heading)


def measure(articles: int, edits: int = 2000) -> dict[str, float]:
    """Fills a new vault, then times a backlog of edits, and edits that arrive one at a time."""
    author = Author(articles)
    with tempfile.TemporaryDirectory() as folder:
        vault = Path(folder) / "vault"
        prepare_vault(vault)
        writer = Writer(vault)
        writer.catch_up()
        for start in range(0, articles, 1000):
            numbers = range(start, min(articles, start + 1000))
            writer.land([author.edit(number, _SENTENCES_PER_ARTICLE) for number in numbers])
        settings = load_settings(home=Path(folder) / "home", vault=vault)
        settings = settings.model_copy(update={"database_url": None})
        with open_ledger(settings) as pool, pool.connection() as conn:
            Committer(writer, conn).start()
            conn.execute("ANALYZE")
            started = time.perf_counter()
            committer = Committer(Writer(vault), conn)
            committer.start()
            start_seconds = time.perf_counter() - started
            backlog = _seconds_to_land(committer, conn, [author.edit() for _ in range(edits)])
            lone = [_seconds_to_land(committer, conn, [author.edit()]) for _ in range(_LONE_EDITS)]
            popular = [author.edit(0) for _ in range(edits // 4)]
            popular_seconds = _seconds_to_land(committer, conn, popular)
    return {
        "edits_per_second": round(edits / backlog, 1),
        "ms_per_edit": round(1000 * backlog / edits, 2),
        "one_article_edits_per_second": round(len(popular) / popular_seconds, 1),
        "lone_edit_ms": round(1000 * statistics.median(lone), 1),
        "start_seconds": round(start_seconds, 2),
    }


def compare(sizes: Sequence[int] = (1000, 10_000), edits: int = 2000) -> dict[str, Any]:
    """`cost_ratio` is an edit's cost in the last vault over its cost in the first."""
    results = {str(size): measure(size, edits) for size in sizes}
    first, last = results[str(sizes[0])], results[str(sizes[-1])]
    return {
        "articles": results,
        "edits_per_second": last["edits_per_second"],
        "cost_ratio": round(last["ms_per_edit"] / first["ms_per_edit"], 2),
    }


def _seconds_to_land(committer: Committer, conn: Connection, edits: Iterable[Edit]) -> float:
    with conn.transaction():
        for edit in edits:
            add_edit(conn, edit, None, None)
    started = time.perf_counter()
    while committer.step():
        pass
    seconds = time.perf_counter() - started
    if conn.execute("SELECT 1 FROM edits WHERE state <> 'landed'").fetchone():
        raise RuntimeError("An edit did not land.")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--edits", type=int, default=2000)
    options = parser.parse_args()
    print(json.dumps(compare(options.articles, options.edits)))
