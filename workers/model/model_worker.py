"""One resident model, fed by several Celery threads so that their calls can be batched."""

import logging
import os
import secrets
import socket
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace

import psycopg
from celery.app.trace import setup_worker_optimizations

from wikiwright.errors import ModelLoadError, RestartError, WikiwrightError
from wikiwright.inference.batching import BatchingEngine
from wikiwright.inference.embedding import load_embedder
from wikiwright.inference.loading import DEFAULT_MODEL, load_engine
from wikiwright.ledger.database import (
    Connection,
    LedgerUnreachableError,
    Pool,
    connect,
    limit_patience,
    open_worker_pool,
)
from wikiwright.ledger.queue import fleet, jobs
from wikiwright.settings import Settings
from wikiwright.tasks.app import create_app, queue_name, register_tasks
from wikiwright.tasks.pipeline import STEPS, require_stages
from wikiwright.tasks.runner import Runner
from wikiwright.workers.model.admission import check_model, member_weights, settings_under
from wikiwright.workers.model.preparing import Preparation
from wikiwright.workers.processes.compatibility import check_compatible, prompts_hash
from wikiwright.workers.processes.neighbours import bury_dead_workers, machine_name
from wikiwright.workers.processes.power import KeepAwake, on_battery

log = logging.getLogger(__name__)

_BEATS_PER_LEASE = 6
# A job holds no connection while it waits for the model, so a few serve many threads.
_MOST_CONNECTIONS = 8
_AWAKE_AFTER_WORK_SECONDS = 60
_REFUSALS = (
    "password authentication failed",
    "certificate verify failed",
    "server does not support SSL",
    "no pg_hba.conf entry",
)
_SECONDS_BETWEEN_WARNINGS = 600
# How long a secret that was just given may go without reaching any hub.
_FIRST_JOIN_SECONDS = 300
_LOCAL_NETWORK = (
    " If the hub is awake, macOS may be keeping this process off the local network. Allow Python "
    "under System Settings > Privacy & Security > Local Network, or start the worker in Terminal."
)


def load_configured_engine(settings: Settings) -> BatchingEngine:
    return load_engine(settings.engine, settings.model, settings.engine_url, settings.engine_key)


def run_model_worker(
    settings: Settings,
    stop: threading.Event,
    load: Callable[[Settings], BatchingEngine] = load_configured_engine,
) -> None:
    """Returns without waiting for calls under way, whose jobs it hands back. Exit afterwards."""
    database_url, redis_url = settings.database_url, settings.redis_url
    assert database_url and redis_url
    require_stages(settings.stages)
    patience = _FIRST_JOIN_SECONDS if settings.join else float("inf")
    if not (conn := await_ledger(database_url, stop, patience)):
        return
    with conn:
        terms = check_compatible(conn)
        named_model, settings = settings.model, settings_under(conn, settings, terms.model)
        bury_dead_workers(conn, machine_name(settings.home))
    log.info("Loading the model.")
    name = f"{socket.gethostname().partition('.')[0]}-{secrets.token_hex(3)}"
    connections = min(settings.threads, _MOST_CONNECTIONS)
    with Preparation(database_url, name) as preparation:
        engine = _loaded(load, settings, is_hubs_choice=not named_model)
        engine.callers = settings.threads
        member = fleet.Member(
            name=name,
            host=machine_name(settings.home),
            pid=os.getpid(),
            model=engine.name,
            slots=settings.threads,
            stages=settings.stages,
            prompts_hash=prompts_hash(),
            weights=member_weights(engine),
        )
        with open_worker_pool(database_url, connections, terms.lease_seconds) as pool:
            runner = Runner(pool, engine, STEPS, member.name, settings)
            consumer = _start_consumer(redis_url, member, runner)
            log.info("Worker %s is ready, with %s.", member.name, member.model)
            preparation.end_loading()
            _Heartbeat(settings, member, runner, pool, consumer, terms.model).beat_until(stop)


def _loaded(
    load: Callable[[Settings], BatchingEngine], settings: Settings, is_hubs_choice: bool
) -> BatchingEngine:
    # Loading may begin with a long download.
    with KeepAwake() as keep_awake:
        keep_awake.set(True)
        load_embedder(settings.embedder)
        try:
            return load(settings)
        except ModelLoadError as error:
            if not is_hubs_choice or settings.model in (None, DEFAULT_MODEL):
                raise
            raise ModelLoadError(
                f"This worker can't take the hub's model, {settings.model}. {error}"
            ) from error


def await_ledger(
    url: str, stop: threading.Event, patience: float = float("inf")
) -> Connection | None:
    """Waits out a hub that is asleep or out of reach, but not one that refuses this worker."""
    started, warned_at = time.monotonic(), float("-inf")
    while True:
        try:
            return connect(url)
        except LedgerUnreachableError as error:
            # A host name has several addresses, and the first line tells only of the last tried.
            attempts = str(error.__cause__)
            if refusal := next((words for words in _REFUSALS if words in attempts), None):
                raise WikiwrightError(
                    f"This worker can't join: {refusal}. The secret is wrong or has been rotated; "
                    "`wikiwright hub --show-join` on the hub prints the current one."
                ) from error
            is_blocked = sys.platform == "darwin" and "No route to host" in attempts
            cause = f"{error}{_LOCAL_NETWORK if is_blocked else ''}"
            if time.monotonic() - started > patience:
                raise WikiwrightError(
                    f"No hub answers at the address in this secret. {cause} The hub needs "
                    "--listen, and `wikiwright hub --show-join` there prints its current secret."
                ) from error
            if time.monotonic() - warned_at > _SECONDS_BETWEEN_WARNINGS:
                log.warning("Waiting for the hub. %s", cause)
                warned_at = time.monotonic()
        if stop.wait(1):
            return None


def _start_consumer(redis_url: str, member: fleet.Member, runner: Runner) -> threading.Thread:
    app = create_app(redis_url)
    app.set_default()
    register_tasks(app, STEPS, runner.run)
    node = f"wikiwright@{member.name}"
    setup_worker_optimizations(app, node)
    controller = app.WorkController(
        hostname=node,
        queues=[queue_name(member.name)],
        pool_cls="threads",
        concurrency=member.slots,
        without_gossip=True,
        without_mingle=True,
    )
    consumer = threading.Thread(target=controller.start, name="celery", daemon=True)
    consumer.start()
    return consumer


class _Heartbeat:
    """Renews the worker's place and its leases, on a connection that no job can tie up."""

    def __init__(
        self,
        settings: Settings,
        member: fleet.Member,
        runner: Runner,
        pool: Pool,
        consumer: threading.Thread,
        joined_under: fleet.VaultModel,
    ) -> None:
        self._joined_under = joined_under
        self._settings = settings
        self._member = member
        self._runner = runner
        self._pool = pool
        self._consumer = consumer
        self._keep_awake = KeepAwake()

    def beat_until(self, stop: threading.Event) -> None:
        while conn := await_ledger(str(self._settings.database_url), stop):
            try:
                with conn:
                    limit_patience(conn, check_compatible(conn).lease_seconds / 3)
                    while not stop.wait(self._beat(conn)):
                        pass
                    fleet.leave(conn, self._member.name)
                    return
            except psycopg.OperationalError as error:
                log.warning("Lost the ledger; reconnecting. %s", error)
                # The jobs' connections went the same way.
                self._pool.drain()

    def _check_model(self, conn: Connection, now: fleet.VaultModel) -> None:
        if replace(now, weights=None) != replace(self._joined_under, weights=None):
            raise RestartError("The hub's model has changed, and this worker will take it.")
        check_model(conn, self._member, now)
        self._runner.shelf.check(conn)

    def _beat(self, conn: Connection) -> float:
        """Returns the time to the next beat."""
        if not self._consumer.is_alive():
            fleet.leave(conn, self._member.name)
            raise RuntimeError("Celery's consumer has stopped.")
        terms = check_compatible(conn)
        try:
            self._check_model(conn, terms.model)
        except WikiwrightError:
            fleet.leave(conn, self._member.name)
            raise
        leases = list(self._runner.leases.values())
        jobs.renew_leases(conn, leases)
        resting = self._settings.mains_only and on_battery()
        fleet.report_alive(conn, self._member, accepting=not resting)
        just_worked = time.monotonic() - self._runner.last_active < _AWAKE_AFTER_WORK_SECONDS
        self._keep_awake.set(bool(leases) or (just_worked and not resting))
        return terms.lease_seconds / _BEATS_PER_LEASE
