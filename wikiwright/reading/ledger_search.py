"""Search results from the ledger: what was said, or held back, and is in no article."""

from dataclasses import dataclass, field
from pathlib import Path

import psycopg

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.search import HeldTopic, Passage, search_held, search_transcripts
from wikiwright.reading.lookup import Hit
from wikiwright.reading.replies import hits_text, one_line
from wikiwright.reading.words import keywords
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings


@dataclass(frozen=True)
class LedgerHits:
    held: list[HeldTopic] = field(default_factory=list)
    transcripts: list[Passage] = field(default_factory=list)
    # Why the ledger could not be searched, if so.
    problem: str | None = None


def search_ledger(conn: Connection, text: str, limit: int) -> LedgerHits:
    words = keywords(text)
    return LedgerHits(search_held(conn, words, limit), search_transcripts(conn, words, limit))


def search_text(articles: list[Hit], hits: LedgerHits) -> str:
    lines = [hits_text(articles)]
    if hits.problem:
        lines.append(f"(The transcripts were not searched. {hits.problem})")
    if hits.held:
        lines += ["Held, with no article yet:", *(f"- {one_line(t.name)}" for t in hits.held)]
    if hits.transcripts:
        lines.append("In the transcripts:")
    for passage in hits.transcripts:
        place = " ".join(filter(None, (passage.date, f"conv:{passage.conversation}")))
        lines.append(f"- {place} {one_line(passage.title)}")
        lines.append(f"  {passage.role}: {one_line(passage.text)}")
    return "\n".join(lines)


def search_if_available(vault: Path, text: str, limit: int) -> LedgerHits:
    """Searches the ledger that this home has for the vault. It never makes one."""
    settings = load_settings(vault=vault)
    was_run_here = (vault / ".git" / "wikiwright-ledger").exists() and any(
        settings.home.glob("servers/postgres-*")
    )
    if not (settings.database_url or was_run_here):
        return LedgerHits()
    try:
        with open_ledger(settings) as pool, pool.connection() as conn:
            return search_ledger(conn, text, limit)
    except (WikiwrightError, psycopg.OperationalError) as error:
        return LedgerHits(problem=one_line(str(error)))
