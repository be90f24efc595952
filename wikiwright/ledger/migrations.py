"""Applies the numbered files of schema/, each once."""

from pathlib import Path

import psycopg

import wikiwright
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection

SCHEMA_FOLDER = Path(wikiwright.__file__).parent / "schema"


def known_migrations() -> dict[int, Path]:
    return {
        int(path.name[:3]): path for path in sorted(SCHEMA_FOLDER.glob("[0-9][0-9][0-9]_*.sql"))
    }


def applied_migrations(conn: Connection) -> set[int]:
    if conn.execute("SELECT to_regclass('schema_migrations')").fetchone() == (None,):
        return set()
    return {version for (version,) in conn.execute("SELECT version FROM schema_migrations")}


def migrate(conn: Connection) -> None:
    known = known_migrations()
    if applied_migrations(conn) == set(known):
        return
    try:
        with conn.transaction():
            conn.execute("SELECT pg_advisory_xact_lock(hashtext('wikiwright migrations'))")
            conn.execute(
                "CREATE TABLE IF NOT EXISTS schema_migrations ("
                " version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
            )
            applied = applied_migrations(conn)
            if applied - set(known):
                raise WikiwrightError(
                    f"The ledger has schema version {max(applied)}, which this wikiwright "
                    "doesn't know. Upgrade wikiwright."
                )
            for version in sorted(set(known) - applied):
                conn.execute(known[version].read_bytes())
                conn.execute("INSERT INTO schema_migrations (version) VALUES (%s)", [version])
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.DuplicateTable) as error:
        raise WikiwrightError(
            f"Can't set up the ledger: {error.diag.message_primary}. "
            "Give wikiwright an empty database that its user owns."
        ) from error
