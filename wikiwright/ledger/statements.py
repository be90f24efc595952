"""What messages say, before it is filed under any thing. Drafts stay here."""

from dataclasses import astuple, dataclass

from wikiwright.ledger.database import Connection
from wikiwright.vault.edits import Tier

_COLUMNS = "id, chunk_id, message_id, span_start, text, quotes, reading, tier, draft_reason"


@dataclass(frozen=True)
class Statement:
    id: str
    chunk_id: str
    message_id: str
    span_start: int
    text: str
    quotes: list[str]
    reading: str
    tier: Tier = "unverified"
    draft_reason: str | None = None


def add_statement(conn: Connection, statement: Statement) -> None:
    conn.execute(
        f"""
        INSERT INTO statements ({_COLUMNS}) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
        ON CONFLICT DO NOTHING
        """,
        astuple(statement),
    )


def read_statement(conn: Connection, statement_id: str) -> Statement:
    [row] = conn.execute(f"SELECT {_COLUMNS} FROM statements WHERE id = %s", (statement_id,))
    return Statement(*row)


def chunk_statements(conn: Connection, chunk_id: str) -> list[Statement]:
    rows = conn.execute(
        f"SELECT {_COLUMNS} FROM statements WHERE chunk_id = %s ORDER BY span_start, id",
        (chunk_id,),
    )
    return [Statement(*row) for row in rows]


def set_verdict(conn: Connection, statement_id: str, tier: Tier, draft_reason: str | None) -> None:
    """The owner's review stands, whatever a later check says."""
    conn.execute(
        "UPDATE statements SET tier = %s, draft_reason = %s WHERE id = %s AND review IS NULL",
        (tier, draft_reason, statement_id),
    )
