"""How the real broker, ledger and committer scale, with a STAND-IN model of 200 ms a call.

    uv run python benchmarks/scale.py [--only throughput overhead ceiling growth ...]

Every chat adds to one popular article. All processes share this machine's cores.
"""

import argparse
import itertools
import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.vault.builders import add, edit
from tests.workers.rig import POPULAR, Rig, made_up_name, wait_for
from wikiwright.ledger.database import Connection, connect, open_pool
from wikiwright.ledger.queue import dispatch, fleet
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.ledger.reports.progress import read_outstanding
from wikiwright.servers import open_servers
from wikiwright.settings import Settings
from wikiwright.tasks.app import create_app
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.vault.writer import Writer
from wikiwright.workers.committer.loop import Committer
from wikiwright.workers.hub.dispatcher import Dispatcher
from wikiwright.workers.intake import import_paths

LATENCY = 0.2
GROWING = ["claims_on_one_page", "chats", "messages_in_one_chat"]
_edit_numbers = itertools.count()
WORKERS = "SELECT count(*) FROM workers"
JOBS_DONE = "SELECT count(*) FROM jobs WHERE state = 'done'"


def throughput(folder: Path, options: argparse.Namespace) -> dict:
    """A worker's model makes one call at a time, so N can make at best N / 0.2 a second."""
    rates, _ = _rates(folder, options.threads, options.workers, options.seconds)
    return {
        "calls_per_second": {count: round(rate, 2) for count, rate in rates.items()},
        "efficiency": {count: round(rate / count / rates[1], 3) for count, rate in rates.items()},
    }


def overhead(folder: Path, options: argparse.Namespace) -> dict:
    """With a single thread nothing hides behind the model, so all the rest shows as delay."""
    rates, job_rates = _rates(folder, 1, [1], options.seconds)
    return {
        # Queue, ledger, the stages' own code, and jobs without a call.
        "overhead_ms_per_call": round(1000 * (1 / rates[1] - LATENCY), 1),
        "overhead_ms_per_job": round(1000 * (1 - rates[1] * LATENCY) / job_rates[1], 1),
    }


def _rates(folder: Path, threads: int, workers: list[int], seconds: float) -> tuple[dict, dict]:
    """Calls and jobs a second, for each number of workers."""
    rates, job_rates = {}, {}
    with Rig(folder, threads=threads, lease_seconds=30) as rig:
        rig.start_hub()
        rig.start("worker")
        # Calibration happens once per model, so it is kept out of the measurement.
        rig.enqueue(range(4))
        rig.wait_until_idle()
        rig.switch("latency", LATENCY)
        rig.enqueue(range(4, 1000))
        running = 1
        for count in sorted({1, *workers}):
            for _ in range(count - running):
                rig.start("worker")
            running = count
            wait_for(lambda count=count: rig.value(WORKERS) == count, 600)
            time.sleep(3)
            began, jobs_before = time.time(), rig.value(JOBS_DONE)
            time.sleep(seconds)
            job_rates[count] = (rig.value(JOBS_DONE) - jobs_before) / (time.time() - began)
            ends = [float(line) for line in (rig.control / "calls").read_text().split()]
            ends = [end for end in ends if end >= began]
            rates[count] = (len(ends) - 1) / (max(ends) - min(ends))
            print(f"{count:3} workers: {rates[count]:.2f} calls/s, {job_rates[count]:.1f} jobs/s")
        assert rig.value("SELECT count(*) FROM jobs WHERE state = 'pending'"), "The work ran out."
        assert not rig.value("SELECT count(*) FROM jobs WHERE state = 'failed'")
    return rates, job_rates


def ceiling(folder: Path, options: argparse.Namespace) -> dict:
    """The stand-in's delay is shortened until calls come no faster. CPU time is taken there."""
    rates = {}
    with Rig(folder, threads=16, lease_seconds=30) as rig:
        hub, worker = rig.start_hub(), rig.start("worker")
        rig.enqueue(range(4))
        rig.wait_until_idle()
        rig.switch("latency", 0.04)
        rig.enqueue(range(4, 600))
        time.sleep(5)
        for latency in (0.04, 0.02, 0.01, 0):
            rig.switch("latency", latency)
            began, before = time.time(), (_calls(rig), rig.value(JOBS_DONE), _cpu(rig, hub, worker))
            time.sleep(options.seconds)
            calls, jobs = _calls(rig) - before[0], rig.value(JOBS_DONE) - before[1]
            spent = _cpu(rig, hub, worker) - before[2]
            rates[latency] = round(calls / (time.time() - began), 1)
        assert rig.value("SELECT count(*) FROM jobs WHERE state = 'pending'"), "The work ran out."
    per_call = {part: round(1000 * seconds / calls, 1) for part, seconds in spent.items()}
    return {
        "calls_per_second_by_delay": rates,
        "jobs_per_call": round(jobs / calls, 2),
        "cpu_ms_per_call": per_call | {"all": round(sum(per_call.values()), 1)},
    }


def _calls(rig: Rig) -> int:
    return (rig.control / "calls").read_text().count("\n")


def _cpu(rig: Rig, *commands) -> Counter:
    """Seconds, by part of the system."""
    servers, seconds = rig.servers(), Counter()
    roots = [psutil.Process(command.pid) for command in commands]
    roots += [server.daemon.process() for server in (servers.postgres, servers.redis)]
    for process in {each for root in roots for each in (root, *root.children())}:
        with suppress(psutil.Error):
            part = re.sub(r".*:run_|.*:", "", "".join(process.cmdline()[-1:]))
            seconds[process.name() if "python" not in process.name() else part] += sum(
                process.cpu_times()[:4]
            )
    return seconds


def growth(folder: Path, options: argparse.Namespace) -> dict:
    """Whole runs without delay: facts about one thing, chats about a thing each, one long chat."""
    costs: dict[str, dict[int, dict]] = {name: {} for name in options.grow}
    for size in (options.grow_from, 10 * options.grow_from):
        facts = [f"I use the {POPULAR} for {made_up_name(n).lower()} tea." for n in range(size)]
        talk = [
            f"I own a {made_up_name(n)} Lamp." if n % 10 == 0 else f"What is {n} squared?"
            for n in range(size)
        ]
        chats = {
            "claims_on_one_page": [[fact] for fact in facts],
            "chats": [[f"I own a {made_up_name(n)} Lamp. It is blue."] for n in range(size)],
            "messages_in_one_chat": [talk],
        }
        for name in options.grow:
            with Rig(folder / f"{name}-{size}", threads=16, lease_seconds=30) as rig:
                costs[name][size] = _cost_of(rig, chats[name])
            print(f"{size:5} {name}: {costs[name][size]}")
    return costs


def _cost_of(rig: Rig, said: list[list[str]]) -> dict:
    commands = rig.start_hub(), rig.start("worker")
    rig.enqueue(range(2))
    rig.wait_until_idle()
    turns = ([[("user", text), ("assistant", "Good.")] for text in chat] for chat in said)
    chats = ([{"role": r, "content": c} for turn in chat for r, c in turn] for chat in turns)
    path = rig.control / "grown.jsonl"
    path.write_text(
        "".join(json.dumps({"id": str(n), "messages": chat}) + "\n" for n, chat in enumerate(chats))
    )
    began, calls, before = time.time(), _calls(rig), _cpu(rig, *commands)
    with open_pool(rig.urls["database_url"]) as pool:
        import_paths(pool, [path])
        with pool.connection() as conn:
            while (left := read_outstanding(conn)).jobs or left.commits:
                time.sleep(0.5)
    spent = _cpu(rig, *commands) - before
    return {
        "seconds": round(time.time() - began, 1),
        "calls": _calls(rig) - calls,
        "cpu_seconds": round(sum(spent.values()), 1),
        "by_part": {part: round(seconds, 1) for part, seconds in spent.items()},
    }


def failover(folder: Path, options: argparse.Namespace) -> dict:
    """With the default lease, one worker is killed mid-call while another's call drags on."""
    with Rig(folder, lease_seconds=None, threads=2) as rig:
        rig.start_hub()
        workers = [rig.start("worker"), rig.start("worker")]
        wait_for(lambda: rig.value(WORKERS) == 2)
        rig.enqueue(range(2))
        rig.wait_until_idle()
        rig.switch("hold", "on")
        for number in range(2, 8):
            if len(list(rig.control.glob("holding-*"))) < 2:
                rig.enqueue([number])
                time.sleep(1)
        doomed = rig.child(workers[0], "model_worker").pid
        leases = """
            SELECT array_agg(fence) FROM jobs JOIN workers ON name = worker
            WHERE state = 'running' AND (pid = %s) = %s
        """
        slow = rig.value(leases, doomed, False)
        # A further worker has room for the dead one's jobs.
        rig.start("worker", threads=8)
        wait_for(lambda: rig.value(WORKERS) == 3)
        rig.kill(workers[0])
        killed_at = time.monotonic()
        wait_for(
            lambda: rig.value("SELECT count(*) FROM jobs WHERE state = 'running' AND losses > 0")
        )
        seconds = time.monotonic() - killed_at
        time.sleep(10)
        kept = rig.value("SELECT count(*) FROM jobs WHERE fence = ANY(%s)", slow)
    print(f"A dead worker's job ran elsewhere after {seconds:.1f} s")
    return {"failover_seconds": round(seconds, 1), "slow_calls_taken_away": len(slow) - kept}


def dispatch_cost(folder: Path, options: argparse.Namespace) -> dict:
    """One round sends 16 jobs from a backlog of 10,000: read, plan, mark and publish."""
    milliseconds = {}
    with (
        open_servers(Settings(home=folder, vault=None, lease_seconds=3600)) as servers,
        servers.pool.connection() as conn,
        connect(servers.settings.database_url) as own,
    ):
        app = create_app(servers.settings.redis_url)
        dispatch.become_dispatcher(own)
        dispatcher = Dispatcher(own, app, app.connection_for_write(), servers.settings)
        conn.execute("INSERT INTO meta_pages (name, text) VALUES ('Chunking', '')")
        fleet.set_terms(conn, "any", 3600)
        fleet.report_alive(conn, fleet.Member("idle", "", 0, "", 8, [], "any"), accepting=True)
        add_jobs(conn, (NewJob("read", str(number), None) for number in range(10_000)))
        for finished in (0, options.finished_jobs):
            conn.execute(
                "INSERT INTO jobs (stage, key, state, worker, finished_at)"
                " SELECT 'old', n::text, 'done', 'idle', now() FROM generate_series(1, %s) n",
                [finished],
            )
            conn.execute("CHECKPOINT")
            times = []
            for _ in range(200):
                began = time.perf_counter()
                assert dispatcher.send_round() == 16
                dispatcher.sweep()
                times.append(time.perf_counter() - began)
                conn.execute(
                    "UPDATE jobs SET state = 'done' WHERE state = 'pending' AND worker > ''"
                )
            milliseconds[finished] = round(1000 * statistics.median(times), 2)
            print(f"{finished:9,} finished jobs: {milliseconds[finished]} ms a round")
    return {"dispatch_round_ms": milliseconds}


def committer_cost(folder: Path, options: argparse.Namespace) -> dict:
    """Edits to random articles: from a backlog, and one to a commit."""
    vault = folder / "wiki"
    prepare_vault(vault)
    chooser = random.Random(1)
    per_second, alone_ms, made = {}, {}, 0
    with (
        open_servers(Settings(home=folder / "home", vault=vault)) as servers,
        servers.pool.connection() as conn,
    ):
        committer = Committer(Writer(vault), conn)
        committer.start()

        def land(articles) -> float:
            with conn.transaction():
                for article in articles:
                    _queue_edit(conn, article, f"{chooser.getrandbits(64):x}")
            began = time.perf_counter()
            while committer.step():
                pass
            return time.perf_counter() - began

        for size in options.articles:
            land(range(made, size))
            made = size
            per_second[size] = round(1000 / land(chooser.choices(range(size), k=1000)), 1)
            alone = [land([chooser.randrange(size)]) for _ in range(30)]
            alone_ms[size] = round(1000 * statistics.median(alone), 1)
            print(
                f"{size:7,} articles: {per_second[size]} edits/s, {alone_ms[size]} ms for one alone"
            )
        assert conn.execute("SELECT bool_and(state = 'landed') FROM edits").fetchone() == (True,)
    return {"edits_per_second": per_second, "lone_edit_ms": alone_ms}


def _queue_edit(conn: Connection, article: int, claim_id: str) -> None:
    title = f"{made_up_name(article)} Lamp {article}"
    # A conversation is cited by five articles, and its source page is rebuilt from all of them.
    chat = f"c{next(_edit_numbers) // 5}"
    text = f"The user polished the {title} with {claim_id}."
    queued = edit(title, add(claim_id, text, "Care", chat=chat))
    conn.execute(
        "INSERT INTO entities (id, name) VALUES (%s, %s) ON CONFLICT DO NOTHING",
        [queued.entity, title],
    )
    add_edit(conn, queued.model_copy(update={"id": claim_id}), None, None)


PARTS = {
    "throughput": throughput,
    "overhead": overhead,
    "ceiling": ceiling,
    "growth": growth,
    "failover": failover,
    "dispatch": dispatch_cost,
    "committer": committer_cost,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--threads", type=int, default=4, help="Celery threads in each worker")
    parser.add_argument("--seconds", type=float, default=15, help="for each number of workers")
    parser.add_argument("--articles", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--grow-from", type=int, default=200)
    parser.add_argument("--grow", choices=GROWING, nargs="+", default=GROWING)
    parser.add_argument("--finished-jobs", type=int, default=1_000_000)
    options = parser.parse_args()
    result = {"model": "stand-in", "cores": os.cpu_count()}
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            result |= PARTS[name](Path(folder), options)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
