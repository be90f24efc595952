"""Runs a committer that kills itself on reaching a method: VAULT DATABASE_URL CLASS METHOD."""

import os
import signal
import sys
from pathlib import Path

from tests.vault.builders import drain
from wikiwright.ledger.database import connect
from wikiwright.ledger.queue import edits as queue
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.write.journal import Journal

if __name__ == "__main__":
    vault, url, holder, method = sys.argv[1:]
    holders = {"Journal": Journal, "Repository": Repository, "queue": queue}
    setattr(holders[holder], method, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    drain(Path(vault), connect(url))
