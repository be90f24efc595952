"""Puts the ledger's questions to a stronger model. Its answers are stored like any others."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from wikiwright.evaluation.metrics import ask
from wikiwright.inference.engine import Engine
from wikiwright.ledger.database import Pool
from wikiwright.ledger.reports.lessons import mark_teacher
from wikiwright.tasks.work import Work
from wikiwright.training.tuning.rows import Row, read_rows

_CALLS_AT_ONCE = 4


def consult_teacher(pool: Pool, teacher: Engine, prompts: Collection[str], limit: int) -> None:
    """Asks each prompt's `limit` oldest questions. One that it has answered costs nothing."""

    def consult(row: Row) -> None:
        ask(Work(pool, row.job, teacher), row.prompt, row.fields)

    for prompt in prompts:
        with pool.connection() as conn:
            rows = [row for row in read_rows(conn, [prompt]) if row.source != "owner"]
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as threads:
            list(threads.map(consult, rows[:limit]))
        with pool.connection() as conn:
            mark_teacher(conn, teacher.name, [prompt])
