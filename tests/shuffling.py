"""Runs a desk's jobs in a seeded random order, as so many workers might."""

import random

from wikiwright.inference.engine import Usage
from wikiwright.ledger.queue import jobs
from wikiwright.ledger.queue.dispatch import UNBLOCKED
from wikiwright.ledger.reports.progress import ledger_time
from wikiwright.settings import Settings
from wikiwright.tasks.pipeline import STEPS
from wikiwright.tasks.work import Work
from wikiwright.workers.hub.passes import plan_for, run_pass

_READY = f"SELECT id FROM jobs j WHERE state = 'pending' AND {UNBLOCKED} ORDER BY id"


def shuffled_run(desk, seed, workers, engine=None, adapted=dict, embedder="none"):
    """A worker reads the ledger when it takes a job, and writes to it some time later.

    The committer steps in at random, and the librarian comes last. Returns the pages.
    """
    chooser, conn = random.Random(seed), desk.conn

    def begin(id):
        conn.execute("UPDATE jobs SET worker = 'desk' WHERE id = %s", (id,))
        lease = jobs.take_lease(conn, id, "desk")
        work = Work(desk.pool, lease.job, engine or desk.model, adapted, embedder)
        return lease, work, STEPS[lease.job.stage](work)

    def work_off():
        running = []
        while True:
            ready = [id for (id,) in conn.execute(_READY)]
            if ready and len(running) < workers:
                running.append(begin(chooser.choice(ready)))
                continue
            if not running:
                return
            lease, work, effect = running.pop(chooser.randrange(len(running)))
            with conn.transaction():
                jobs.finish_job(conn, lease, jobs.Receipt("", Usage(), work.messages, work.claims))
                effect(conn)
            if chooser.random() < 0.05:
                desk.committer.land_pending(limit=chooser.randint(1, 8))

    work_off()
    desk.settle()
    assert not conn.execute("SELECT stage FROM jobs WHERE state <> 'done'").fetchall()
    run_pass(conn, desk.ask, work_off, plan_for(Settings(), ledger_time(conn)))
    files = (path for path in desk.root.rglob("*.md") if ".git" not in path.parts)
    return {path.relative_to(desk.root).as_posix(): path.read_text() for path in files}
