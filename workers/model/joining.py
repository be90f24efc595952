"""A machine's side of working for a hub: finding it, and keeping a model worker alive."""

import logging
import time
from pathlib import Path
from typing import NoReturn

from wikiwright.errors import WikiwrightError
from wikiwright.home import write_private
from wikiwright.servers.invitation import Invitation
from wikiwright.settings import Settings
from wikiwright.workers.hub.running import local_hub_urls
from wikiwright.workers.processes.supervisor import MODEL_WORKER, Supervisor

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5


def save_secret(home: Path, secret: str) -> None:
    write_private(_saved_secret(home), Invitation.decode(secret).encode())


def find_hub(settings: Settings) -> dict[str, str] | None:
    """A given secret, then named servers, then this home's own hub, then the last secret used."""
    if settings.join:
        return Invitation.decode(settings.join).urls(settings.home)
    if settings.database_url and settings.redis_url:
        return {"database_url": settings.database_url, "redis_url": settings.redis_url}
    if urls := local_hub_urls(settings.home):
        return urls
    if _saved_secret(settings.home).exists():
        return Invitation.decode(_saved_secret(settings.home).read_text()).urls(settings.home)
    if settings.database_url or settings.redis_url:
        raise WikiwrightError(
            "A worker needs both servers. Set WIKIWRIGHT_DATABASE_URL and WIKIWRIGHT_REDIS_URL."
        )
    return None


def joined_hub(settings: Settings) -> dict[str, str] | None:
    """The servers of another machine's hub, if this machine has joined one and keeps no vault."""
    if settings.join or (_saved_secret(settings.home).exists() and not settings.vault):
        return find_hub(settings)
    return None


def run_worker(settings: Settings) -> NoReturn:
    """Runs until it is interrupted, or the hub refuses it."""
    if not (urls := find_hub(settings)):
        log.warning("Waiting for `wikiwright hub` on this machine. For another's, use --join.")
    while True:
        if urls:
            _work_for(settings, urls)
        time.sleep(_TICK_SECONDS)
        urls = find_hub(settings)


def _work_for(settings: Settings, urls: dict[str, str]) -> None:
    """Returns if this home's hub comes back at other addresses."""
    is_local = urls == local_hub_urls(settings.home)
    filled = settings.model_copy(update=urls)
    with Supervisor(filled, gives_up="when_refused", log_to_files=False) as supervisor:
        supervisor.start(MODEL_WORKER)
        while not is_local or local_hub_urls(settings.home) in (None, urls):
            time.sleep(_TICK_SECONDS)
            supervisor.tend()


def _saved_secret(home: Path) -> Path:
    return home / "joined-hub"
