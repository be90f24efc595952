"""Starts and stops the MLX engine in many processes, and counts those that end badly.

uv run python -m benchmarks.mlx_exits [STARTS]
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.inference.mlx_models import save_model

# It forks after the slow imports, before MLX has made any stream or thread.
PROGRAM = """
import os, sys
import mlx_lm, wikiwright.inference.mlx.engine
from wikiwright.inference.engine import Chat, Generate
from wikiwright.inference.loading import load_engine

for _ in range(int(sys.argv[2])):
    if (child := os.fork()) == 0:
        engine = load_engine("mlx", sys.argv[1])
        engine.generate([Generate(Chat("Be brief.", (), "Hello?"), 3)])
        engine.close()
        sys.exit()
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def main() -> None:
    starts = sys.argv[1] if sys.argv[1:] else "200"
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", PROGRAM, save_model(Path(folder), "qwen3"), starts]
        statuses = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(f"Exit statuses of {starts} starts: {dict(Counter(statuses.split()))}")


if __name__ == "__main__":
    main()
