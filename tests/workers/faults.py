"""The faults that the promise covers, and a fleet to inflict them on."""

import os
import resource
import signal
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import redis

from tests.workers.network import Echo, Proxy
from tests.workers.rig import POPULAR, wait_for
from wikiwright.servers.daemon import is_running
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.writer import held_still

_COMMIT_POINTS = {
    "before_the_write": "before-fast-import",
    "before_the_git_commit": "before-update-ref",
    "after_the_git_commit": "after-update-ref",
    "before_the_ledger_commit": "after-update-index",
}
FAULTS = [
    "flush_redis",
    "kill_redis",
    "kill_postgres",
    "restart_postgres",
    "kill_worker_mid_call",
    "freeze_worker_past_its_lease",
    "drop_connections_silently",
    "kill_dispatcher",
    *(f"kill_committer_{point}" for point in _COMMIT_POINTS),
    "leave_stale_index_lock",
    "start_second_committer",
    "kill_hub",
    "kill_hub_and_servers",
    "reset_the_vault",
    "empty_an_article",
    "leave_a_conflicted_copy",
    "leave_a_merge_open",
    *(["fail_the_committers_writes"] if sys.platform == "linux" else []),
]


class TroubledFleet:
    """A hub and two workers, every message delivered twice, and always some work under way."""

    def __init__(self, rig, chats_per_batch=2):
        self.rig, self._batch = rig, chats_per_batch
        self.chats = 0
        rig.start_hub()
        self.echo = Echo(rig.urls["redis_url"])
        self._proxies = {name: Proxy(url) for name, url in rig.urls.items()}
        proxied = {name: proxy.url for name, proxy in self._proxies.items()}
        self._workers = [rig.start("worker", **proxied), rig.start("worker", **rig.urls)]
        wait_for(lambda: rig.value("SELECT count(*) FROM workers") == 2)
        self._feed()
        rig.wait_until_idle()
        rig.switch("latency", 0.02)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.echo.close()
        for proxy in self._proxies.values():
            proxy.close()

    def suffer(self, fault):
        """Strikes while work is moving."""
        done = self._jobs_done()
        self._work_until(lambda: self._jobs_done() > done)
        self._keep_fed()
        if point := _COMMIT_POINTS.get(fault.removeprefix("kill_committer_")):
            self.rig.switch(point, "armed")
            self._work_until(lambda: not (self.rig.control / point).exists())
        else:
            getattr(self, fault)()

    def settle(self):
        self.rig.switch("latency", 0)
        self.rig.wait_until_idle()

    def flush_redis(self):
        def flushed():
            with suppress(redis.RedisError), redis.Redis.from_url(self.rig.urls["redis_url"]) as db:
                return db.flushall()

        # Frozen workers let messages pile up, so that there are some to lose.
        frozen = [self._child(worker, "model_worker") for worker in self._workers]
        for worker in frozen:
            worker.suspend()
        self._feed()
        wait_for(flushed)
        for worker in frozen:
            worker.resume()

    def kill_redis(self):
        self._end(wait_for(self.rig.servers().redis.daemon.process), signal.SIGKILL)

    def kill_postgres(self):
        self._end(wait_for(self.rig.servers().postgres.daemon.process), signal.SIGKILL)

    def restart_postgres(self):
        self._end(wait_for(self.rig.servers().postgres.daemon.process), signal.SIGINT)

    def kill_worker_mid_call(self):
        self._catch_mid_call().kill()
        self.rig.switch("hold", None)

    def freeze_worker_past_its_lease(self):
        worker = self._catch_mid_call()
        worker.suspend()
        self.rig.switch("hold", None)
        holding = """
            SELECT EXISTS (SELECT FROM workers WHERE pid = %s) OR EXISTS (
                SELECT FROM jobs
                WHERE state = 'running' AND worker NOT IN (SELECT name FROM workers))
        """
        wait_for(lambda: not self.rig.value(holding, worker.pid))
        worker.resume()

    def drop_connections_silently(self):
        for proxy in self._proxies.values():
            proxy.go_silent()

    def wait_for_both_workers_to_work(self):
        since = self.rig.value("SELECT now()")
        query = "SELECT count(DISTINCT worker) FROM jobs WHERE state = 'done' AND sent_at > %s"
        self._work_until(lambda: self.rig.value(query, since) >= 2)

    def kill_dispatcher(self):
        self._child(self.rig.hub, "dispatcher").kill()

    def leave_stale_index_lock(self):
        lock = self.rig.vault / ".git" / "index.lock"

        def created():
            with suppress(FileExistsError):
                lock.touch(exist_ok=False)
                return True

        wait_for(created)
        self._work_until(lambda: not lock.exists())

    def start_second_committer(self):
        second = self.rig.start("run")
        self._work_until(lambda: second.poll() is not None or self.rig.child(second, "committer"))
        self._child(self.rig.hub, "committer").kill()
        landed = self._edits("landed")
        self._work_until(lambda: self._edits("landed") > landed)
        self.rig.kill(second)

    def kill_hub(self):
        self.rig.kill(self.rig.hub)
        self.rig.start_hub()

    def kill_hub_and_servers(self):
        servers = self.rig.servers()
        running = [wait_for(server.daemon.process) for server in (servers.postgres, servers.redis)]
        self.rig.kill(self.rig.hub)
        for server in running:
            self._end(server, signal.SIGKILL)
        self.rig.start_hub()

    def fail_the_committers_writes(self):
        """No file may grow, as on a full disk. test_isolated.py fills a real one."""
        landed = self._edits("landed")
        self._work_until(lambda: self._edits("landed") > landed)
        committer = self._child(self.rig.hub, "committer")
        usual = committer.rlimit(resource.RLIMIT_FSIZE)
        committer.rlimit(resource.RLIMIT_FSIZE, (64, usual[1]))
        self._work_until(lambda: self._edits("pending"))
        time.sleep(0.5)
        with suppress(psutil.NoSuchProcess):
            committer.rlimit(resource.RLIMIT_FSIZE, usual)

    def reset_the_vault(self):
        with self._between_commits() as git:
            # Never back to before the first commit, which made it a vault.
            commits = git("rev-list", "--max-count=4", "HEAD").split()
            git("reset", "--quiet", "--hard", commits[-1])

    def empty_an_article(self):
        page = self._popular_page()
        with self._between_commits():
            page.write_bytes(b"")
            os.utime(page, (1e9, 1e9))
        self._work_until(lambda: self._notice("%is empty%"))
        with self._between_commits() as git:
            git("restore", str(page))
            os.utime(page, (1e9, 1e9))
        self._work_until(lambda: not self._notice("%is empty%"))

    def leave_a_conflicted_copy(self):
        page = self._popular_page()
        copy = page.with_stem(f"{page.stem} (conflicted copy 2026-06-01)")
        copy.write_bytes(page.read_bytes())
        os.utime(copy, (1e9, 1e9))
        self._work_until(lambda: self._notice("%sync tool%"))
        copy.unlink()

    def leave_a_merge_open(self):
        marker = self.rig.vault / ".git" / "MERGE_HEAD"
        with self._between_commits() as git:
            marker.write_text(git("rev-parse", "HEAD"))
        self._work_until(lambda: self._notice("%merge is under way%"))
        marker.unlink()

    def _popular_page(self):
        page = self.rig.vault / "articles" / f"{POPULAR.replace(' ', '_')}.md"
        self._work_until(lambda: not self._edits("pending") and page.exists())
        return page

    @contextmanager
    def _between_commits(self):
        """An owner's git command fails, and is typed again, while another one holds the index."""
        repository = Repository(self.rig.vault)
        while True:
            with held_still(self.rig.vault):
                if not any(
                    (repository.git_dir / name).exists()
                    for name in ("index.lock", "wikiwright/journal")
                ):
                    yield repository.run
                    return
            self._keep_fed()
            time.sleep(0.05)

    def _notice(self, pattern):
        return self.rig.value("SELECT count(*) FROM notices WHERE text LIKE %s", pattern)

    def _catch_mid_call(self):
        for old in self.rig.control.glob("holding-*"):
            old.unlink()
        self.rig.switch("hold", "on")
        # Of a new chat, some call is sure not to have a stored answer.
        self._feed()

        def caught():
            for supervisor in self._workers:
                worker = self.rig.child(supervisor, "model_worker")
                if worker and (self.rig.control / f"holding-{worker.pid}").exists():
                    return worker

        return wait_for(caught)

    def _child(self, process, role):
        return wait_for(lambda: self.rig.child(process, role))

    def _end(self, process, how):
        process.send_signal(how)
        wait_for(lambda: not is_running(process))

    def _work_until(self, condition):
        """A committer rests while jobs are open, so more work waits for its edits to land."""
        wait_for(lambda: condition() or (not self._edits("pending") and self._keep_fed()))

    def _keep_fed(self):
        if not self.rig.value("SELECT count(*) FROM jobs WHERE state IN ('pending', 'running')"):
            self._feed()

    def _feed(self):
        self.rig.enqueue(range(self.chats, self.chats + self._batch))
        self.chats += self._batch

    def _jobs_done(self):
        return self.rig.value("SELECT count(*) FROM jobs WHERE state = 'done'")

    def _edits(self, state):
        return self.rig.value("SELECT count(*) FROM edits WHERE state = %s", state)
