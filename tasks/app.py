"""The Celery app: one named task per stage, each taking a job's id and nothing else."""

import os
import ssl
from collections.abc import Callable, Iterable
from typing import Any

from celery import Celery
from kombu.transport import redis as redis_transport
from kombu.utils.url import parse_url

from wikiwright.servers.broker import PinnedConnection, is_pinned


class _PinnedChannel(redis_transport.Channel):  # type: ignore[misc]
    connection_class_ssl = PinnedConnection


class PinnedTransport(redis_transport.Transport):  # type: ignore[misc]
    Channel = _PinnedChannel


def task_name(stage: str) -> str:
    return f"wikiwright.{stage}"


def queue_name(worker: str) -> str:
    """Each worker has a queue of its own, so that the dispatcher decides who runs what."""
    return f"wikiwright.to.{worker}"


def create_app(redis_url: str) -> Celery:
    # These are meant for some other project's Celery, and would outrank what is set here.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("wikiwright", fixups=[])
    app.conf.update(
        broker_url=redis_url,
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        # The ledger finds lost messages and sends them again, so the broker needn't try.
        task_publish_retry=False,
        broker_transport_options={
            "ack_emulation": False,
            "socket_timeout": 5,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
            "health_check_interval": 5,
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        # The dispatcher keeps each queue short.
        worker_prefetch_multiplier=0,
        worker_enable_prefetch_count_reduction=False,
        worker_send_task_events=True,
        worker_disable_rate_limits=True,
        worker_hijack_root_logger=False,
    )
    if redis_url.startswith("rediss:"):
        # Left to itself, Celery would accept any certificate.
        options = {"ssl_cert_reqs": ssl.CERT_REQUIRED, **parse_url(redis_url).get("ssl", {})}
        app.conf.broker_use_ssl = options
        if is_pinned(redis_url):
            app.conf.broker_transport = f"{__name__}:PinnedTransport"
    return app


def register_tasks(app: Celery, stages: Iterable[str], run_job: Callable[[int], str]) -> None:
    def run(job_id: int) -> str:
        return run_job(int(job_id))

    for stage in stages:
        app.task(name=task_name(stage), shared=False, lazy=False)(run)


def send_job(app: Celery, producer: Any, job_id: int, stage: str, worker: str) -> None:
    # The nameless exchange needs no binding, so a flushed Redis still routes it.
    app.send_task(
        task_name(stage),
        args=[job_id],
        queue=queue_name(worker),
        producer=producer,
        declare=[],
        ignore_result=True,
    )
