"""How long a wikify pass takes, by the size of the vault and by how many articles changed.

    uv run python -m benchmarks.wikify [--articles 1000 10000] [--changed 10 100]

Real git, Postgres and committer. Jobs run in this process on a STAND-IN model that takes no time,
so the figures are wikify's own cost, and `calls` says what a real model would add.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.committer import Author
from tests.scripted_model import ScriptedModel
from wikiwright.ledger.queue import requests, upkeep
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.ledger.reports import progress
from wikiwright.servers import open_ledger
from wikiwright.settings import Settings
from wikiwright.tasks.pipeline import STEPS
from wikiwright.tasks.runner import Runner
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.vault.writer import Writer
from wikiwright.workers.committer.loop import Committer
from wikiwright.workers.committer.upkeep import FinishRound
from wikiwright.workers.hub.passes import plan_for, run_pass

_REPEATS = 3
_NEXT_JOB = """
    UPDATE jobs SET worker = 'bench' WHERE id = (
        SELECT id FROM jobs WHERE state = 'pending' AND worker IS NULL LIMIT 1
    ) RETURNING id"""


def measure(articles: int, changes: list[int], folder: Path) -> dict:
    author, vault, chooser = Author(articles), folder / "vault", random.Random(1)
    prepare_vault(vault)
    writer = Writer(vault)
    writer.catch_up()
    for start in range(0, articles, 1000):
        writer.land([author.edit(n, 2) for n in range(start, min(articles, start + 1000))])
    settings, model, results = Settings(home=folder / "home", vault=vault), ScriptedModel(), {}
    with open_ledger(settings) as pool, pool.connection() as conn:
        committer = Committer(writer, conn)
        committer.start()
        runner = Runner(pool, model, STEPS, "bench", settings)

        def work() -> None:
            while job := conn.execute(_NEXT_JOB).fetchone():
                runner.run(job[0])

        def timed_pass(changed: int) -> tuple[float, int]:
            for number in chooser.sample(range(articles), changed):
                add_edit(conn, author.edit(number, 2), None, None)
            while committer.step():
                pass
            model.asked.clear()
            began, plan = time.perf_counter(), plan_for(settings, progress.ledger_time(conn))
            run_pass(conn, partial(_ask, committer), work, plan)
            return time.perf_counter() - began, len(model.asked)

        # Skips the first full pass, but not the series that it would start for the whole vault.
        for _ in range(2):
            upkeep.mark_tidy(conn, upkeep.untidy(conn, None)[1:])
            _ask(committer, plan_for(settings, progress.ledger_time(conn)))
            work()
            _ask(committer, FinishRound())
        upkeep.mark_tidy(conn, upkeep.untidy(conn, None))
        conn.execute("VACUUM ANALYZE")
        for changed in [0, *changes]:
            seconds, calls = zip(*(timed_pass(changed) for _ in range(_REPEATS)), strict=True)
            results[f"{changed} changed"] = {
                "seconds": round(statistics.median(seconds), 2),
                "calls": statistics.median(calls),
            }
    began = time.perf_counter()
    Writer(vault).catch_up()
    return results | {"seconds_to_read_records": round(time.perf_counter() - began, 2)}


def _ask(committer: Committer, request) -> dict:
    id = requests.add_request(committer.conn, request.model_dump(mode="json"))
    committer.serve_request()
    is_done, summary = requests.collect_outcome(committer.conn, id)
    assert is_done, summary
    return summary


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--changed", type=int, nargs="+", default=[10, 100])
    options = parser.parse_args()
    measured = {}
    for size in options.articles:
        with tempfile.TemporaryDirectory() as scratch:
            measured[size] = measure(size, options.changed, Path(scratch))
    print(json.dumps(measured))
