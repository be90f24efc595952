"""The database role that joined workers use."""

from psycopg import sql

from wikiwright.ledger.database import Connection
from wikiwright.ledger.migrations import SCHEMA_FOLDER

WORKER_ROLE = "wikiwright_worker"
_ROLE = sql.Identifier(WORKER_ROLE)


def admit_workers(conn: Connection, password: str) -> None:
    """Lets the role into this database, and into no other vault's."""
    with conn.transaction():
        if not conn.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [WORKER_ROLE]).fetchone():
            conn.execute(sql.SQL("CREATE ROLE {} LOGIN").format(_ROLE))
        conn.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(_ROLE, password))
        for (name,) in conn.execute("SELECT datname FROM pg_database").fetchall():
            revoke = sql.SQL("REVOKE ALL ON DATABASE {} FROM PUBLIC, {}")
            conn.execute(revoke.format(sql.Identifier(name), _ROLE))
        grant = sql.SQL("GRANT CONNECT ON DATABASE {} TO {}")
        conn.execute(grant.format(sql.Identifier(conn.info.dbname), _ROLE))
        conn.execute((SCHEMA_FOLDER / "worker_grants.sql").read_bytes())


def disconnect_workers(conn: Connection) -> None:
    conn.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = %s", [WORKER_ROLE]
    )
