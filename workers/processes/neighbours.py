"""The other workers on this machine."""

import secrets
from contextlib import suppress
from pathlib import Path

import psutil

from wikiwright.home import write_private
from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue import fleet
from wikiwright.servers.daemon import is_running


def machine_name(home: Path) -> str:
    """A mark drawn once. A Mac's host name changes with its network, and two can share one."""
    path = home / "machine-id"
    if not path.exists():
        write_private(path, secrets.token_hex(8))
    # A home that was copied to another machine has the same mark, in another file.
    return f"{path.read_text().strip()}/{path.stat().st_ino}"


def bury_dead_workers(conn: Connection, machine: str) -> int:
    """Frees the jobs of this machine's dead workers, and returns how many still live."""
    living = 0
    for name, pid in fleet.workers_on(conn, machine).items():
        with suppress(psutil.NoSuchProcess):
            if is_running(psutil.Process(pid)):
                living += 1
                continue
        fleet.declare_dead(conn, name)
    return living
