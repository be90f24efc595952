"""The owner's controls over a long import."""

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobs import wake_dispatcher


def pause(conn: Connection) -> None:
    """Running calls finish; no other starts."""
    conn.execute("UPDATE fleet SET paused = true")
    conn.execute("UPDATE jobs SET worker = NULL WHERE state = 'pending' AND worker IS NOT NULL")


def resume(conn: Connection) -> None:
    conn.execute("UPDATE fleet SET paused = false")
    wake_dispatcher(conn)


def cancel(conn: Connection, import_id: int | None = None) -> int:
    """Sets open jobs aside. A running call's answer is discarded."""
    cancelled = 0
    # A job that finishes meanwhile adds successors that the statement didn't see.
    while conn.execute(
        "SELECT 1 FROM jobs WHERE state IN ('pending', 'running')"
        " AND (%(id)s::bigint IS NULL OR import_id = %(id)s) LIMIT 1",
        {"id": import_id},
    ).fetchone():
        cancelled += conn.execute(
            """
            UPDATE jobs SET state = 'cancelled', worker = NULL, fence = NULL, lease_until = NULL
            WHERE id IN (
                SELECT id FROM jobs WHERE state IN ('pending', 'running')
                  AND (%(id)s::bigint IS NULL OR import_id = %(id)s)
                FOR NO KEY UPDATE SKIP LOCKED
            )
            """,
            {"id": import_id},
        ).rowcount
    return cancelled


def restore_cancelled(conn: Connection) -> int:
    restored = conn.execute("UPDATE jobs SET state = 'pending' WHERE state = 'cancelled'").rowcount
    wake_dispatcher(conn)
    return restored


def latest_open_import(conn: Connection) -> int | None:
    rows = conn.execute("SELECT max(import_id) FROM jobs WHERE state IN ('pending', 'running')")
    latest: int | None = rows.fetchall()[0][0]
    return latest
