"""The private Redis. It keeps nothing on disk: the dispatcher re-sends whatever it loses."""

import signal
import socket
import ssl
from pathlib import Path
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from wikiwright.errors import WikiwrightError
from wikiwright.home import write_private
from wikiwright.servers.certificate import ensure_certificate
from wikiwright.servers.daemon import Daemon
from wikiwright.servers.postgres import addresses
from wikiwright.servers.state import ServerState

WORKER = "worker"


class BrokerUnreachableError(WikiwrightError):
    """Redis is down, out of reach, or refused the login."""


def tls_query(certificate: Path) -> str:
    """The URL options that pin a certificate."""
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "false"}
    return urlencode({**options, "ssl_ca_certs": certificate}, quote_via=quote)


class PinnedConnection(redis.SSLConnection):
    """Trusts a given certificate alone. redis-py would also trust every public authority."""

    def _wrap_socket_with_ssl(self, sock: socket.socket) -> ssl.SSLSocket:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.load_verify_locations(self.ca_certs)
        return context.wrap_socket(sock)


def is_pinned(url: str) -> bool:
    options = parse_qs(urlsplit(url).query)
    return "ssl_ca_certs" in options and options.get("ssl_check_hostname") == ["false"]


def connect_broker(url: str) -> redis.Redis:
    """A client that has answered a ping."""
    try:
        client = redis.Redis.from_url(
            url, socket_timeout=5, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0)
        )
        if is_pinned(url):
            client.connection_pool.connection_class = PinnedConnection
        client.ping()
    except ValueError:
        raise WikiwrightError(
            "The Redis URL is malformed. Write it as redis://:PASSWORD@HOST:PORT/0."
        ) from None
    except redis.RedisError as error:
        raise BrokerUnreachableError(
            f"Can't reach Redis: {str(error).rstrip('.')}. "
            "Check that it is running and that its address and password are right."
        ) from error
    return client


class Redis:
    def __init__(self, folder: Path) -> None:
        self.daemon = Daemon("redis", folder)
        self._folder = folder

    def url(self, state: ServerState) -> str:
        address = f"default:{state.owner_password}@127.0.0.1:{state.redis_port}/0"
        if state.listen:
            return f"rediss://{address}?{tls_query(self._folder / 'hub.crt')}"
        return f"redis://{address}"

    def start(self, programs: Path, state: ServerState) -> None:
        lines = [f"bind {' '.join(addresses(state))}", f"requirepass {state.owner_password}"]
        lines += ['save ""', "appendonly no", "tcp-keepalive 30"]
        if state.listen:
            certificate, key = ensure_certificate(self._folder)
            lines += ["port 0", f"tls-port {state.redis_port}", "tls-auth-clients no"]
            lines += [f"tls-cert-file {certificate.name}", f"tls-key-file {key.name}"]
            lines += [f"user {WORKER} on >{state.worker_password} ~* &* +@all -@dangerous"]
        else:
            lines += [f"port {state.redis_port}"]
        write_private(self._folder / "redis.conf", "\n".join(lines) + "\n")
        self.daemon.start(
            [str(programs / "redis-server"), "redis.conf"],
            lambda: self.answers(state),
            cwd=self._folder,
            env={"LC_ALL": "C"},
        )

    def answers(self, state: ServerState) -> bool:
        try:
            connect_broker(self.url(state)).close()
        except BrokerUnreachableError:
            return False
        return True

    def stop(self) -> None:
        self.daemon.stop(signal.SIGTERM)
