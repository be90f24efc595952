"""Starts child processes, restarts those that die, and stops them."""

import logging
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wikiwright.errors import WikiwrightError
from wikiwright.home import private_folder
from wikiwright.servers.daemon import trim_log
from wikiwright.settings import Settings
from wikiwright.workers.processes.child import GAVE_UP, STOP_SECONDS

log = logging.getLogger(__name__)

# Longer than a model takes to load, so that dying while loading counts as crashing again.
_STEADY_SECONDS = 300
_LONGEST_DELAY_SECONDS = 5
_CRASHES_IN_A_ROW = 8

# When a supervisor raises instead of restarting a child: never; once the child says that a restart
# won't help; or also once it keeps crashing.
GivesUp = Literal["never", "when_refused", "when_futile"]


@dataclass(frozen=True)
class Role:
    name: str
    # `module:function`, called with the settings and an event that asks it to stop.
    target: str
    # Whether it may be killed outright when it is slow to stop, as while a model loads.
    disposable: bool = False


DISPATCHER = Role("dispatcher", "wikiwright.workers.hub.dispatcher:run_dispatcher", disposable=True)
COMMITTER = Role("committer", "wikiwright.workers.committer.loop:run_committer")
MODEL_WORKER = Role(
    "worker", "wikiwright.workers.model.model_worker:run_model_worker", disposable=True
)


@dataclass
class _Child:
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    restart_at: float = 0
    crashes: int = 0


class Supervisor:
    def __init__(self, settings: Settings, *, gives_up: GivesUp, log_to_files: bool = True) -> None:
        self._settings = settings
        self._gives_up = gives_up
        self._logs = private_folder(settings.home / "logs") if log_to_files else None
        self._children: dict[Role, _Child] = {}

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        running = {role: child.process for role, child in self._children.items() if child.process}
        for process in running.values():
            _close_input(process)
        for role, process in running.items():
            with process:
                try:
                    process.wait(2 if role.disposable else STOP_SECONDS + 1)
                except subprocess.TimeoutExpired:
                    process.kill()

    def __contains__(self, role: Role) -> bool:
        return role in self._children

    def start(self, role: Role) -> None:
        self._children[role] = _Child()
        self._launch(role)

    def tend(self) -> None:
        for role, child in self._children.items():
            if child.process and child.process.poll() is not None:
                self._mourn(role, child, child.process)
            if not child.process and time.monotonic() >= child.restart_at:
                self._launch(role)

    def forgive_crashes(self) -> None:
        """For when work is getting done in spite of them."""
        for child in self._children.values():
            child.crashes = 0

    def _mourn(self, role: Role, child: _Child, process: subprocess.Popen[bytes]) -> None:
        child.process = None
        _close_input(process)
        with process:
            assert process.stdout
            last_words = process.stdout.read().decode(errors="replace")
        steady = time.monotonic() - child.started_at > _STEADY_SECONDS
        child.crashes = 1 if steady else child.crashes + 1
        where = f" See {self._log_path(role)}." if self._logs else ""
        reason = last_words or f"The {role.name} ended with status {process.returncode}.{where}"
        if process.returncode == GAVE_UP and self._gives_up != "never":
            raise WikiwrightError(reason)
        if child.crashes >= _CRASHES_IN_A_ROW and self._gives_up == "when_futile":
            holds_model = role.name == MODEL_WORKER.name
            hint = " If memory ran out, choose a smaller model." if holds_model else ""
            raise WikiwrightError(f"{reason} It keeps doing so.{hint} No work is lost.")
        log.warning("%s Restarting it.", reason)
        child.restart_at = time.monotonic() + min(0.5 * (child.crashes - 1), _LONGEST_DELAY_SECONDS)

    def _launch(self, role: Role) -> None:
        with ExitStack() as stack:
            log_file = None
            if self._logs:
                trim_log(self._log_path(role))
                log_file = stack.enter_context(self._log_path(role).open("ab"))
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "wikiwright.workers.processes.child", role.target],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log_file,
            )
        child = self._children[role]
        child.process, child.started_at = process, time.monotonic()
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(self._settings.model_dump_json().encode() + b"\n")
            process.stdin.flush()

    def _log_path(self, role: Role) -> Path:
        assert self._logs
        return self._logs / f"{role.name}.log"


def _close_input(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):
        process.stdin.close()
