"""What the replay benchmarks share: reading `bench --record`'s file, and taking turns."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from rich.progress import track

from wikiwright.inference.engine import Adapter, Chat, Classify, Engine, Generate, Usage

Request = Generate | Classify
# A text, or each option's probability.
Outcome = str | tuple[float, ...]

WARM_UP = Generate(Chat("Be brief.", (), "Hello?"), 2)


def read_batches(path: Path, adapter: Adapter | None = None) -> list[list[Request]]:
    """Every call gets this adapter, whichever it had."""
    batches: dict[int, list[Request]] = {}
    for line in filter(bytes.strip, path.read_bytes().splitlines()):
        call = json.loads(line)
        asked, chat = call["request"], call["request"]["chat"]
        chat = Chat(chat["system"], tuple(map(tuple, chat["examples"])), chat["question"])
        request = (
            Classify(chat, tuple(asked["options"]), adapter)
            if call["verb"] == "classify"
            # Greedy throughout, so that all write the same tokens.
            else Generate(
                chat, asked["max_tokens"], tuple(asked["stop"]), asked["draft"], 0, adapter
            )
        )
        batches.setdefault(call["batch"], []).append(request)
    return list(batches.values())


class InProcess:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.usage = Usage()
        engine.generate([WARM_UP])

    def __call__(self, batch: list) -> list[Outcome]:
        writing = isinstance(batch[0], Generate)
        answers = self.engine.generate(batch) if writing else self.engine.classify(batch)
        self.usage = sum((answer.usage for answer in answers), self.usage)
        return [answer.text if writing else answer.probabilities for answer in answers]


def replay(
    ways: dict[str, Callable], batches: list[list[Request]]
) -> tuple[dict[str, float], dict[str, list[Outcome]]]:
    seconds = dict.fromkeys(ways, 0.0)
    outcomes: dict[str, list[Outcome]] = {name: [] for name in ways}
    for batch in track(batches, "Replaying", transient=True):
        for name, answer in ways.items():
            started = time.perf_counter()
            outcomes[name] += answer(batch)
            seconds[name] += time.perf_counter() - started
    return seconds, outcomes


def agreement(tuned: list[Outcome], other: list[Outcome]) -> str:
    pairs = list(zip(tuned, other, strict=True))
    texts = [ours == theirs for ours, theirs in pairs if isinstance(ours, str)]
    gaps = [
        abs(one - two)
        for ours, theirs in pairs
        if isinstance(theirs, tuple)
        for one, two in zip(ours, theirs, strict=True)
    ]
    report = f"{sum(texts)} of {len(texts)} texts are equal"
    return f"{report}, probabilities within {max(gaps):.0e}" if gaps else report
