"""A server process that outlives the command that started it, and that any command can find."""

import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from wikiwright.errors import WikiwrightError
from wikiwright.home import write_private

_START_SECONDS = 120
_STOP_SECONDS = 30
_LOG_LIMIT_BYTES = 5_000_000
_LAUNCHES = 8


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def trim_log(path: Path) -> None:
    with suppress(FileNotFoundError):
        if path.stat().st_size > _LOG_LIMIT_BYTES:
            path.replace(path.with_suffix(".old"))


class Daemon:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self._pid_file = folder / f"{name}.pid"
        self._folder = folder
        self._child: subprocess.Popen[bytes] | None = None

    def process(self) -> psutil.Process | None:
        if self._child:
            self._child.poll()
        try:
            process = psutil.Process(int(self._pid_file.read_text()))
            # After a reboot the number may be another program's.
            ours = self._owns(process)
        except (OSError, ValueError, psutil.Error):
            return None
        return process if ours and is_running(process) else None

    def _owns(self, process: psutil.Process) -> bool:
        if not process.name().startswith(self.name):
            return False
        try:
            return Path(process.cwd()).is_relative_to(self._folder)
        except psutil.AccessDenied:
            # Root in a container may not look into another user's process.
            return psutil.Process().uids().effective == 0

    def start(self, command: list[str], ready: Callable[[], bool], **popen: Any) -> None:
        trim_log(self.log)
        # The children of a killed server hold its port and memory for a moment.
        for launch in range(_LAUNCHES):
            time.sleep(0.1 * launch)
            with self.log.open("ab") as log:
                self._child = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    **popen,
                )
            write_private(self._pid_file, str(self._child.pid))
            if self.wait_until(ready):
                return
        raise self.failure()

    def wait_until(self, ready: Callable[[], bool]) -> bool:
        """False if the process ends first."""
        deadline = time.monotonic() + _START_SECONDS
        while self.process():
            if ready():
                return True
            if time.monotonic() > deadline:
                raise self.failure()
            time.sleep(0.02)
        return False

    def stop(self, request: signal.Signals) -> None:
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(request)
                deadline = time.monotonic() + _STOP_SECONDS
                while self.process():
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.01)
        self._pid_file.unlink(missing_ok=True)

    def failure(self) -> WikiwrightError:
        lines = self.log.read_text(errors="replace").strip().splitlines()[-6:] or ["no output"]
        fatal = [line for line in lines if "FATAL" in line or "error" in line] or lines
        return WikiwrightError(
            f"The private {self.name} server won't start: {fatal[-1].strip()}. See {self.log}, or "
            "name servers of your own in WIKIWRIGHT_DATABASE_URL and WIKIWRIGHT_REDIS_URL."
        )
