"""Serving the page beside the hub."""

import socket
import threading

import uvicorn

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import open_pool
from wikiwright.settings import Settings
from wikiwright.web.address import certificate_of, is_loopback
from wikiwright.web.app import create_app


def serve(settings: Settings, stop: threading.Event) -> None:
    """Serves until `stop` is set. `settings` names the vault and the ledger."""
    if not (settings.vault and settings.database_url):
        raise WikiwrightError("The web page needs a vault and a ledger. Start `wikiwright hub`.")
    with _listen(settings) as listener, open_pool(settings.database_url) as pool:
        config = uvicorn.Config(
            create_app(settings, settings.vault, pool),
            # The access log would hold article names and searches.
            access_log=False,
            log_config=None,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            ssl_certfile=certificate_of(settings),
            timeout_graceful_shutdown=3,
        )
        server = uvicorn.Server(config)
        # Off the main thread, uvicorn leaves the hub's signal handlers alone.
        thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            while not stop.wait(0.5):
                if not thread.is_alive():
                    raise WikiwrightError("The web page stopped. Restart the hub.")
        finally:
            server.should_exit = True
            thread.join()


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.web_host, settings.web_port
    if not is_loopback(host) and not settings.web_password:
        raise WikiwrightError(
            f"The web page would be open to a network on {host}. "
            "Set WIKIWRIGHT_WEB_PASSWORD, or leave WIKIWRIGHT_WEB_HOST unset."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise WikiwrightError(
            f"The web page can't listen on {host}:{port} ({error.strerror}). "
            "Set WIKIWRIGHT_WEB_PORT to a free port."
        ) from error
    # Or each small answer waits 40 ms for an acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
