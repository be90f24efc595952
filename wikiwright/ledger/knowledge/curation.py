"""The ledger's side of merging, unmerging and redoing."""

from collections.abc import Collection
from dataclasses import dataclass

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import fold


@dataclass(frozen=True)
class StoredConversation:
    id: str
    title: str
    messages: int
    source: str


def find_conversations(conn: Connection, named: Collection[str] | None) -> list[StoredConversation]:
    """By id or by title. None means all."""
    rows = conn.execute(
        """
        SELECT id, title, (SELECT count(*) FROM messages WHERE conversation_id = c.id), source
        FROM conversations c
        WHERE %(all)s OR id = ANY(%(named)s)
           OR lower(title) IN (SELECT lower(name) FROM unnest(%(named)s::text[]) AS name)
        ORDER BY started_at, id
        """,
        {"all": named is None, "named": list(named or ())},
    )
    return [StoredConversation(*row) for row in rows]


def holders_of_openings(
    conn: Connection, conversations: Collection[str] | None
) -> dict[str, list[str]]:
    """By branch, the conversations with which its opening messages are stored. None means all."""
    which = "c.inherited <> '{}'" if conversations is None else "c.id = ANY(%(ids)s)"
    query = f"""
        SELECT c.id, array_agg(DISTINCT m.conversation_id) FROM conversations c
        JOIN messages m ON m.origin = ANY(c.inherited) AND m.conversation_id <> c.id
        WHERE {which} GROUP BY c.id
    """
    return dict(conn.execute(query, {"ids": list(conversations or ())}).fetchall())


def move_entity(conn: Connection, source: str, target: str) -> None:
    """The emptied row stays, for the jobs that still name it."""
    for table in ("entity_names", "chunk_entities", "claims"):
        conn.execute(f"UPDATE {table} SET entity_id = %s WHERE entity_id = %s", (target, source))


def move_mentions(conn: Connection, source: str, target: str, names: Collection[str]) -> None:
    """Moves the mentions under these names, and the claims under them that are not placed yet."""
    keys = set(map(fold, names))
    for table, name in (("chunk_entities", "surface"), ("claims", "body ->> 'subject'")):
        rows = conn.execute(f"SELECT id, {name} FROM {table} WHERE entity_id = %s", (source,))
        ids = [id for id, surface in rows if fold(surface or "") in keys]
        conn.execute(f"UPDATE {table} SET entity_id = %s WHERE id = ANY(%s)", (target, ids))


def release_names(conn: Connection, entity: str, names: Collection[str]) -> None:
    query = "DELETE FROM entity_names WHERE entity_id = %s AND key = ANY(%s)"
    conn.execute(query, (entity, list(map(fold, names))))


def unfile_statement(conn: Connection, statement: str) -> None:
    """Drops its claims and all work on them, done or under way."""
    conn.execute(
        "DELETE FROM jobs WHERE stage IN ('subjects', 'file') AND payload ->> 'statement' = %s",
        (statement,),
    )
    rows = conn.execute("DELETE FROM claims WHERE statement_id = %s RETURNING id", (statement,))
    ids = [id for (id,) in rows]
    # A job that finishes meanwhile adds successors.
    while conn.execute(
        "DELETE FROM jobs WHERE string_to_array(key, ':') && %s::text[]", (ids,)
    ).rowcount:
        continue
    conn.execute(
        "DELETE FROM edits WHERE body -> 'operations' @> %s",
        (Jsonb([{"claim": {"statement": statement}}]),),
    )
    drop_work_on(conn, [], ids)


def drop_work_on(conn: Connection, conversations: Collection[str], claims: Collection[str]) -> None:
    """Drops the jobs and edits that handled these, whichever conversation they ran under.

    Their keys would otherwise keep the same work from being done again.
    """
    given = {"conversations": list(conversations), "claims": list(claims)}
    conn.execute(
        """
        DELETE FROM jobs WHERE conversation_id = ANY(%(conversations)s)
           OR (state = 'done' AND claim_ids && %(claims)s::text[])
        """,
        given,
    )
    conn.execute(
        """
        DELETE FROM edits WHERE conversation_id = ANY(%(conversations)s) OR (
            state <> 'pending' AND EXISTS (
                SELECT FROM jsonb_array_elements(body -> 'operations') AS op
                WHERE ARRAY[op #>> '{claim,id}', op ->> 'claim', op ->> 'kept', op ->> 'by']
                      && %(claims)s::text[]
                   OR op -> 'claims' ?| %(claims)s::text[]
            )
        )
        """,
        given,
    )


def drop_entries(conn: Connection, ids: Collection[str]) -> None:
    """An entry's id is that of its claim, and of the conversation that stands for it."""
    drop_work_on(conn, ids, ids)
    conn.execute("DELETE FROM claims WHERE conversation_id = ANY(%s)", (list(ids),))
    conn.execute("DELETE FROM conversations WHERE id = ANY(%s)", (list(ids),))


def read_again(conn: Connection, conversations: Collection[str]) -> None:
    """Drops all that was derived from these conversations, and queues them from the start."""
    ids = list(conversations)
    claims = conn.execute(
        "DELETE FROM claims WHERE conversation_id = ANY(%s) RETURNING id, entity_id", (ids,)
    ).fetchall()
    drop_work_on(conn, ids, [id for id, _ in claims])
    # A thing with nothing left is typed anew.
    conn.execute(
        """
        WITH emptied AS (
            UPDATE entities e SET guess = NULL, type = CASE WHEN kind = 'domain' THEN type END
            WHERE id = ANY(%s) AND stem IS NULL
              AND NOT EXISTS (SELECT FROM claims WHERE entity_id = e.id)
            RETURNING id
        )
        DELETE FROM jobs WHERE state = 'done' AND entity_id IN (SELECT id FROM emptied)
        """,
        ([entity for _, entity in claims if entity],),
    )
    for table in ("chunks", "boundaries"):
        conn.execute(f"DELETE FROM {table} WHERE conversation_id = ANY(%s)", (ids,))
    rows = conn.execute(
        "SELECT id, queued_end FROM conversations WHERE id = ANY(%s) AND queued_end > 0", (ids,)
    )
    add_jobs(
        conn, [NewJob("read", f"{id}:0:{end}", id, {"first": 0, "end": end}) for id, end in rows]
    )
