"""What a measured worker writes down in its home: each batch's timing, and its requests."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from wikiwright.inference.engine import Classify, Generate


@dataclass(frozen=True)
class Batch:
    calls: int
    # Unix time.
    ended: float
    seconds: float
    worker_bytes: int


class CallLog:
    def __init__(self, home: Path) -> None:
        self.calls_path = home / "calls.jsonl"
        self._batches_path = home / "batches.jsonl"
        # A restarted worker numbers on from where the last one stopped.
        self._number = len(self.batches())

    def batches(self) -> list[Batch]:
        if not self._batches_path.exists():
            return []
        with self._batches_path.open(encoding="utf-8") as lines:
            return [Batch(**json.loads(line)) for line in lines]

    def add(self, requests: Sequence[Generate | Classify], seconds: float) -> None:
        batch = Batch(len(requests), time.time(), seconds, psutil.Process().memory_info().rss)
        _append(self._batches_path, [asdict(batch)])
        verb = "generate" if isinstance(requests[0], Generate) else "classify"
        calls = ({"verb": verb, "batch": self._number, "request": asdict(r)} for r in requests)
        _append(self.calls_path, calls)
        self._number += 1


def _append(path: Path, records: Iterable[object]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write("".join(json.dumps(record, default=str) + "\n" for record in records))
