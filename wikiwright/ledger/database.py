"""Connections to the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import psycopg
from psycopg import sql
from psycopg_pool import ConnectionPool

from wikiwright.errors import WikiwrightError

Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]
Pool: TypeAlias = ConnectionPool[Connection]

# Laptops sleep and leave the network: notice a dead peer in seconds, not hours.
CONNECTION_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "client_encoding": "UTF8",
}


class LedgerUnreachableError(WikiwrightError):
    """Postgres is down, out of reach, or refused the login."""


def connect(url: str) -> Connection:
    try:
        return psycopg.connect(url, **CONNECTION_OPTIONS)
    except psycopg.ProgrammingError:
        # The parser's own message repeats the URL, password included.
        raise WikiwrightError(
            "The database URL is malformed. Write it as postgresql://USER:PASSWORD@HOST/NAME."
        ) from None
    except psycopg.OperationalError as error:
        raise LedgerUnreachableError(
            f"Can't reach Postgres: {str(error).strip().splitlines()[0]}. "
            "Check that it is running and that its address and password are right."
        ) from error


@contextmanager
def open_pool(url: str, size: int = 4) -> Iterator[Pool]:
    pool: Pool = ConnectionPool(
        url,
        kwargs=CONNECTION_OPTIONS,
        min_size=1,
        max_size=size,
        check=ConnectionPool.check_connection,
        open=False,
    )
    with pool:
        yield pool


def ensure_database(conn: Connection, name: str) -> None:
    if not conn.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
        conn.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
