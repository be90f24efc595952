"""The conversations of an import take turns at routing, newest first."""

from typing import NamedTuple

from wikiwright.ledger.database import Connection


class Turn(NamedTuple):
    job_id: int
    conversation_id: str


def next_to_route(conn: Connection, job_id: int) -> Turn | None:
    """In this job's import, the conversation whose turn it is, if routing is all that it lacks."""
    row = conn.execute(
        """
        WITH first AS (
            SELECT id, turn, import_id FROM jobs
            WHERE import_id = (SELECT import_id FROM jobs WHERE id = %s)
              AND state IN ('pending', 'running') AND turn IS NOT NULL
            ORDER BY turn LIMIT 2
        )
        SELECT id, conversation_id FROM jobs
        WHERE id = (SELECT id FROM first ORDER BY turn LIMIT 1)
          AND (SELECT count(DISTINCT turn) = count(*) FROM first)
          AND stage = 'route' AND state = 'pending' AND worker IS NULL AND NOT fresh
          AND NOT EXISTS (
              SELECT FROM jobs member
              WHERE member.group_key = jobs.waits_for AND member.state IN ('pending', 'running')
          )
        FOR NO KEY UPDATE SKIP LOCKED
        """,
        (job_id,),
    ).fetchone()
    return Turn(*row) if row else None


def finish_turn(conn: Connection, turn: Turn) -> None:
    conn.execute(
        "UPDATE jobs SET state = 'done', finished_at = now() WHERE id = %s", (turn.job_id,)
    )


def last_begun(conn: Connection, conversation_id: str) -> int:
    """The id of its latest `route` job that is no longer waiting, or 0."""
    [(id,)] = conn.execute(
        "SELECT coalesce(max(id), 0) FROM jobs"
        " WHERE conversation_id = %s AND stage = 'route' AND state <> 'pending'",
        (conversation_id,),
    )
    return int(id)


def count_waiting(conn: Connection) -> int:
    """The conversations that have been read as far as they can be before their turn."""
    [(count,)] = conn.execute(
        "SELECT count(DISTINCT conversation_id) FROM jobs"
        " WHERE state = 'pending' AND after_turn IS NOT NULL"
    )
    return int(count)
