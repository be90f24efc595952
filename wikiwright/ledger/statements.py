"""What messages say, before it is filed under any thing. Drafts stay here."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from psycopg.types.json import Jsonb

from wikiwright.domain.evidence import ClaimKind, Evidence
from wikiwright.ledger.database import Connection
from wikiwright.vault.edits import Tier

_COLUMNS = (
    "id, chunk_id, message_id, span_start, text, quotes, reading, tier, draft_reason, kind,"
    " wording, earlier"
)


@dataclass(frozen=True)
class Statement:
    id: str
    chunk_id: str
    message_id: str
    span_start: int
    text: str
    quotes: list[str]
    # Its passage, as the model was shown it.
    reading: str
    tier: Tier = "unverified"
    draft_reason: str | None = None
    kind: ClaimKind = "fact"
    # As the model wrote it, with markers where `text` has dates.
    wording: str | None = None
    earlier: tuple[Evidence, ...] = ()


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


def chunk_statements(conn: Connection, chunk_id: str) -> list[Statement]:
    rows = conn.execute(
        f"SELECT {_COLUMNS} FROM statements WHERE chunk_id = %s ORDER BY span_start, id",
        (chunk_id,),
    )
    return [_statement(row) for row in rows]


def set_verdict(conn: Connection, statement_id: str, tier: Tier, draft_reason: str | None) -> None:
    conn.execute(
        "UPDATE statements SET tier = %s, draft_reason = %s WHERE id = %s",
        (tier, draft_reason, statement_id),
    )


def owner_verdict(conn: Connection, statement_id: str) -> str | None:
    query = "SELECT verdict FROM reviews WHERE statement_id = %s"
    row = conn.execute(query, (statement_id,)).fetchone()
    return str(row[0]) if row else None


def disowned_as(conn: Connection, conversation_id: str) -> str | None:
    """Why the owner has said that a conversation is no evidence about them, if they have."""
    query = "SELECT reason FROM disowned WHERE conversation_id = %s"
    row = conn.execute(query, (conversation_id,)).fetchone()
    return str(row[0]) if row else None


def withdraw_statements(conn: Connection, conversations: Collection[str], reason: str) -> None:
    """Makes drafts of those that no claim is left for."""
    conn.execute(
        """
        UPDATE statements s SET tier = 'unverified', draft_reason = %s FROM chunks c
        WHERE c.id = chunk_id AND conversation_id = ANY(%s) AND draft_reason IS NULL
          AND NOT EXISTS (SELECT FROM claims WHERE statement_id = s.id)
        """,
        (reason, list(conversations)),
    )


def list_drafts(conn: Connection) -> list[Draft]:
    """The drafts that the owner has not rejected, oldest first."""
    rows = conn.execute(
        """
        SELECT s.id, s.text, draft_reason, quotes, m.text, c.id, c.title, chunk_id
        FROM statements s JOIN messages m ON m.id = message_id
        JOIN conversations c ON c.id = m.conversation_id
        WHERE draft_reason IS NOT NULL
          AND NOT EXISTS (SELECT FROM reviews WHERE statement_id = s.id AND verdict = 'rejected')
        ORDER BY started_at, c.id, position, span_start, s.id
        """
    )
    return [Draft(*row) for row in rows]


def _statement(row: tuple[Any, ...]) -> Statement:
    fields = dict(zip(_COLUMNS.split(", "), row, strict=True))
    fields["earlier"] = tuple(map(Evidence.model_validate, fields["earlier"]))
    return Statement(**fields)
