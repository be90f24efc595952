"""Real wikiwright processes in a folder of their own, for tests and benchmarks."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from wikiwright.ledger.database import LedgerUnreachableError, connect, open_pool
from wikiwright.ledger.reports.progress import read_outstanding
from wikiwright.servers.daemon import is_running
from wikiwright.servers.private import PrivateServers
from wikiwright.servers.state import free_port
from wikiwright.settings import Settings
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.writer import held_still
from wikiwright.workers.hub.running import local_hub_urls
from wikiwright.workers.intake import import_paths

ROOT = Path(__file__).parents[2]
POPULAR = "Brannock Kettle"

# Stands before git on the hub's PATH, and kills its caller at a chosen command, once.
_GIT_SHIM = """#!/bin/sh
trap_at() {{
    [ -e "$FLEET_CONTROL/$1" ] && rm "$FLEET_CONTROL/$1" 2>/dev/null && kill -9 $PPID && exit 1
}}
trap_at "before-$1"
{git} "$@"
status=$?
trap_at "after-$1"
exit $status
"""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} stayed false")
        time.sleep(0.05)
    return result


def made_up_name(number):
    """Names that differ by more than a slip of the finger."""
    syllables = ["ka", "lo", "mi", "nu", "pe", "ra", "si", "to", "vu", "za", "bri", "dro", "fen"]
    mixed = (number + 1) * 2_654_435_761
    return "".join(syllables[mixed // 13**place % 13] for place in range(5)).title()


def write_chats(path, numbers):
    """Each chat brings a thing of its own, and adds to the one popular article."""
    chats = []
    for number in numbers:
        name = made_up_name(number)
        said = f"I own a {name} Lamp. The {name} Lamp is green."
        more = f"I use the {POPULAR} for {name.lower()} tea."
        turns = [("user", said), ("assistant", "Good."), ("user", more), ("assistant", "Fine.")]
        messages = [{"role": role, "content": text} for role, text in turns]
        chats.append(json.dumps({"id": f"chat-{number}", "messages": messages}))
    path.write_text("\n".join(chats) + "\n")
    return path


class Rig:
    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.home, self.vault = self.folder / "home", self.folder / "my wiki"
        self.control = self.folder / "control"
        (self.control / "bin").mkdir(parents=True)
        shim = self.control / "bin" / "git"
        shim.write_text(_GIT_SHIM.format(git=shlex.quote(shutil.which("git"))))
        shim.chmod(0o755)
        self.settings = {
            "home": self.home,
            "vault": self.vault,
            "engine": "tests.workers.stand_in:StandIn",
            "embedder": "none",
            "threads": 2,
            "lease_seconds": 4,
            "backoff_seconds": 0.2,
            "flower_port": free_port(),
            "web_port": free_port(),
            **settings,
        }
        self.hub = None
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            self.kill(process)
        servers = self.servers()
        servers.redis.stop()
        servers.postgres.stop()

    def environment(self, **settings):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("WIKIWRIGHT_") or name == "WIKIWRIGHT_PROGRAMS"
        }
        # Without cached bytecode, each of the many processes would spend seconds compiling.
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)
        chosen = {**self.settings, **settings}
        return {
            **inherited,
            **{f"WIKIWRIGHT_{name.upper()}": str(v) for name, v in chosen.items() if v is not None},
            "FLEET_CONTROL": str(self.control),
            "PYTHONPATH": str(ROOT),
            "PATH": f"{self.control / 'bin'}{os.pathsep}{os.environ['PATH']}",
        }

    def start(self, *arguments, prefix=(), **settings):
        """Starts a command in a process group of its own. Its `log` is the path of its output."""
        log = self.control / f"{arguments[0]}-{len(self._started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*prefix, sys.executable, "-m", "wikiwright", *map(str, arguments)],
                env=self.environment(**settings),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self._started.append(process)
        return process

    def command(self, *arguments, status=0, **settings):
        done = subprocess.run(
            [sys.executable, "-m", "wikiwright", *map(str, arguments)],
            env=self.environment(**settings),
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def report(self, *arguments, **options):
        return json.loads(self.command(*arguments, "--json", **options).stdout)

    def kill(self, process):
        """Kills a command and its children, but not the servers."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def switch(self, name, value):
        draft = self.control / "draft"
        draft.write_text(str(value or ""))
        draft.replace(self.control / name)

    def servers(self):
        return PrivateServers(Settings(home=self.home))

    def start_hub(self, *arguments):
        self.hub = hub = self.start("hub", *arguments)
        wait_for(lambda: "is running" in hub.log.read_text() or hub.poll() is not None)
        assert hub.poll() is None, hub.log.read_text()
        self.urls = local_hub_urls(self.home)
        return hub

    def child(self, process, role):
        """A command's living child, such as its "committer", or None."""
        for child in psutil.Process(process.pid).children():
            with suppress(psutil.Error):
                if role in re.split("[.:]", " ".join(child.cmdline())) and is_running(child):
                    return child
        return None

    def ask(self, question):
        """Calls `question` with a connection to the ledger, once there is one to be had."""

        def attempt():
            with (
                suppress(psycopg.OperationalError, LedgerUnreachableError),
                connect(self.urls["database_url"]) as conn,
            ):
                return [question(conn)]

        return wait_for(attempt)[0]

    def value(self, query, *parameters):
        return self.ask(lambda conn: conn.execute(query, parameters or None).fetchone()[0])

    def enqueue(self, numbers):
        path = write_chats(self.control / "chats.jsonl", numbers)
        self.value("SELECT 1")
        with open_pool(self.urls["database_url"]) as pool:
            import_paths(pool, [path])

    def wait_until_idle(self, seconds=240):
        def idle():
            left = self.ask(read_outstanding)
            return not (left.jobs or left.commits)

        wait_for(idle, seconds)

    def claims(self):
        return {
            (record.title, claim_id, entry.claim.text)
            for record in read_records(self.vault)
            for claim_id, entry in record.claims.items()
        }

    def audit(self):
        git = ["git", "-C", self.vault]
        # An idle hub may still begin a wikify pass.
        with held_still(self.vault):
            fsck = [*git, "fsck", "--strict", "--no-dangling"]
            subprocess.run(fsck, check=True, capture_output=True)
            assert subprocess.check_output([*git, "status", "--porcelain"], text=True) == ""
        self.command("check")
        assert self.report("failed") == []


def undisturbed_claims(folder, numbers):
    with Rig(folder, lease_seconds=30) as rig:
        rig.command("run", write_chats(rig.control / "chats.jsonl", numbers))
        return rig.claims()
