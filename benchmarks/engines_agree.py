"""Replays recorded calls on the transformers and MLX engines, and counts the answers that agree.

    uv run python -m benchmarks.engines_agree [--calls FILE]

Without a file from `wikiwright bench --record`, it records a run on `examples/` and the built-in
chats. Each engine gets the calls with today's shipped adapters, checker and thresholds. A choice
agrees if both fall on one option, and a text if it is the same to the letter. It exits with 1
below either target.

On Linux, install OpenBLAS and set LD_PRELOAD=libopenblas.so.0, or MLX takes hours.
"""

import argparse
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from string import Formatter

from rich.progress import track

from benchmarks.replaying import InProcess, Request, read_batches
from wikiwright.cli.bench import BUILT_IN_CHATS
from wikiwright.inference.engine import Adapter, Chat, Classify, Engine, Generate
from wikiwright.inference.loading import load_engine
from wikiwright.inference.prompting.calibration import pick, shipped_threshold
from wikiwright.inference.prompting.shipped_adapters import (
    checked_reader,
    checker_adapter,
    reader_adapter,
)
from wikiwright.tasks.serving import Voice, usual_voices

TARGETS = {"choices": 0.97, "texts": 0.90}


def shipped(name: str, chat: Chat) -> Adapter | None:
    if name == "checker":
        return checked_reader() if chat.system else checker_adapter()
    return reader_adapter(name) if name else None


def sample(batches: list[list[Request]], calls: int) -> list[list[Request]]:
    """Whole batches from all over the run, in its order, with this many calls in all."""
    chosen = {}
    for place in random.Random(0).sample(range(len(batches)), len(batches)):
        chosen[place] = batches[place][:calls]
        calls -= len(chosen[place])
    return [chosen[place] for place in sorted(chosen) if chosen[place]]


def is_asked_by(request: Classify, voice: Voice) -> bool:
    parts = Formatter().parse(voice.template.question)
    pattern = "".join(re.escape(text) + (".*" if field else "") for text, field, *_ in parts)
    is_alike = (voice.adapter, voice.template.options) == (request.adapter, request.options)
    return is_alike and bool(re.fullmatch(pattern, request.chat.question, re.DOTALL))


def choice(engine: Engine, request: Classify, probabilities: tuple[float, ...]) -> str:
    """As a step takes it: by the prompt's threshold, or without one the likeliest option."""
    for voice in usual_voices(engine).values():
        threshold = shipped_threshold(engine, voice.template, voice.adapter)
        if threshold is not None and is_asked_by(request, voice):
            return pick(voice.template, probabilities, threshold)
    return max(zip(probabilities, request.options, strict=True))[1]


def answers(kind: str, batches: list[list[Request]]) -> list[str]:
    with closing(load_engine(kind)) as engine:
        ask = InProcess(engine)
        return [
            outcome if isinstance(request, Generate) else choice(engine, request, outcome)
            for batch in track(batches, kind)
            for request, outcome in zip(batch, ask(batch), strict=True)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--calls", type=Path, metavar="FILE")
    parser.add_argument("--limit", type=int, default=200, help="how many calls to replay")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not (path := options.calls):
            path, examples = Path(folder, "calls.jsonl"), Path(__file__).parents[1] / "examples"
            bench = [sys.executable, "-m", "wikiwright", "bench", examples, BUILT_IN_CHATS]
            subprocess.run([*bench, "--record", path], check=True)
        batches = sample(read_batches(path, shipped), options.limit)
    sides = []
    for kind in ("transformers", "mlx"):
        # In a process of its own, so that only one model is in memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            sides.append(process.submit(answers, kind, batches).result())
    alike: dict[str, list[bool]] = {name: [] for name in TARGETS}
    requests = (request for batch in batches for request in batch)
    for request, linux, mac in zip(requests, *sides, strict=True):
        alike["texts" if isinstance(request, Generate) else "choices"].append(linux == mac)
        if linux != mac:
            print(f"{request.chat.question[-120:]!r}\n  transformers: {linux!r}\n  mlx: {mac!r}")
    for name, each in alike.items():
        print(f"{sum(each)} of {len(each)} {name} agree; the target is {TARGETS[name]:.0%}")
    sys.exit(any(sum(each) < TARGETS[name] * len(each) for name, each in alike.items()))


if __name__ == "__main__":
    main()
