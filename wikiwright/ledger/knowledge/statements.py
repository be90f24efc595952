"""What messages say, before it is filed under any thing. Drafts stay here."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from psycopg.types.json import Jsonb

from wikiwright.domain.claims import Statement, Tier
from wikiwright.domain.evidence import Evidence
from wikiwright.ledger.database import Connection

_COLUMNS = (
    "id, chunk_id, message_id, span_start, text, quotes, reading, tier, draft_reason, kind,"
    " wording, earlier"
)
_UNDECIDED = """draft_reason IS NOT NULL
    AND NOT EXISTS (SELECT FROM reviews WHERE statement_id = s.id AND verdict = 'rejected')"""
_WAITING = f"""{_UNDECIDED} AND s.id NOT IN (
    SELECT jsonb_object_keys(body -> 'reviews') FROM requests
    WHERE state = 'pending' AND body ->> 'command' = 'review'
)"""


@dataclass(frozen=True)
class Draft:
    id: str
    text: str
    reason: str
    quotes: list[str]
    message: str
    conversation_id: str
    conversation_title: str
    chunk_id: str
    # The message's place in its conversation, from 0.
    position: int
    # See `set_margin`. None if it failed before that check.
    margin: float | None
    # Another statement that says the same has passed.
    is_known: bool


def add_statement(conn: Connection, statement: Statement) -> None:
    earlier = Jsonb([piece.model_dump() for piece in statement.earlier])
    values = ", ".join(f"%({column})s" for column in _COLUMNS.split(", "))
    conn.execute(
        f"INSERT INTO statements ({_COLUMNS}) VALUES ({values}) ON CONFLICT DO NOTHING",
        vars(statement) | {"earlier": earlier},
    )


def read_statement(conn: Connection, statement_id: str) -> Statement:
    [row] = conn.execute(f"SELECT {_COLUMNS} FROM statements WHERE id = %s", (statement_id,))
    return _statement(row)


def set_verdict(conn: Connection, statement_id: str, tier: Tier, draft_reason: str | None) -> None:
    conn.execute(
        "UPDATE statements SET tier = %s, draft_reason = %s WHERE id = %s",
        (tier, draft_reason, statement_id),
    )


def set_margin(conn: Connection, statement_id: str, margin: float) -> None:
    """In log-odds, the support that a draft's check found."""
    conn.execute("UPDATE statements SET margin = %s WHERE id = %s", (margin, statement_id))


def other_wordings(conn: Connection, statement: Statement) -> list[str]:
    """The other statements from the same words that have passed."""
    query = """
        SELECT text FROM statements
        WHERE message_id = %(message_id)s AND id <> %(id)s AND draft_reason IS NULL
          AND span_start < %(end)s AND %(span_start)s < span_start + length(quotes[1])
        """
    end = statement.span_start + len(statement.quotes[0])
    return [text for (text,) in conn.execute(query, vars(statement) | {"end": end})]


def passed_texts(conn: Connection, conversation_id: str) -> list[str]:
    query = """
        SELECT s.text FROM statements s JOIN chunks c ON c.id = chunk_id
        WHERE conversation_id = %s AND draft_reason IS NULL
        """
    return [text for (text,) in conn.execute(query, (conversation_id,))]


def passed_from(conn: Connection, message_id: str) -> list[Statement]:
    """Those that are no drafts, from this message and its conversation's later ones."""
    query = f"""
        SELECT {_COLUMNS} FROM statements WHERE draft_reason IS NULL AND message_id IN (
            SELECT later.id FROM messages m JOIN messages later USING (conversation_id)
            WHERE m.id = %s AND later.position >= m.position
        )
        """
    return [_statement(row) for row in conn.execute(query, (message_id,))]


def owner_verdict(conn: Connection, statement_id: str) -> str | None:
    query = "SELECT verdict FROM reviews WHERE statement_id = %s"
    row = conn.execute(query, (statement_id,)).fetchone()
    return str(row[0]) if row else None


def disowned_as(conn: Connection, conversation_id: str) -> str | None:
    """Why the owner has said that a conversation is no evidence about them, if they have."""
    query = "SELECT reason FROM disowned WHERE conversation_id = %s"
    row = conn.execute(query, (conversation_id,)).fetchone()
    return str(row[0]) if row else None


def withdraw_statements(
    conn: Connection, conversations: Collection[str], reason: str, kept: Collection[str]
) -> None:
    """Makes drafts of them."""
    conn.execute(
        """
        UPDATE statements s SET tier = 'unverified', draft_reason = %s FROM chunks c
        WHERE c.id = chunk_id AND conversation_id = ANY(%s) AND draft_reason IS NULL
          AND s.id <> ALL(%s)
        """,
        (reason, list(conversations), list(kept)),
    )


def restore_statements(conn: Connection, conversations: Collection[str]) -> None:
    """Those whose claims are back are no drafts."""
    conn.execute(
        """
        UPDATE statements s SET tier = body ->> 'tier', draft_reason = NULL FROM claims
        WHERE statement_id = s.id AND conversation_id = ANY(%s) AND draft_reason IS NOT NULL
        """,
        (list(conversations),),
    )


def reopen_draft(conn: Connection, statement_id: str, reason: str) -> None:
    conn.execute("DELETE FROM reviews WHERE statement_id = %s", (statement_id,))
    set_verdict(conn, statement_id, "unverified", reason)


def undecided_drafts(conn: Connection, ids: Collection[str]) -> dict[str, str]:
    """Those of the statements that wait for a verdict, each with its chunk."""
    query = f"SELECT id, chunk_id FROM statements s WHERE id = ANY(%s) AND {_UNDECIDED}"
    return dict(conn.execute(query, (list(ids),)).fetchall())


def draft_reasons(conn: Connection, ids: Collection[str]) -> dict[str, str]:
    """Of those that wait for a verdict."""
    query = f"SELECT id, draft_reason FROM statements s WHERE id = ANY(%s) AND {_UNDECIDED}"
    return dict(conn.execute(query, (list(ids),)).fetchall())


def count_drafts(conn: Connection) -> int:
    return int(conn.execute(f"SELECT count(*) FROM statements s WHERE {_WAITING}").fetchall()[0][0])


def list_drafts(
    conn: Connection, limit: int | None = None, offset: int = 0, id: str | None = None
) -> list[Draft]:
    """The drafts that the owner has not decided on: the likeliest first, and else the oldest."""
    rows = conn.execute(
        f"""
        SELECT s.id, s.text, draft_reason, quotes, m.text, c.id, c.title, chunk_id, position,
            margin,
            s.text IN (SELECT text FROM statements WHERE tier <> 'unverified') AS is_known
        FROM statements s JOIN messages m ON m.id = message_id
        JOIN conversations c ON c.id = m.conversation_id
        WHERE {_WAITING} AND s.id = coalesce(%s, s.id)
        ORDER BY is_known, margin DESC NULLS LAST, started_at, c.id, position, span_start, s.id
        LIMIT %s OFFSET %s
        """,
        (id, limit, offset),
    )
    return [Draft(*row) for row in rows]


def _statement(row: tuple[Any, ...]) -> Statement:
    fields = dict(zip(_COLUMNS.split(", "), row, strict=True))
    fields["earlier"] = tuple(map(Evidence.model_validate, fields["earlier"]))
    return Statement(**fields)
