"""Searching what the vault doesn't hold: held topics and the transcripts."""

from collections.abc import Sequence
from dataclasses import dataclass

from wikiwright.ledger.database import Connection

# Matches any of the words. plainto_tsquery keeps each one text, never query syntax.
_QUERY = """
    SELECT string_agg('(' || q::text || ')', ' | ')::tsquery AS query
    FROM unnest(%(words)s::text[]) AS word, plainto_tsquery('english', word) AS q
    WHERE numnode(q) > 0
"""


@dataclass(frozen=True)
class HeldTopic:
    name: str
    conversations: int


@dataclass(frozen=True)
class Passage:
    conversation: str
    title: str
    date: str
    role: str
    text: str


def search_held(conn: Connection, words: Sequence[str], limit: int) -> list[HeldTopic]:
    rows = conn.execute(
        f"""
        WITH asked AS ({_QUERY})
        SELECT e.name, (
            SELECT count(DISTINCT c.conversation_id)
            FROM chunk_entities ce JOIN chunks c ON c.id = ce.chunk_id WHERE ce.entity_id = e.id
        )
        FROM entities e, asked
        WHERE e.stem IS NULL AND NOT e.notable AND to_tsvector('english', e.name) @@ query
        ORDER BY ts_rank(to_tsvector('english', e.name), query) DESC, e.name LIMIT %(limit)s
        """,
        {"words": list(words), "limit": limit},
    )
    return [HeldTopic(*row) for row in rows]


def search_transcripts(conn: Connection, words: Sequence[str], limit: int) -> list[Passage]:
    """The best messages, each cut to the part that matches. The user's own words rank higher."""
    rows = conn.execute(
        f"""
        WITH asked AS ({_QUERY}), best AS (
            SELECT m.*, query, ts_rank(to_tsvector('english', left(m.text, 100000)), query, 1)
                * CASE m.role WHEN 'user' THEN 2 ELSE 1 END AS score
            FROM messages m, asked
            WHERE to_tsvector('english', left(m.text, 100000)) @@ query
            ORDER BY score DESC, m.id LIMIT %(limit)s
        )
        SELECT c.id, c.title,
            coalesce(to_char(coalesce(sent_at, started_at) AT TIME ZONE 'UTC', 'YYYY-MM-DD'), ''),
            role, ts_headline('english', left(text, 100000), query,
                'StartSel="", StopSel="", MinWords=25, MaxWords=45')
        FROM best JOIN conversations c ON c.id = best.conversation_id ORDER BY score DESC, best.id
        """,
        {"words": list(words), "limit": limit},
    )
    return [Passage(*row) for row in rows]
