"""The hub's side of joining: letting workers in, and changing the secret."""

import re
import socket
import subprocess
import sys
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.home import write_private
from wikiwright.ledger.database import connect
from wikiwright.ledger.roles import admit_workers, disconnect_workers
from wikiwright.servers.broker import WORKER, connect_broker
from wikiwright.servers.certificate import ensure_certificate
from wikiwright.servers.invitation import HOST_PATTERN, Invitation
from wikiwright.servers.private import PrivateServers
from wikiwright.servers.state import new_secret
from wikiwright.settings import Settings


def invitation_file(home: Path) -> Path:
    return home / "join-secret"


def invite(settings: Settings) -> Invitation:
    """`settings` holds the URLs of private servers that are open to a network."""
    host = settings.host_name or _own_host_name()
    if not re.fullmatch(HOST_PATTERN, host):
        raise WikiwrightError(f"{host!r} is no host name. Give one with --host-name.")
    servers = PrivateServers(settings)
    with servers.locked() as state, connect(str(settings.database_url)) as conn:
        admit_workers(conn, state.worker_password)
        invitation = Invitation(
            host=host,
            postgres_port=state.postgres_port,
            redis_port=state.redis_port,
            database=conn.info.dbname,
            password=state.worker_password,
            certificate=ensure_certificate(servers.folder)[0].read_text(),
        )
        write_private(invitation_file(settings.home), invitation.encode())
    return invitation


def read_invitation(home: Path) -> Invitation:
    if not invitation_file(home).exists():
        raise WikiwrightError(
            "This hub has never been opened to a network. Start it with `wikiwright hub --listen`."
        )
    return Invitation.decode(invitation_file(home).read_text())


def rotate_secret(settings: Settings) -> Invitation:
    """Every joined worker is thrown out at once. A hub that is stopped takes it up when started."""
    invitation = read_invitation(settings.home)
    servers = PrivateServers(settings)
    with servers.locked() as state:
        state.worker_password = invitation.password = new_secret()
        state.save(servers.folder)
        write_private(invitation_file(settings.home), invitation.encode())
        if servers.postgres.daemon.process():
            with connect(servers.postgres.url(state, invitation.database)) as conn:
                admit_workers(conn, state.worker_password)
                disconnect_workers(conn)
        if state.listen and servers.redis.daemon.process():
            with connect_broker(servers.redis.url(state)) as broker:
                broker.execute_command(
                    "ACL", "SETUSER", WORKER, "resetpass", f">{invitation.password}"
                )
                broker.client_kill_filter(user=WORKER)
    return invitation


def _own_host_name() -> str:
    # A Mac's host name follows the network it is on. Its Bonjour name doesn't.
    if sys.platform == "darwin":
        asked = subprocess.run(
            ["/usr/sbin/scutil", "--get", "LocalHostName"], capture_output=True, text=True
        )
        if asked.returncode == 0:
            return f"{asked.stdout.strip()}.local"
    return socket.gethostname()
