"""Claims on their way to the vault: filed under a name, routed to a subject, and placed."""

from collections.abc import Collection

from psycopg.types.json import Jsonb

from wikiwright.domain.claims import Claim
from wikiwright.ledger.database import Connection

_RELATED_CLAIMS = 300
_LATEST_CLAIMS = 100


def add_claim(conn: Connection, claim: Claim, chunk_id: str) -> None:
    """A statement is filed once."""
    conn.execute(
        """
        INSERT INTO claims (id, conversation_id, statement_id, chunk_id, body)
        SELECT %(id)s, %(conversation)s, %(statement)s, %(chunk)s, %(body)s
        WHERE NOT EXISTS (SELECT FROM claims WHERE statement_id = %(statement)s)
        ON CONFLICT DO NOTHING
        """,
        {
            "id": claim.id,
            "conversation": claim.source.id,
            "statement": claim.statement,
            "chunk": chunk_id,
            "body": Jsonb(claim.model_dump(mode="json")),
        },
    )


def filed_claims(conn: Connection, conversation_id: str) -> list[tuple[Claim, str | None]]:
    """Those that are yet to be routed. One that an earlier release filed has its subject."""
    query = "SELECT body, entity_id FROM claims WHERE conversation_id = %s AND state = 'filed'"
    return [
        (Claim.model_validate(body), id) for body, id in conn.execute(query, (conversation_id,))
    ]


def set_routed(conn: Connection, claim: Claim, entity_id: str) -> int:
    """Returns its place in the order in which claims are compared."""
    [(serial,)] = conn.execute(
        "UPDATE claims SET entity_id = %s, body = %s, state = 'routed', serial = DEFAULT"
        " WHERE id = %s RETURNING serial",
        (entity_id, Jsonb(claim.model_dump(mode="json")), claim.id),
    )
    return int(serial)


def set_placed(conn: Connection, claim: Claim) -> bool:
    """False if it was placed before, or has gone."""
    query = "UPDATE claims SET state = 'placed', body = %s WHERE id = %s AND state = 'routed'"
    return conn.execute(query, (Jsonb(claim.model_dump(mode="json")), claim.id)).rowcount == 1


def set_ending(conn: Connection, ended: Claim) -> str | None:
    """Returns the note's subject if it has gone to the committer without this ending."""
    body = ended.model_dump(mode="json")
    row = conn.execute(
        """
        UPDATE claims SET body = body || jsonb_build_object(
            'earlier', %s, 'note', body -> 'note' || %s
        ) WHERE id = %s RETURNING CASE WHEN state = 'placed' THEN entity_id END
        """,
        (
            Jsonb(body["earlier"]),
            Jsonb({name: body["note"][name] for name in ("ending", "last_word")}),
            ended.id,
        ),
    ).fetchone()
    return row[0] if row else None


def read_claim(conn: Connection, claim_id: str) -> Claim | None:
    """None if it has been forgotten."""
    row = conn.execute("SELECT body FROM claims WHERE id = %s", (claim_id,)).fetchone()
    return Claim.model_validate(row[0]) if row else None


def has_claims(conn: Connection, entity_id: str) -> bool:
    query = "SELECT FROM claims WHERE entity_id = %s AND state IN ('routed', 'placed') LIMIT 1"
    return conn.execute(query, (entity_id,)).fetchone() is not None


def restored_claims(conn: Connection, conversation_id: str) -> list[Claim]:
    """Those that were rebuilt from the vault, and not read from a transcript by this ledger."""
    query = "SELECT body FROM claims WHERE conversation_id = %s AND chunk_id IS NULL"
    return [Claim.model_validate(body) for (body,) in conn.execute(query, (conversation_id,))]


def possible_rivals(conn: Connection, claim: Claim, home: str) -> list[tuple[Claim, bool]]:
    """Claims that were routed before it, and whether each shares a subject or a chat with it.

    Another subject of the same name is a namesake, unless it is an area. A claim counts as current
    if it was so when this import began, since what has landed since then is a matter of timing.
    """
    rows = conn.execute(
        """
        WITH own AS (
            SELECT serial, i.created_at FROM claims JOIN conversations c ON c.id = conversation_id
            JOIN imports i ON i.id = import_id WHERE claims.id = %(id)s
        ), subjects AS (
            SELECT entity_id FROM chunk_entities WHERE statement_id = %(statement)s
            UNION SELECT %(home)s
        ), facts AS NOT MATERIALIZED (
            SELECT * FROM claims WHERE serial < (SELECT serial FROM own)
              AND state IN ('routed', 'placed') AND body ->> 'kind' IS DISTINCT FROM 'note'
        ), related AS (
            SELECT serial FROM subjects s, LATERAL (
                (SELECT serial FROM facts WHERE entity_id = s.entity_id
                 ORDER BY serial DESC LIMIT %(related)s)
                UNION SELECT serial FROM chunk_entities m JOIN facts USING (statement_id)
                WHERE m.entity_id = s.entity_id AND NOT m.home
            ) found
            UNION SELECT serial FROM facts WHERE conversation_id = %(conversation)s
            ORDER BY serial DESC LIMIT %(related)s
        ), offered AS (
            SELECT serial, true AS is_related FROM related
            UNION ALL (SELECT serial, false FROM facts ORDER BY serial DESC LIMIT %(latest)s)
        )
        SELECT DISTINCT ON (statement_id) body, is_related FROM offered JOIN claims c USING (serial)
        WHERE statement_id <> %(statement)s
          AND (c.ended_at IS NULL OR c.ended_at > (SELECT created_at FROM own))
          AND (c.entity_id = %(home)s OR c.body ->> 'subject' <> %(subject)s
               OR (SELECT type FROM entities WHERE id = c.entity_id) IN ('area', 'about me'))
        ORDER BY statement_id, is_related DESC, c.entity_id = %(home)s DESC, serial
        """,
        {
            "id": claim.id,
            "statement": claim.statement,
            "conversation": claim.source.id,
            "home": home,
            "subject": claim.subject,
            "related": _RELATED_CLAIMS,
            "latest": _LATEST_CLAIMS,
        },
    )
    return [(Claim.model_validate(body), is_related) for body, is_related in rows]


def drop_claims(conn: Connection, claim_ids: Collection[str]) -> None:
    conn.execute("DELETE FROM claims WHERE id = ANY(%s)", (list(claim_ids),))


def statement_claims(conn: Connection, statement_id: str) -> list[str]:
    """The first release filed a statement under each thing that it named."""
    query = "SELECT id FROM claims WHERE statement_id = %s ORDER BY id"
    return [id for (id,) in conn.execute(query, (statement_id,))]
