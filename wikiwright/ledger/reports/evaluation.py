"""What each stage decided, for scoring. Conversations are chosen by title."""

from wikiwright.ledger.database import Connection


def boundaries(conn: Connection, titles: list[str]) -> list[tuple[str, int]]:
    return conn.execute(
        """
        SELECT title, position FROM boundaries JOIN conversations c ON c.id = conversation_id
        WHERE title = ANY(%s) AND position > 0
        """,
        (titles,),
    ).fetchall()


def mentions(conn: Connection, titles: list[str]) -> list[tuple[str, str, str | None]]:
    """Each specific name: its conversation's title, its surface form and its entity."""
    return conn.execute(
        """
        SELECT title, surface, entity_id FROM chunk_entities JOIN chunks k ON k.id = chunk_id
        JOIN conversations c ON c.id = conversation_id WHERE title = ANY(%s) AND NOT broad
        """,
        (titles,),
    ).fetchall()


def filed_claims(conn: Connection, titles: list[str]) -> list[tuple[str, str, str, str]]:
    """Each placed claim: its conversation's title, its chunk, its entity and its id."""
    return conn.execute(
        """
        SELECT title, chunk_id, entity_id, claims.id FROM claims
        JOIN conversations c ON c.id = conversation_id WHERE title = ANY(%s) AND state = 'placed'
        """,
        (titles,),
    ).fetchall()


def grounding_counts(conn: Connection) -> tuple[int, int]:
    [(passed, checked)] = conn.execute(
        "SELECT count(*) FILTER (WHERE tier = 'machine-confirmed'), count(*) FROM statements"
    )
    return passed, checked


def gate_counts(conn: Connection) -> tuple[int, int]:
    [(landed, decided)] = conn.execute(
        """
        SELECT count(*) FILTER (WHERE state = 'landed'), count(*) FROM edits
        WHERE state <> 'pending'
        """
    )
    return landed, decided
