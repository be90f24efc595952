"""Claims on their way into an article: held, then queued, then placed."""

from collections.abc import Collection
from typing import Literal

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.vault.edits import Claim

State = Literal["held", "queued", "placed"]


def add_claim(conn: Connection, claim: Claim, entity_id: str, chunk_id: str) -> None:
    """A statement that names one thing twice is still filed under it once."""
    conn.execute(
        """
        INSERT INTO claims (id, entity_id, conversation_id, statement_id, chunk_id, body)
        SELECT %(id)s, %(entity)s, %(conversation)s, %(statement)s, %(chunk)s, %(body)s
        WHERE NOT EXISTS (
            SELECT FROM claims WHERE statement_id = %(statement)s AND entity_id = %(entity)s
        )
        ON CONFLICT DO NOTHING
        """,
        {
            "id": claim.id,
            "entity": entity_id,
            "conversation": claim.source.id,
            "statement": claim.statement,
            "chunk": chunk_id,
            "body": Jsonb(claim.model_dump(mode="json")),
        },
    )


def read_claim(conn: Connection, claim_id: str) -> tuple[Claim, str] | None:
    """The claim and its entity's id, or nothing if it has been forgotten."""
    row = conn.execute("SELECT body, entity_id FROM claims WHERE id = %s", (claim_id,)).fetchone()
    return (Claim.model_validate(row[0]), row[1]) if row else None


def entity_claims(conn: Connection, entity_id: str, *states: State) -> list[Claim]:
    rows = conn.execute(
        "SELECT body FROM claims WHERE entity_id = %s AND state = ANY(%s)",
        (entity_id, list(states)),
    )
    return [Claim.model_validate(body) for (body,) in rows]


def set_state(conn: Connection, claim_ids: Collection[str], state: State) -> None:
    conn.execute("UPDATE claims SET state = %s WHERE id = ANY(%s)", (state, list(claim_ids)))


def statement_homes(conn: Connection, statement_id: str) -> list[tuple[str, str, State]]:
    """Every claim that files the statement: its id, its entity's id and its state."""
    rows = conn.execute(
        "SELECT id, entity_id, state FROM claims WHERE statement_id = %s ORDER BY id",
        (statement_id,),
    )
    return [(claim_id, entity_id, state) for claim_id, entity_id, state in rows]


def is_main_subject(conn: Connection, claim: Claim, entity_id: str) -> bool:
    """Whether the statement names no other thing before this one."""
    row = conn.execute(
        """
        SELECT entity_id FROM chunk_entities WHERE message_id = %s AND statement_id = %s
        ORDER BY start LIMIT 1
        """,
        (claim.message, claim.statement),
    ).fetchone()
    return row is None or row[0] == entity_id
