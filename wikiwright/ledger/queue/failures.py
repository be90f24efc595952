"""Work that failed or that the gate refused, and running it again."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobs import wake_dispatcher
from wikiwright.names import fold

_PASSAGE_CHARACTERS = 300


@dataclass(frozen=True)
class Failure:
    # The job's id. A refused edit that no job made has its own place in the queue, negated.
    id: int
    # "failed" or "refused".
    outcome: str
    stage: str
    article: str | None
    section: str | None
    conversation: str | None
    conversation_title: str | None
    reason: str
    model: str | None
    worker: str | None


_FAILURES = """
    SELECT id, 'failed' AS outcome, stage, entity_id, NULL AS heading,
           conversation_id, error AS reason, model, worker
    FROM jobs WHERE state = 'failed'
    UNION ALL
    SELECT coalesce(j.id, -e.seq), 'refused', coalesce(j.stage, 'commit'), e.entity_id,
           jsonb_path_query_first(e.body, '$.operations[*].heading') #>> '{}',
           e.conversation_id, e.reason, j.model, j.worker
    FROM edits e LEFT JOIN jobs j ON j.id = e.job_id WHERE e.state = 'refused'
"""


def list_failures(conn: Connection) -> list[Failure]:
    rows = conn.execute(
        f"""
        SELECT f.id, f.outcome, f.stage, entity.name, f.heading,
               f.conversation_id, c.title, coalesce(f.reason, ''), f.model, f.worker
        FROM ({_FAILURES}) f
        LEFT JOIN entities entity ON entity.id = f.entity_id
        LEFT JOIN conversations c ON c.id = f.conversation_id
        ORDER BY f.id
        """
    )
    return [Failure(*row) for row in rows]


@dataclass(frozen=True)
class Attempt:
    """What a job was working on, and how it has fared."""

    at: datetime | None
    attempts: int
    retries: int
    # The message's place in its conversation, and the passage's in the message.
    position: int | None
    start: int
    passage: str


def read_attempts(conn: Connection, ids: Collection[int]) -> dict[int, Attempt]:
    rows = conn.execute(
        """
        SELECT j.id, coalesce(j.finished_at, j.failed_at), j.attempts + j.losses, j.retries,
               m.position, about.start,
               coalesce(substr(m.text, about.start + 1, least(about.length, %s)), '')
        FROM jobs j
        LEFT JOIN LATERAL (
            -- Of two claims, the one from the conversation that the failure is listed under.
            SELECT statement_id, chunk_id FROM claims
            WHERE id IN (coalesce(payload ->> 'claim', split_part(j.key, ':', 1)),
                         payload ->> 'other')
              AND conversation_id = coalesce(j.conversation_id, conversation_id)
            ORDER BY serial DESC LIMIT 1
        ) c ON true
        LEFT JOIN statements s ON s.id = coalesce(payload ->> 'statement', c.statement_id)
        LEFT JOIN chunk_entities e ON e.id = payload ->> 'mention'
        LEFT JOIN chunks k ON k.id = coalesce(payload ->> 'chunk', c.chunk_id)
        CROSS JOIN LATERAL (
            SELECT coalesce(payload #>> '{span,0}', payload ->> 'message', s.message_id,
                            e.message_id, (
                       SELECT id FROM messages WHERE conversation_id = j.conversation_id
                       AND position = coalesce(k.first_position, (payload ->> 'first')::int, 0)
                   )) AS message,
                   coalesce((payload #>> '{span,1}')::int, s.span_start, 0) AS start,
                   coalesce((payload #>> '{span,2}')::int - (payload #>> '{span,1}')::int,
                            length(s.quotes[1])) AS length
        ) about
        LEFT JOIN messages m ON m.id = about.message
            AND m.conversation_id = coalesce(j.conversation_id, m.conversation_id)
        WHERE j.id = ANY(%s)
        """,
        (_PASSAGE_CHARACTERS, list(ids)),
    )
    return {id: Attempt(*rest) for id, *rest in rows}


def count_retrying(conn: Connection) -> int:
    query = "SELECT count(*) FROM jobs WHERE retries > 0 AND state IN ('pending', 'running')"
    return int(conn.execute(query).fetchall()[0][0])


def retry(
    conn: Connection,
    ids: Collection[int] | None = None,
    stages: Collection[str] | None = None,
    article: str | None = None,
    model: str | None = None,
) -> int:
    """Reopens the failures that pass every given filter, and returns how many."""
    with conn.transaction():
        rows = conn.execute(
            f"""
            SELECT DISTINCT id FROM ({_FAILURES}) f
            WHERE (%(ids)s::bigint[] IS NULL OR id = ANY(%(ids)s))
              AND (%(stages)s::text[] IS NULL OR stage = ANY(%(stages)s))
              AND (%(article)s::text IS NULL OR entity_id IN (
                  SELECT entity_id FROM entity_names WHERE key = %(key)s
                  UNION SELECT id FROM entities WHERE %(article)s IN (name, stem)))
            """,
            {
                "ids": None if ids is None else list(ids),
                "stages": None if stages is None else list(stages),
                "article": article,
                "key": article and fold(article),
            },
        )
        chosen = [job_id for (job_id,) in rows]
        _reopen(conn, chosen, model)
    return len(chosen)


def _reopen(conn: Connection, ids: list[int], model: str | None) -> None:
    # The edit that brings a claim is made once, so it is only tried again.
    conn.execute(
        "DELETE FROM edits e USING jobs j WHERE e.state = 'refused' AND j.id = job_id"
        " AND j.id = ANY(%s) AND stage NOT IN ('patch', 'adjoin')",
        [ids],
    )
    conn.execute(
        "UPDATE edits SET state = 'pending', reason = NULL"
        " WHERE state = 'refused' AND (-seq = ANY(%s) OR job_id = ANY(%s))",
        [ids, ids],
    )
    # Whatever went ahead without a failed job must now take its answer into account. Neither
    # holds up the conversations behind it, as a retry may wait long for its model.
    conn.execute(
        """
        UPDATE jobs SET state = 'pending', worker = NULL, fence = NULL, finished_at = NULL,
            turn = NULL
        WHERE state IN ('done', 'running') AND waits_for IN (
            SELECT group_key FROM jobs WHERE id = ANY(%s) AND state = 'failed'
        )
        """,
        [ids],
    )
    conn.execute(
        """
        UPDATE jobs SET state = 'pending', fresh = true, wanted_model = %s, attempts = 0,
            retries = retries + 1, losses = 0, turn = NULL,
            worker = NULL, fence = NULL, not_before = NULL, finished_at = NULL
        WHERE id = ANY(%s)
        """,
        [model, ids],
    )
    wake_dispatcher(conn)
