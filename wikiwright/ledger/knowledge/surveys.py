"""Where the statements of an older vault belong, as the model has found."""

from collections.abc import Collection

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.vault.curate.reshaping import Survey


def add_survey(conn: Connection, statement_id: str, survey: Survey) -> None:
    conn.execute(
        "INSERT INTO surveys VALUES (%s, %s) ON CONFLICT DO NOTHING",
        (statement_id, Jsonb(survey.model_dump(mode="json"))),
    )


def read_surveys(conn: Connection, statements: Collection[str]) -> dict[str, Survey]:
    query = "SELECT statement_id, body FROM surveys WHERE statement_id = ANY(%s)"
    return {id: Survey.model_validate(body) for id, body in conn.execute(query, [list(statements)])}


def drop_surveys(conn: Connection) -> None:
    """With their jobs, so that the questions can be asked again."""
    conn.execute("DELETE FROM surveys")
    conn.execute("DELETE FROM jobs WHERE stage = 'survey' AND state IN ('done', 'failed')")
