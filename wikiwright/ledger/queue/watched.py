"""Which files of the watched folders have been imported, and in what state."""

from collections.abc import Mapping

from wikiwright.ledger.database import Connection


def read_signatures(conn: Connection) -> dict[str, str]:
    return dict(conn.execute("SELECT path_hash, signature FROM watched_files").fetchall())


def save_signatures(conn: Connection, signatures: Mapping[str, str]) -> None:
    conn.execute(
        """
        INSERT INTO watched_files SELECT * FROM unnest(%s::text[], %s::text[])
        ON CONFLICT (path_hash) DO UPDATE SET signature = excluded.signature
        """,
        [list(signatures), list(signatures.values())],
    )
