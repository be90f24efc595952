"""Where the work stands: queues, workers, cost and time left."""

from dataclasses import dataclass

from wikiwright.inference.engine import Usage
from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.dispatch import dispatcher_is_running, stages_without_worker
from wikiwright.ledger.queue.fleet import read_terms
from wikiwright.ledger.queue.notices import BLOCKED, read_notice, recent_notices

STATES = ("pending", "running", "failed", "done", "cancelled")
USAGE_SUMS = """
    coalesce(sum(calls), 0), coalesce(sum(prompt_tokens), 0), coalesce(sum(cached_tokens), 0),
    coalesce(sum(output_tokens), 0), coalesce(sum(seconds), 0)
"""
# Speeds are taken over this much of the recent past.
_RECENT = "interval '5 minutes'"
_FAILURES_IN_A_ROW = 3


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
    # `total`, and how many are `open`, `cancelled`, `failed` or `finished`.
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
    # The owner's commands that wait for the committer.
    requests: int
    # Stages whose jobs no worker takes, and models that retries ask for and no worker has.
    untaken_stages: list[str]
    missing_models: list[str]
    # The latest error, while one call after another fails.
    failing: str | None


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
    conversations, done = _read_conversations(conn)
    workers = _read_workers(conn)
    paused = read_terms(conn).paused
    open_jobs = jobs["pending"] + jobs["running"]
    untaken = stages_without_worker(conn) if workers and open_jobs else []
    failing = _read_failing(conn) if open_jobs else None

    per_second = sum(worker.jobs_per_minute for worker in workers) / 60
    seconds_left = None if open_jobs else 0.0
    if open_jobs and per_second and conversations["finished"] and not (paused or failing):
        # Most of a conversation's jobs don't exist yet, so judge by those that have finished.
        per_conversation = done["finished"] / conversations["finished"]
        jobs_left = max(open_jobs, per_conversation * conversations["open"] - done["open"])
        seconds_left = round(jobs_left / per_second, 1)
    [(requests,)] = conn.execute("SELECT count(*) FROM requests WHERE state = 'pending'")
    return Status(
        jobs=jobs,
        stages=stages,
        edits=edits,
        conversations={"total": sum(conversations.values()), **conversations},
        model=usage,
        workers=workers,
        paused=paused,
        hub_running=dispatcher_is_running(conn),
        seconds_left=seconds_left,
        blocked=read_notice(conn, BLOCKED),
        notices=recent_notices(conn),
        requests=requests,
        untaken_stages=sorted({stage for stage, model in untaken if model is None}),
        missing_models=sorted({model for _, model in untaken if model}),
        failing=failing,
    )


def _read_conversations(conn: Connection) -> tuple[dict[str, int], dict[str, int]]:
    """By how they stand: how many there are, and how many of their jobs are done."""
    counts = dict.fromkeys(("open", "cancelled", "failed", "finished"), 0)
    done = counts.copy()
    for standing, count, jobs in conn.execute(
        """
        SELECT standing, count(*), sum(done)::bigint FROM (
            SELECT count(*) FILTER (WHERE state = 'done') AS done,
                   CASE WHEN bool_or(state IN ('pending', 'running')) THEN 'open'
                        WHEN bool_or(state = 'cancelled') THEN 'cancelled'
                        WHEN bool_or(state = 'failed') THEN 'failed'
                        ELSE 'finished' END AS standing
            FROM jobs WHERE conversation_id IS NOT NULL GROUP BY conversation_id
        ) each GROUP BY standing
        """
    ):
        counts[standing], done[standing] = count, jobs
    return counts, done


def _read_failing(conn: Connection) -> str | None:
    [(attempts, error)] = conn.execute(
        """
        SELECT sum(attempts), (array_agg(error ORDER BY failed_at DESC))[1] FROM jobs
        WHERE error IS NOT NULL AND state <> 'cancelled' AND failed_at > coalesce((
            SELECT finished_at FROM jobs
            WHERE finished_at IS NOT NULL AND state = 'done' AND calls > 0
            ORDER BY finished_at DESC LIMIT 1
        ), '-infinity') AND (state <> 'failed' OR failed_at > now() - interval '1 minute')
        """
    )
    return str(error) if (attempts or 0) >= _FAILURES_IN_A_ROW else None


def _read_workers(conn: Connection) -> list[WorkerStatus]:
    """Speeds are over the time in which a worker had jobs, so an idle spell is no slowness."""
    rows = conn.execute(
        f"""
        SELECT w.name, w.model, w.slots, w.stages, w.accepting,
               (SELECT count(*) FROM jobs WHERE worker = w.name AND state = 'running'),
               coalesce(round(recent.jobs * 60 / busy.span, 1), 0)::float,
               coalesce(round(recent.tokens / busy.span, 1), 0)::float
        FROM workers w LEFT JOIN (
            SELECT worker, count(*) AS jobs,
                   sum(prompt_tokens - cached_tokens + output_tokens) AS tokens,
                   range_agg(tstzrange(least(sent_at, finished_at), finished_at)) AS spells
            FROM jobs WHERE finished_at > now() - {_RECENT} GROUP BY worker
        ) recent ON recent.worker = w.name, LATERAL (
            SELECT greatest(extract(epoch FROM sum(upper(spell) - lower(spell))), 1) AS span
            FROM unnest(recent.spells) AS spell
        ) busy
        WHERE w.alive_until > now() ORDER BY w.name
        """
    )
    return [WorkerStatus(*row) for row in rows]
