"""A laptop's sleep and battery."""

import os
import shutil
import subprocess
from typing import Self

import psutil


def on_battery() -> bool:
    battery = psutil.sensors_battery()
    return battery is not None and battery.power_plugged is False


class KeepAwake:
    """Holds off idle sleep on a Mac. Elsewhere there is no `caffeinate`, and it does nothing."""

    def __init__(self) -> None:
        self._program = shutil.which("caffeinate")
        self._holder: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.set(False)

    def set(self, wanted: bool) -> None:
        if wanted and self._program and not self._holder:
            # With -w it ends when this process does, however that happens.
            self._holder = subprocess.Popen([self._program, "-i", "-w", str(os.getpid())])
        elif self._holder and not wanted:
            self._holder.terminate()
            self._holder.wait()
            self._holder = None
