"""Sends the ledger's jobs to workers through Celery, and takes back whatever is overdue."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

import psycopg
import redis
from kombu.exceptions import KombuError

from wikiwright.ledger.database import Connection, LedgerUnreachableError, connect
from wikiwright.ledger.queue import dispatch, turns
from wikiwright.ledger.queue.dispatch import Candidate, Taker
from wikiwright.settings import Settings
from wikiwright.tasks.app import create_app, queue_name, send_job
from wikiwright.tasks.pipeline import STEPS
from wikiwright.workers.hub.scheduling import Scheduler, room
from wikiwright.workers.processes.compatibility import publish_terms

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_REST_PER_WORKER_SECONDS = 0.004
_LONGEST_REST_SECONDS = 0.06
_AMPLE_JOBS = 20
# How far past the free places to look, to find jobs of one stage.
_LOOKAHEAD_JOBS = 200
_OUTAGES = (psycopg.OperationalError, LedgerUnreachableError, KombuError, redis.RedisError, OSError)


def run_dispatcher(settings: Settings, stop: threading.Event) -> None:
    """A second dispatcher stands by until the first has gone."""
    assert settings.database_url and settings.redis_url
    app = create_app(settings.redis_url)
    while not stop.is_set():
        try:
            with connect(settings.database_url) as conn, app.connection_for_write() as broker:
                while not dispatch.become_dispatcher(conn):
                    if stop.wait(_TICK_SECONDS):
                        return
                publish_terms(conn, settings)
                broker.ensure_connection(max_retries=0)
                Dispatcher(conn, app, broker, settings).serve(stop)
        except _OUTAGES as error:
            log.warning("A server is out of reach; trying again. %s", error)
            stop.wait(_TICK_SECONDS)


class Dispatcher:
    def __init__(self, conn: Connection, app: Any, broker: Any, settings: Settings) -> None:
        self._conn = conn
        self._app = app
        self._broker = broker
        self._producer = app.amqp.Producer(broker, auto_declare=False)
        self._lease_seconds = settings.lease_seconds
        self._scheduler = Scheduler(list(STEPS), settings.conversations_at_once, urgent="route")
        self._workers = 0
        # Whether every worker has jobs enough to last through a rest.
        self._is_ahead = False
        # Wall-clock time, which unlike the monotonic clock runs on while a laptop sleeps.
        self._swept_at = self._awake_since = time.time()

    def serve(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if abs(time.time() - self._swept_at) >= _TICK_SECONDS:
                self.sweep()
            self.send_round()
            # In a large fleet some job ends every moment. A short rest lets one round serve many.
            rest = _REST_PER_WORKER_SECONDS * max(self._workers - 1, 0)
            stop.wait(_LONGEST_REST_SECONDS if self._is_ahead else min(rest, _LONGEST_REST_SECONDS))
            for _ in self._conn.notifies(timeout=_TICK_SECONDS, stop_after=1):
                pass

    def send_round(self) -> int:
        alike: dict[tuple[str, tuple[str, ...], bool], list[Taker]] = {}
        for taker in dispatch.read_takers(self._conn):
            stages = tuple(stage for stage in taker.stages or STEPS if stage in STEPS)
            alike.setdefault((taker.model, stages, taker.only_retries), []).append(taker)
        sent, self._workers = 0, sum(map(len, alike.values()))
        self._is_ahead = all(t.load >= _AMPLE_JOBS for takers in alike.values() for t in takers)
        for (model, stages, only_retries), takers in alike.items():
            if places := sum(map(room, takers)):
                limit = places + _LOOKAHEAD_JOBS
                jobs = dispatch.read_candidates(self._conn, stages, model, limit, only_retries)
                may_begin = any(job.stage == "read" for job in jobs)
                waiting = turns.count_waiting(self._conn) if may_begin else 0
                sent += self._send(self._scheduler.plan(takers, jobs, waiting))
        return sent

    def _send(self, plan: Sequence[tuple[Candidate, str]]) -> int:
        if not plan:
            return 0
        marked = dispatch.mark_sent(self._conn, {job.id: worker for job, worker in plan})
        for job, worker in plan:
            if job.id in marked:
                send_job(self._app, self._producer, job.id, job.stage, worker)
        return len(marked)

    def sweep(self) -> None:
        now = time.time()
        if abs(now - self._swept_at) > self._lease_seconds / 2:
            self._awake_since = now
        self._swept_at = now
        # While the hub was asleep or down nobody could renew a lease. Give them time to.
        settled = now - self._awake_since > self._lease_seconds / 2
        grace_seconds = 0.0 if settled else 365 * 24 * 3600.0
        if lost := dispatch.reclaim_expired(self._conn, grace_seconds):
            log.warning("Took back %d jobs whose lease had run out.", lost)
        if settled:
            for worker in dispatch.drop_silent_workers(self._conn):
                log.warning("Worker %s has gone silent.", worker)
                self._broker.default_channel.queue_purge(queue_name(worker))
        if unclaimed := dispatch.recall_unclaimed(self._conn, self._lease_seconds / 3):
            log.info("Took back %d jobs that no worker had claimed.", unclaimed)
