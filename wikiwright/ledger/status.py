"""Where the work stands: queues, workers, cost and time left."""

from dataclasses import dataclass

from wikiwright.inference.engine import Usage
from wikiwright.ledger.database import Connection
from wikiwright.ledger.dispatch import dispatcher_is_running
from wikiwright.ledger.fleet import read_terms
from wikiwright.ledger.notices import BLOCKED, read_notice, recent_notices

STATES = ("pending", "running", "failed", "done", "cancelled")
USAGE_SUMS = """
    coalesce(sum(calls), 0), coalesce(sum(prompt_tokens), 0), coalesce(sum(cached_tokens), 0),
    coalesce(sum(output_tokens), 0), coalesce(sum(seconds), 0)
"""
# Speeds are taken over this much of the recent past.
_RECENT = "interval '5 minutes'"


@dataclass(frozen=True)
class WorkerStatus:
    name: str
    model: str
    slots: int
    stages: list[str]
    accepting: bool
    running: int
    jobs_per_minute: float
    tokens_per_second: float


@dataclass(frozen=True)
class Status:
    # Counts by state, and by stage and then state.
    jobs: dict[str, int]
    stages: dict[str, dict[str, int]]
    edits: dict[str, int]
    # `total`, and how many are `open`.
    conversations: dict[str, int]
    model: Usage
    workers: list[WorkerStatus]
    paused: bool
    hub_running: bool
    # None while nothing is moving, or no conversation has finished to judge by.
    seconds_left: float | None
    # Why edits can't be committed, if so.
    blocked: str | None
    notices: list[str]


def read_status(conn: Connection) -> Status:
    stages: dict[str, dict[str, int]] = {}
    usage = Usage()
    for stage, state, count, *cost in conn.execute(
        f"SELECT stage, state, count(*), {USAGE_SUMS} FROM jobs GROUP BY 1, 2 ORDER BY min(id)"
    ):
        stages.setdefault(stage, dict.fromkeys(STATES, 0))[state] = count
        usage += Usage(*cost)
    jobs = {state: sum(counts[state] for counts in stages.values()) for state in STATES}
    edits = dict.fromkeys(("pending", "landed", "refused"), 0)
    edits.update(conn.execute("SELECT state, count(*) FROM edits GROUP BY 1").fetchall())
    total, unfinished, done_in_unfinished = conn.execute(
        """
        WITH open AS (
            SELECT DISTINCT conversation_id FROM jobs
            WHERE state IN ('pending', 'running') AND conversation_id IS NOT NULL
        )
        SELECT (SELECT count(DISTINCT conversation_id) FROM jobs WHERE state <> 'cancelled'),
               (SELECT count(*) FROM open),
               (SELECT count(*) FROM jobs JOIN open USING (conversation_id) WHERE state = 'done')
        """
    ).fetchall()[0]
    workers = _read_workers(conn)
    paused = read_terms(conn).paused

    open_jobs = jobs["pending"] + jobs["running"]
    per_second = sum(worker.jobs_per_minute for worker in workers) / 60
    seconds_left = None if open_jobs else 0.0
    if open_jobs and per_second and total > unfinished and not paused:
        # Most of a conversation's jobs don't exist yet, so judge by those that have finished.
        per_conversation = (jobs["done"] - done_in_unfinished) / (total - unfinished)
        jobs_left = max(open_jobs, per_conversation * unfinished - done_in_unfinished)
        seconds_left = round(jobs_left / per_second, 1)
    return Status(
        jobs=jobs,
        stages=stages,
        edits=edits,
        conversations={"total": total, "open": unfinished},
        model=usage,
        workers=workers,
        paused=paused,
        hub_running=dispatcher_is_running(conn),
        seconds_left=seconds_left,
        blocked=read_notice(conn, BLOCKED),
        notices=recent_notices(conn),
    )


def _read_workers(conn: Connection) -> list[WorkerStatus]:
    rows = conn.execute(
        f"""
        SELECT w.name, w.model, w.slots, w.stages, w.accepting,
               (SELECT count(*) FROM jobs WHERE worker = w.name AND state = 'running'),
               coalesce(round(recent.jobs * 60 / recent.span, 1), 0)::float,
               coalesce(round(recent.tokens / recent.span, 1), 0)::float
        FROM workers w LEFT JOIN (
            SELECT worker, count(*) AS jobs,
                   sum(prompt_tokens - cached_tokens + output_tokens) AS tokens,
                   greatest(extract(epoch FROM now() - min(sent_at)), 1) AS span
            FROM jobs WHERE finished_at > now() - {_RECENT} GROUP BY worker
        ) recent ON recent.worker = w.name
        WHERE w.alive_until > now() ORDER BY w.name
        """
    )
    return [WorkerStatus(*row) for row in rows]
