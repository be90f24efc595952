"""Runs one job. Its model call may repeat; its effect lands once."""

import logging
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

import psycopg

from wikiwright.errors import BadAnswerError, WikiwrightError
from wikiwright.inference.engine import Engine
from wikiwright.ledger import jobs
from wikiwright.ledger.database import Connection, Pool
from wikiwright.ledger.jobs import Lease, Receipt
from wikiwright.settings import Settings
from wikiwright.tasks.work import Work

log = logging.getLogger(__name__)

Effect = Callable[[Connection], None]
Step = Callable[[Work], Effect]

_COMMIT_TRIES = 5
_LONGEST_BACKOFF_SECONDS = 600


class JobFailedError(Exception):
    """What Celery and Flower are told. It never holds transcript text."""


class Runner:
    def __init__(
        self, pool: Pool, engine: Engine, steps: Mapping[str, Step], worker: str, settings: Settings
    ) -> None:
        self._pool = pool
        self._engine = engine
        self._steps = steps
        self._worker = worker
        self._settings = settings
        # The heartbeat renews these, and so a slow call keeps its lease for as long as it lives.
        self.leases: dict[object, Lease] = {}
        self.last_active = float("-inf")

    def run(self, job_id: int) -> str:
        """Returns "done", or "skipped" if the job isn't, or is no longer, this worker's."""
        try:
            with self._pool.connection() as conn:
                lease = jobs.take_lease(conn, job_id, self._worker)
            if lease is None:
                return "skipped"
            self.leases[lease.fence] = lease
            try:
                return "done" if self._attempt(lease) else "skipped"
            finally:
                del self.leases[lease.fence]
                self.last_active = time.monotonic()
        except Exception as error:
            reason = public_reason(error)
        # Raised out here, so that the original error isn't attached as its context.
        raise JobFailedError(reason)

    def _attempt(self, lease: Lease) -> bool:
        work = Work(self._pool, lease.job, self._engine)
        try:
            return self._commit(lease, work, self._steps[lease.job.stage](work))
        except Exception as error:
            self._record_failure(lease, work, error)
            raise

    def _commit(self, lease: Lease, work: Work, effect: Effect) -> bool:
        tries_left = _COMMIT_TRIES
        while True:
            try:
                with self._pool.connection() as conn, conn.transaction():
                    if still_ours := jobs.finish_job(conn, lease, self._receipt(work)):
                        effect(conn)
                return still_ours
            except psycopg.OperationalError:
                # A deadlock or a restarted server is no reason to pay for the call again.
                if not (tries_left := tries_left - 1):
                    raise

    def _record_failure(self, lease: Lease, work: Work, error: Exception) -> None:
        reason = public_reason(error)
        if not isinstance(error, WikiwrightError):
            log.warning("Job %s: %s\n%s", lease.job.id, reason, _frames(error))
            # The ledger holds the transcripts anyway, so it may have the message too.
            reason += ": " + ascii(str(error).partition("\n")[0][:300])[1:-1]
        attempts = lease.failed_attempts + 1
        with self._pool.connection() as conn:
            if isinstance(error, BadAnswerError) or attempts >= self._settings.max_attempts:
                jobs.park_job(conn, lease, self._receipt(work), reason)
            else:
                delay = self._settings.backoff_seconds * 2 ** min(lease.failed_attempts, 20)
                delay = min(delay, _LONGEST_BACKOFF_SECONDS)
                jobs.postpone_job(conn, lease, self._receipt(work), reason, delay)

    def _receipt(self, work: Work) -> Receipt:
        return Receipt(self._engine.name, work.usage, work.messages, work.claims)


def public_reason(error: Exception) -> str:
    """Only our own errors promise to hold no transcript text. Others give their type and place."""
    if isinstance(error, WikiwrightError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "wikiwright" in Path(frame.filename).parts[-4:]] or frames
    place = f" at {Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
    return type(error).__name__ + place


def _frames(error: Exception) -> str:
    return "".join(traceback.format_tb(error.__traceback__))
