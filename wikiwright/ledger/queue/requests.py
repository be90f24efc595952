"""The owner's commands, on their way to the committer and back."""

from collections.abc import Mapping
from typing import Any, Literal

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection


def add_request(conn: Connection, body: Mapping[str, Any]) -> int:
    [(id,)] = conn.execute("INSERT INTO requests (body) VALUES (%s) RETURNING id", (Jsonb(body),))
    return int(id)


def next_request(conn: Connection) -> tuple[int, Any] | None:
    """Its id and body."""
    query = "SELECT id, body FROM requests WHERE state = 'pending' ORDER BY id LIMIT 1"
    row = conn.execute(query).fetchone()
    return (row[0], row[1]) if row else None


def finish_request(
    conn: Connection, id: int, state: Literal["done", "refused"], outcome: Mapping[str, Any]
) -> None:
    conn.execute(
        "UPDATE requests SET state = %s, outcome = %s, body = NULL WHERE id = %s",
        (state, Jsonb(outcome), id),
    )


def collect_outcome(conn: Connection, id: int) -> tuple[bool, dict[str, Any]] | None:
    """Whether it was done, and what came of it. None while it is pending."""
    row = conn.execute(
        "DELETE FROM requests WHERE id = %s AND state <> 'pending'"
        " RETURNING state = 'done', outcome",
        (id,),
    ).fetchone()
    return (row[0], row[1]) if row else None
