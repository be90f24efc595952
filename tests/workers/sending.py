"""Jobs sent one round at a time, so that a test can look between the rounds."""

from contextlib import suppress

from wikiwright.ledger.queue import dispatch
from wikiwright.tasks import runner
from wikiwright.tasks.pipeline import STEPS


def send_all(desk):
    """Runs each job that is ready once, whatever its backoff. Returns how many there were."""
    desk.conn.execute("UPDATE jobs SET not_before = NULL WHERE state = 'pending'")
    ready = dispatch.read_candidates(desk.conn, list(STEPS), "scripted", 1000)
    for job in ready:
        dispatch.mark_sent(desk.conn, {job.id: "desk"})
        with suppress(runner.JobFailedError):
            desk.runner.run(job.id)
    return len(ready)


def raising(error):
    def rule(question):
        raise error

    return rule
