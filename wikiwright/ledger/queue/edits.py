"""The queue of edits between the pipeline and the committer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.vault.record.edits import Edit


@dataclass(frozen=True)
class QueuedEdit:
    id: str
    # As a worker wrote it: the committer validates it.
    body: Any


def add_edit(conn: Connection, edit: Edit, job_id: int | None, conversation_id: str | None) -> None:
    """Queues an edit. The same id again does nothing, unless that edit was refused."""
    conn.execute(
        """
        INSERT INTO edits (id, entity_id, conversation_id, job_id, body)
        VALUES (%s, %s, %s, %s, %s)
        ON CONFLICT (id) DO UPDATE
        SET body = excluded.body, job_id = excluded.job_id, state = 'pending', reason = NULL
        WHERE edits.state = 'refused'
        """,
        (edit.id, edit.entity, conversation_id, job_id, Jsonb(edit.model_dump(mode="json"))),
    )


def pending_edits(conn: Connection, limit: int) -> list[QueuedEdit]:
    rows = conn.execute(
        "SELECT id, body FROM edits WHERE state = 'pending' ORDER BY seq LIMIT %s",
        (limit,),
    )
    return [QueuedEdit(*row) for row in rows]


def may_wait(conn: Connection, most_edits: int) -> bool:
    """Whether more edits are on their way, and nobody is waiting for the committer."""
    [(may,)] = conn.execute(
        """
        SELECT EXISTS (
            SELECT FROM jobs WHERE state IN ('pending', 'running') AND worker IS NOT NULL
        )
           AND NOT EXISTS (SELECT FROM requests WHERE state = 'pending')
           AND NOT EXISTS (SELECT FROM edits WHERE state = 'pending' OFFSET %s)
        """,
        (most_edits,),
    )
    return bool(may)


def listen_for_work(conn: Connection) -> None:
    conn.execute("LISTEN committer")


def wait_for_work(conn: Connection, seconds: float) -> None:
    """Returns early when an edit or a request is queued."""
    for _ in conn.notifies(timeout=seconds, stop_after=1):
        pass


def mark_landed(conn: Connection, ids: Collection[str], creators: Collection[str]) -> None:
    """`creators` are those of the edits that made a new article."""
    conn.execute(
        """
        UPDATE edits
        SET state = 'landed', reason = NULL, landed_at = now(), created_article = id = ANY(%s)
        WHERE id = ANY(%s) AND state IN ('proposed', 'pending')
        """,
        (list(creators), list(ids)),
    )


def mark_refused(conn: Connection, reasons: Mapping[str, str]) -> None:
    conn.cursor().executemany(
        "UPDATE edits SET state = 'refused', reason = %s WHERE id = %s",
        [(reason, edit_id) for edit_id, reason in reasons.items()],
    )


def requeue_refused(conn: Connection, reason_prefix: str) -> None:
    """Gives edits another try, once the cause of their refusal may have gone."""
    conn.execute(
        "UPDATE edits SET state = 'pending', reason = NULL"
        " WHERE state = 'refused' AND starts_with(reason, %s)",
        (reason_prefix,),
    )
