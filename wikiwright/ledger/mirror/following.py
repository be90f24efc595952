"""What the ledger believes to be in the vault, for when the vault has changed under it."""

from collections.abc import Collection

from wikiwright.domain.claims import Claim
from wikiwright.ledger.database import Connection
from wikiwright.vault.record.edits import AddClaim, Edit

# The ids that an operation `op` of an edit may hold.
_CLAIMS_OF_OP = "ARRAY[op #>> '{claim,id}', op ->> 'claim', op ->> 'kept', op ->> 'by']"


def lost_claims(conn: Connection, recorded: Collection[str]) -> list[str]:
    """Those that were placed, and are neither in the vault nor on their way to it."""
    rows = conn.execute(
        """
        SELECT id FROM claims WHERE state = 'placed' AND body ->> 'is_copy' IS DISTINCT FROM 'true'
        EXCEPT SELECT unnest(%s::text[])
        EXCEPT SELECT op #>> '{claim,id}' FROM edits, jsonb_array_elements(body -> 'operations') op
        WHERE state <> 'landed'
        """,
        (list(recorded),),
    )
    return [id for (id,) in rows]


def requeue_edits(conn: Connection, in_history: Collection[str], about: Collection[str]) -> None:
    """Lands again those that the history lacks, or that are about these claims.

    A claim that the ledger has dropped was taken out by the owner, and stays out.
    """
    conn.execute(
        f"""
        UPDATE edits SET state = 'pending'
        WHERE state = 'landed' AND (
            id NOT IN (SELECT unnest(%s::text[])) OR EXISTS (
                SELECT FROM jsonb_array_elements(body -> 'operations') op
                WHERE {_CLAIMS_OF_OP} && %s::text[]
            )
        ) AND NOT EXISTS (
            SELECT FROM jsonb_array_elements(body -> 'operations') op
            WHERE op ->> 'op' = 'add'
              AND NOT EXISTS (SELECT FROM claims WHERE id = op #>> '{{claim,id}}')
        )
        """,
        (list(in_history), list(about)),
    )


def edits_to_restore(conn: Connection, claims: Collection[str]) -> list[Edit]:
    """For those of the claims that no edit brought, as when they were read from a clone."""
    rows = conn.execute(
        """
        SELECT c.body, e.id, e.name FROM claims c JOIN entities e ON e.id = c.entity_id
        WHERE c.id IN (
            SELECT unnest(%s::text[])
            EXCEPT SELECT op #>> '{claim,id}'
            FROM edits, jsonb_array_elements(body -> 'operations') op
        ) ORDER BY c.serial
        """,
        (list(claims),),
    )
    return [
        Edit(
            id=f"restore:{body['id']}",
            entity=entity,
            title=title,
            operations=(AddClaim(claim=Claim.model_validate(body)),),
        )
        for body, entity, title in rows
    ]


def forgotten_hashes(conn: Connection) -> set[str]:
    return {each for (each,) in conn.execute("SELECT hash FROM forgotten")}


def add_forgotten(conn: Connection, hashes: Collection[str]) -> None:
    query = "INSERT INTO forgotten SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING"
    conn.execute(query, (list(hashes),))


def drop_forgotten(conn: Connection, hashes: Collection[str]) -> None:
    conn.execute("DELETE FROM forgotten WHERE hash = ANY(%s)", (list(hashes),))


def conversation_ids(conn: Connection) -> list[str]:
    return [id for (id,) in conn.execute("SELECT id FROM conversations")]


def entity_names(conn: Connection) -> list[tuple[str, str]]:
    return conn.execute("SELECT entity_id, name FROM entity_names ORDER BY serial").fetchall()
