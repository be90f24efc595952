"""What a benchmark asks of its own throwaway ledger."""

from collections.abc import Iterator

from wikiwright.inference.engine import Usage
from wikiwright.ledger.database import Connection
from wikiwright.ledger.reports.status import USAGE_SUMS


def usage_by_stage(conn: Connection) -> dict[str, Usage]:
    rows = conn.execute(f"SELECT stage, {USAGE_SUMS} FROM jobs WHERE calls > 0 GROUP BY stage")
    return {stage: Usage(*cost) for stage, *cost in rows}


def message_texts(conn: Connection) -> Iterator[str]:
    return (text for (text,) in conn.cursor().stream("SELECT text FROM messages"))


def discard_answers(conn: Connection) -> None:
    """From now on this ledger stores no answer, so every question reaches the model."""
    conn.execute(
        """
        CREATE FUNCTION discard_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER discard BEFORE INSERT ON answers FOR EACH ROW EXECUTE FUNCTION discard_row()
        """
    )
