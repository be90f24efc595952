"""One thread loads and owns a model, and batches the requests of concurrent callers."""

import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from wikiwright.errors import EngineUnavailableError
from wikiwright.inference.batch_gauge import BatchGauge
from wikiwright.inference.engine import Classified, Classify, Engine, Generate, Generated
from wikiwright.inference.weights.identity import weights_of

MAX_BATCH = 16
# Long enough for the tasks of one fan-out to arrive, and small beside any model call.
COMPANION_WAIT_SECONDS = 0.005
# A batch ends with its slowest request, so a short one doesn't join one many times as long.
# Questions up to `_SHORT_CHARACTERS` count as equally long.
_LENGTH_RATIO = 4
_SHORT_CHARACTERS = 200
_CHARACTERS_PER_TOKEN = 4
_GROUPS_GAUGED = 256


@dataclass(eq=False)
class _Ticket:
    request: Generate | Classify
    answer: Future[Any] = field(default_factory=Future)
    arrived: float = field(default_factory=time.monotonic)
    caller: int = field(default_factory=threading.get_ident)

    @property
    def group(self) -> object:
        chat = self.request.chat
        return type(self.request), chat.system, chat.examples, self.request.adapter

    @property
    def length(self) -> int:
        return len(self.request.chat.question)

    def is_as_long_as(self, other: "_Ticket") -> bool:
        shorter, longer = sorted((self.length, other.length))
        return longer <= _LENGTH_RATIO * max(shorter, _SHORT_CHARACTERS)


class BatchingEngine:
    """A thread-safe engine. The constructor returns once `load` has, or raises what it raised.

    Requests of like length that share a verb, a fixed prefix and an adapter reach the model as one
    list, unless that has proved slower. The oldest request always leads the next batch, so a rare
    prompt can't starve behind a common one.
    """

    def __init__(
        self,
        load: Callable[[], Engine],
        max_batch: int = MAX_BATCH,
        wait_seconds: float = COMPANION_WAIT_SECONDS,
    ) -> None:
        self.max_batch = max_batch
        # How many threads call it, if known. Once they all wait, no companion can come.
        self.callers: int | None = None
        # Told of each answered batch and its seconds, on the engine's thread.
        self.observer: Callable[[Sequence[Generate | Classify], float], None] | None = None
        self._wait_seconds = wait_seconds
        self._waiting: list[_Ticket] = []
        self._changed = threading.Condition()
        self._closed = False
        self._gauge = lru_cache(_GROUPS_GAUGED)(lambda group: BatchGauge())
        loaded: Future[str] = Future()
        # MLX ties its arrays to the thread that made them, so this thread also does the loading.
        self._thread = threading.Thread(
            target=self._serve, args=(load, loaded), name="engine", daemon=True
        )
        self._thread.start()
        if loaded.exception():
            self._thread.join()
        self._name = loaded.result()

    @property
    def name(self) -> str:
        return self._name

    def generate(self, requests: Sequence[Generate]) -> list[Generated]:
        return self._submit(requests)

    def classify(self, requests: Sequence[Classify]) -> list[Classified]:
        return self._submit(requests)

    def close(self) -> None:
        """Answers what is waiting, then releases the model."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _submit(self, requests: Sequence[Generate | Classify]) -> list[Any]:
        tickets = [_Ticket(request) for request in requests]
        with self._changed:
            if self._closed:
                raise EngineUnavailableError("This worker is stopping; the job will run again.")
            self._waiting += tickets
            self._changed.notify()
        return [ticket.answer.result() for ticket in tickets]

    def _serve(self, load: Callable[[], Engine], loaded: Future[str]) -> None:
        try:
            self._load_and_answer(load, loaded)
        finally:
            # A thread that ends with MLX's streams alive can abort the process as that exits.
            if mlx := sys.modules.get("mlx.core"):
                mlx.clear_streams()

    def _load_and_answer(self, load: Callable[[], Engine], loaded: Future[str]) -> None:
        try:
            engine = load()
            self.serves_adapters = bool(getattr(engine, "serves_adapters", False))
            self.has_checker = bool(getattr(engine, "has_checker", False))
            self.weights = weights_of(engine)
            loaded.set_result(engine.name)
        except BaseException as error:
            loaded.set_exception(error)
            return
        while batch := self._next_batch():
            self._answer(engine, batch)

    def _next_batch(self) -> list[_Ticket]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if not self._waiting:
                return []
            leader = self._waiting[0]
            size = self.max_batch if self._gauge(leader.group).should_batch() else 1
            self._changed.wait_for(
                lambda: self._closed or self._all_wait() or len(self._companions(leader)) >= size,
                timeout=leader.arrived + self._wait_seconds - time.monotonic(),
            )
            batch = self._companions(leader)[:size]
            self._waiting = [ticket for ticket in self._waiting if ticket not in batch]
            return batch

    def _all_wait(self) -> bool:
        return len({ticket.caller for ticket in self._waiting}) == self.callers

    def _companions(self, leader: _Ticket) -> list[_Ticket]:
        group = leader.group
        return [t for t in self._waiting if t.group == group and t.is_as_long_as(leader)]

    def _answer(self, engine: Engine, batch: list[_Ticket]) -> None:
        """Settles every ticket, whatever the engine does: a caller must never wait for ever."""
        requests: list[Any] = [ticket.request for ticket in batch]
        started = time.perf_counter()
        try:
            verb = engine.generate if isinstance(requests[0], Generate) else engine.classify
            answers: Sequence[Generated | Classified] = verb(requests)
            pairs = list(zip(batch, answers, strict=True))
            self._measure(batch, answers, time.perf_counter() - started)
        except BaseException as error:
            if len(batch) == 1 or isinstance(error, EngineUnavailableError):
                for ticket in batch:
                    ticket.answer.set_exception(error)
            else:
                # Only running them apart tells which request was at fault.
                for ticket in batch:
                    self._answer(engine, [ticket])
            return
        for ticket, answer in pairs:
            ticket.answer.set_result(answer)

    def _measure(
        self, batch: list[_Ticket], answers: Sequence[Generated | Classified], seconds: float
    ) -> None:
        tokens = sum(ticket.length for ticket in batch) / _CHARACTERS_PER_TOKEN
        tokens += sum(max(answer.usage.output_tokens, 1) for answer in answers)
        self._gauge(batch[0].group).record(len(batch), tokens, seconds)
        if self.observer:
            self.observer([ticket.request for ticket in batch], seconds)
