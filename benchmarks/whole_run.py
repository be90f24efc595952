"""Runs `wikiwright run` with these arguments, and adds the peak memory of all its processes."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from wikiwright.home import home_folder


def memory_in_use() -> int:
    """Proportional set sizes, so that shared pages count once. Linux only."""
    total, children = 0, psutil.Process().children(recursive=True)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # The servers leave the process tree, so they are found by their folder.
            is_server = Path(process.cwd()).is_relative_to(home_folder() / "servers")
            if is_server or process in children:
                total += process.memory_full_info().pss
    return total


def main() -> None:
    peak = 0
    command = [sys.executable, "-m", "wikiwright", "run", "--json", *sys.argv[1:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        while run.poll() is None:
            peak = max(peak, memory_in_use())
            time.sleep(2)
        output, _ = run.communicate()
    print(json.dumps({**json.loads(output), "peak_gb": round(peak / 1e9, 2)}))


if __name__ == "__main__":
    main()
