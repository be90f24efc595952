"""Adding jobs, and a job's life on a worker: lease, then finish or fail."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from psycopg.types.json import Jsonb

from wikiwright.inference.engine import Usage
from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobspec import Job, NewJob

JOBS_CHANNEL = "wikiwright_jobs"
_ROWS_PER_INSERT = 5000


@dataclass(frozen=True)
class Lease:
    job: Job
    fence: UUID
    failed_attempts: int


@dataclass(frozen=True)
class Receipt:
    """What an attempt cost, which model answered, and what its prompts held."""

    model: str
    usage: Usage
    messages: Collection[str]
    claims: Collection[str]


def wake_dispatcher(conn: Connection) -> None:
    conn.execute(f"NOTIFY {JOBS_CHANNEL}")


def add_jobs(conn: Connection, jobs: Iterable[NewJob]) -> int:
    """Returns how many were new. A job whose stage and key exist is left as it is."""
    rows = (
        {
            "stage": job.stage,
            "key": job.key,
            "conversation_id": job.conversation_id,
            "payload": dict(job.payload),
            "entity_id": job.entity_id,
            "waits_for_turn": job.waits_for_turn,
            "is_loose_end": job.is_loose_end,
            "group_key": job.group,
            "waits_for": job.waits_for,
            "import_id": 0 if job.is_background else None,
        }
        for job in jobs
    )
    added = 0
    while batch := list(islice(rows, _ROWS_PER_INSERT)):
        added += conn.execute(
            """
            INSERT INTO jobs (stage, key, conversation_id, payload, entity_id, group_key, waits_for,
                              import_id, spoken_at, turn, after_turn)
            SELECT n.stage, n.key, n.conversation_id, n.payload, n.entity_id, n.group_key,
                   n.waits_for, coalesce(c.import_id, n.import_id), c.started_at,
                   CASE WHEN NOT is_loose_end THEN c.turn END,
                   CASE WHEN waits_for_turn THEN c.turn END
            FROM jsonb_to_recordset(%s) AS n (
                stage text, key text, conversation_id text, payload jsonb, entity_id text,
                group_key text, waits_for text, import_id bigint, waits_for_turn boolean,
                is_loose_end boolean
            )
            LEFT JOIN LATERAL (
                SELECT import_id, started_at, turn FROM conversations
                WHERE id = n.conversation_id LIMIT 1
            ) c ON true
            ON CONFLICT (stage, key) DO NOTHING
            """,
            [Jsonb(batch)],
        ).rowcount
    if added:
        wake_dispatcher(conn)
    return added


def take_lease(conn: Connection, job_id: int, worker: str) -> Lease | None:
    """None if the message is a duplicate, or the job has since gone to another worker."""
    row = conn.execute(
        """
        UPDATE jobs SET state = 'running', fence = gen_random_uuid(),
            lease_until = now() + (SELECT lease_seconds FROM fleet) * interval '1 second'
        WHERE id = %s AND state = 'pending' AND worker = %s
        RETURNING id, stage, key, conversation_id, payload, entity_id, group_key, fresh,
            fence, attempts
        """,
        [job_id, worker],
    ).fetchone()
    return Lease(Job(*row[:8]), fence=row[8], failed_attempts=row[9]) if row else None


def renew_leases(conn: Connection, leases: Collection[Lease]) -> None:
    conn.execute(
        """
        UPDATE jobs
        SET lease_until = now() + (SELECT lease_seconds FROM fleet) * interval '1 second'
        WHERE id IN (
            SELECT id FROM jobs WHERE id = ANY(%s) AND fence = ANY(%s) AND state = 'running'
            FOR NO KEY UPDATE SKIP LOCKED
        )
        """,
        [[lease.job.id for lease in leases], [lease.fence for lease in leases]],
    )


def finish_job(conn: Connection, lease: Lease, receipt: Receipt) -> bool:
    """False if the lease was lost. Call it first in the transaction that holds the effect."""
    return _end_lease(conn, lease, receipt, "done", None, 0)


def park_job(conn: Connection, lease: Lease, receipt: Receipt, error: str) -> None:
    _end_lease(conn, lease, receipt, "failed", error, 0)


def postpone_job(
    conn: Connection, lease: Lease, receipt: Receipt, error: str, seconds: float
) -> None:
    _end_lease(conn, lease, receipt, "pending", error, seconds)


def release_job(conn: Connection, lease: Lease, receipt: Receipt, seconds: float) -> None:
    """Hands the job back without counting an attempt."""
    _end_lease(conn, lease, receipt, "pending", None, seconds)


def _end_lease(
    conn: Connection, lease: Lease, receipt: Receipt, state: str, error: str | None, delay: float
) -> bool:
    ended = conn.execute(
        f"""
        UPDATE jobs SET state = %(state)s, error = %(error)s, fence = NULL, lease_until = NULL,
            attempts = attempts + (%(error)s::text IS NOT NULL)::int,
            -- When it began to fail.
            failed_at = CASE WHEN %(error)s::text IS NOT NULL AND attempts = 0 THEN now()
                             ELSE failed_at END,
            worker = CASE WHEN %(state)s <> 'pending' THEN worker END,
            finished_at = CASE WHEN %(state)s <> 'pending' THEN now() END,
            not_before = now() + %(delay)s * interval '1 second',
            model = %(model)s,
            calls = calls + %(calls)s,
            prompt_tokens = prompt_tokens + %(prompt_tokens)s,
            cached_tokens = cached_tokens + %(cached_tokens)s,
            output_tokens = output_tokens + %(output_tokens)s,
            seconds = seconds + %(seconds)s,
            message_ids = ARRAY(SELECT DISTINCT unnest(message_ids || %(messages)s::text[])),
            claim_ids = ARRAY(SELECT DISTINCT unnest(claim_ids || %(claims)s::text[]))
        WHERE id = %(id)s AND fence = %(fence)s AND state = 'running'
        RETURNING pg_notify('{JOBS_CHANNEL}', ''), set_config('synchronous_commit', 'on', true)
        """,
        {
            **vars(receipt.usage),
            "id": lease.job.id,
            "fence": lease.fence,
            "state": state,
            "error": error,
            "delay": float(delay),
            "model": receipt.model,
            "messages": list(receipt.messages),
            "claims": list(receipt.claims),
        },
    )
    return ended.rowcount == 1
