"""The dispatcher's view of the ledger: who has room, what can be sent, and what is overdue."""

from collections.abc import Sequence
from typing import NamedTuple

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobs import JOBS_CHANNEL

# A job that was running when this many workers vanished runs alone from then on, so that
# the jobs beside it aren't blamed. After as many again it is parked.
SUSPECT_LOSSES = 2

# True of a job `j` whose fan-in is complete, and whose turn has come. Members that wait for their
# own group form a chain.
UNBLOCKED = """(j.waits_for IS NULL OR NOT EXISTS (
    SELECT FROM jobs member
    WHERE member.group_key = j.waits_for AND member.state IN ('pending', 'running')
      AND (member.id < j.id OR j.group_key IS DISTINCT FROM j.waits_for
           OR member.waits_for IS DISTINCT FROM j.waits_for)
)) AND (j.after_turn IS NULL OR NOT EXISTS (
    SELECT FROM jobs ahead
    WHERE ahead.import_id = j.import_id AND ahead.turn < j.after_turn
      AND ahead.state IN ('pending', 'running')
))"""
# True of a worker `w` that has neither the vault's weights nor stages of its own.
_ONLY_RETRIES = "(w.stages = '{}' AND w.weights IS DISTINCT FROM (TABLE vault_weights))"
# The two halves of the dispatcher's advisory lock.
_LOCK = "22359, 1"


class Taker(NamedTuple):
    name: str
    model: str
    slots: int
    stages: list[str]
    # Its jobs in flight: how many, of which conversations, and whether one is a suspect.
    load: int
    conversations: list[str | None]
    has_suspect: bool
    only_retries: bool = False


class Candidate(NamedTuple):
    id: int
    stage: str
    conversation_id: str | None
    suspect: bool
    # The chunk, or else the claim, that it asks about.
    subject: str | None = None
    # Upkeep has import 0, and waits for the imports.
    is_background: bool = False


def become_dispatcher(conn: Connection) -> bool:
    """False while another connection is the dispatcher."""
    if conn.execute(f"SELECT pg_try_advisory_lock({_LOCK})").fetchone() != (True,):
        return False
    # What a crash forgets here is simply sent again.
    conn.execute("SET synchronous_commit = off")
    # The open jobs change faster than the planner's statistics. These leave it the partial indexes.
    conn.execute("SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off")
    conn.execute("SET jit = off")
    conn.execute(f"LISTEN {JOBS_CHANNEL}")
    return True


def dispatcher_is_running(conn: Connection) -> bool:
    held = conn.execute(
        f"""
        SELECT 1 FROM pg_locks JOIN pg_database d ON d.oid = database
        WHERE locktype = 'advisory' AND (classid, objid, objsubid) = ({_LOCK}, 2)
          AND datname = current_database()
        """
    )
    return held.fetchone() is not None


def read_takers(conn: Connection) -> list[Taker]:
    """The workers that may be sent a job. None are, until the policy pages are mirrored."""
    rows = conn.execute(
        f"""
        SELECT w.name, w.model, w.slots, w.stages, held.*, {_ONLY_RETRIES}
        FROM fleet f, workers w, LATERAL (
            SELECT count(*), coalesce(array_agg(conversation_id), '{{}}'),
                   coalesce(bool_or(losses >= {SUSPECT_LOSSES}), false)
            FROM jobs WHERE worker = w.name AND state IN ('pending', 'running')
        ) held
        WHERE w.accepting AND w.alive_until > now() AND w.prompts_hash = f.prompts_hash
          AND NOT f.paused AND EXISTS (SELECT FROM meta_pages)
        """
    )
    return [Taker(*row) for row in rows.fetchall()]


def read_candidates(
    conn: Connection, stages: Sequence[str], model: str, limit: int, only_retries: bool = False
) -> list[Candidate]:
    """The newest import first, and its newest conversation first."""
    rows = conn.execute(
        f"""
        SELECT id, stage, conversation_id, losses >= {SUSPECT_LOSSES},
               coalesce(payload->>'chunk', payload->>'claim'), import_id IS NOT DISTINCT FROM 0
        FROM jobs j
        WHERE state = 'pending' AND worker IS NULL AND stage = ANY(%s)
          AND (wanted_model IS NULL AND NOT %s OR wanted_model = %s)
          AND (not_before IS NULL OR not_before <= now()) AND {UNBLOCKED}
        ORDER BY import_id DESC, spoken_at DESC NULLS LAST, conversation_id, id LIMIT %s
        """,
        [list(stages), only_retries, model, limit],
    )
    return [Candidate(*row) for row in rows.fetchall()]


def mark_sent(conn: Connection, worker_of: dict[int, str]) -> set[int]:
    """Returns the jobs that were still there to send."""
    rows = conn.execute(
        """
        UPDATE jobs SET worker = (%(workers)s::text[])[array_position(%(ids)s::bigint[], id)],
            sent_at = now()
        WHERE id = ANY(ARRAY(
            SELECT id FROM jobs
            WHERE id = ANY(%(ids)s::bigint[]) AND state = 'pending' AND worker IS NULL
            FOR NO KEY UPDATE SKIP LOCKED
        )) AND NOT (SELECT paused FROM fleet)
        RETURNING id
        """,
        {"ids": list(worker_of), "workers": list(worker_of.values())},
    )
    return {job_id for (job_id,) in rows}


def recall_unclaimed(conn: Connection, seconds: float) -> int:
    """Takes back jobs whose worker is gone, or would have begun them had the message arrived."""
    return conn.execute(
        """
        UPDATE jobs SET worker = NULL WHERE id = ANY(ARRAY(
            SELECT id FROM jobs j
            WHERE state = 'pending' AND worker IS NOT NULL AND NOT EXISTS (
                SELECT FROM workers w, LATERAL (
                    SELECT count(*) AS jobs, max(sent_at) AS last_sent FROM jobs
                    WHERE worker = w.name AND state = 'running'
                ) busy
                WHERE w.name = j.worker AND w.accepting
                  AND (j.sent_at > now() - %s * interval '1 second'
                       OR busy.jobs >= w.slots AND busy.last_sent <= j.sent_at)
            )
            FOR NO KEY UPDATE SKIP LOCKED
        ))
        """,
        [seconds],
    ).rowcount


def reclaim_expired(conn: Connection, grace_seconds: float) -> int:
    """Takes back running jobs whose lease has run out, and parks those that keep doing so."""
    return conn.execute(
        """
        UPDATE jobs SET losses = losses + 1, fence = NULL, lease_until = NULL, worker = NULL,
            state = CASE WHEN losses + 1 < %(limit)s THEN 'pending' ELSE 'failed' END,
            finished_at = CASE WHEN losses + 1 >= %(limit)s THEN now() END,
            error = 'Its worker died or vanished while running it (' || losses + 1 || ' in all).'
        WHERE id = ANY(ARRAY(
            SELECT id FROM jobs WHERE state = 'running' AND worker IS NOT NULL
              AND lease_until < now() - %(grace)s * interval '1 second'
            FOR NO KEY UPDATE SKIP LOCKED
        ))
        """,
        {"limit": 2 * SUSPECT_LOSSES, "grace": grace_seconds},
    ).rowcount


def drop_silent_workers(conn: Connection) -> list[str]:
    rows = conn.execute(
        """
        DELETE FROM workers WHERE name IN (
            SELECT name FROM workers WHERE alive_until < now() FOR UPDATE SKIP LOCKED
        ) RETURNING name
        """
    )
    return [name for (name,) in rows]


def stages_without_worker(conn: Connection) -> list[tuple[str, str | None]]:
    """Each stage, and the model asked for if any, that has queued jobs which no worker takes."""
    return conn.execute(
        f"""
        SELECT DISTINCT stage, wanted_model FROM jobs j WHERE state = 'pending' AND NOT EXISTS (
            SELECT FROM workers w WHERE (w.stages = '{{}}' OR j.stage = ANY(w.stages))
              AND coalesce(j.wanted_model = w.model, NOT {_ONLY_RETRIES})
        )
        """
    ).fetchall()
