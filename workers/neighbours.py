"""The other workers on this machine."""

import socket
from contextlib import suppress

import psutil

from wikiwright.ledger import fleet
from wikiwright.ledger.database import Connection
from wikiwright.servers.daemon import is_running


def bury_dead_workers(conn: Connection) -> int:
    """Frees the jobs of this machine's dead workers, and returns how many still live."""
    living = 0
    for name, pid in fleet.workers_on(conn, socket.gethostname()).items():
        with suppress(psutil.NoSuchProcess):
            if is_running(psutil.Process(pid)):
                living += 1
                continue
        fleet.declare_dead(conn, name)
    return living
