"""What the replay benchmarks share: reading `bench --record`'s file, and taking turns."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rich.progress import track

from wikiwright.inference.engine import Adapter, Chat, Classify, Engine, Generate, Usage

Request = Generate | Classify
# A text, or each option's probability.
Outcome = str | tuple[float, ...]

WARM_UP = Generate(Chat("Be brief.", (), "Hello?"), 2)


def read_batches(
    path: Path, adapter_for: Callable[[str, Chat], Adapter | None]
) -> list[list[Request]]:
    """`adapter_for` is given the folder name of the adapter that a call had, or an empty one."""
    batches: dict[int, list[Request]] = {}
    for line in filter(bytes.strip, path.read_bytes().splitlines()):
        call = json.loads(line)
        asked, chat = call["request"], call["request"]["chat"]
        chat = Chat(chat["system"], tuple(map(tuple, chat["examples"])), chat["question"])
        folder = Path(asked["adapter"]["folder"]).name if asked["adapter"] else ""
        adapter = adapter_for(folder, chat)
        if call["verb"] == "classify":
            request: Request = Classify(chat, tuple(asked["options"]), adapter)
        else:
            lists = {name: tuple(asked[name]) for name in ("stop", "choices")}
            # Greedy throughout, so that all write the same tokens.
            greedy = {"chat": chat, "adapter": adapter, "temperature": 0.0}
            request = Generate(**asked | lists | greedy)
        batches.setdefault(call["batch"], []).append(request)
    return list(batches.values())


def read_for_a_server(path: Path, adapter: Adapter | None) -> list[list[Request]]:
    """With one adapter for all calls and no end penalty, since a server offers no more."""
    batches = (
        [
            replace(r, end_penalty=0) if isinstance(r, Generate) else r
            for r in batch
            if r.chat.system
        ]
        for batch in read_batches(path, lambda name, chat: adapter)
    )
    # The checker's own calls, which have no system turn, reach neither side.
    return list(filter(None, batches))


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
