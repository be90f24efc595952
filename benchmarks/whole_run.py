"""Runs `wikiwright run` with these arguments, and adds the peak memory of all its processes."""

import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil


def memory_since(started: float) -> int:
    """Proportional set sizes, so that shared pages count once. Linux only."""
    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # The servers leave the process tree, so they are found by name and age.
            is_server = process.name() in ("postgres", "redis-server")
            is_ours = is_server or psutil.Process() in process.parents()
            if process.create_time() >= started and is_ours:
                total += process.memory_full_info().pss
    return total


def main() -> None:
    started, peak = psutil.Process().create_time(), 0
    command = [sys.executable, "-m", "wikiwright", "run", "--json", *sys.argv[1:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        while run.poll() is None:
            peak = max(peak, memory_since(started))
            time.sleep(2)
        output, _ = run.communicate()
    print(json.dumps({**json.loads(output), "peak_gb": round(peak / 1e9, 2)}))


if __name__ == "__main__":
    main()
