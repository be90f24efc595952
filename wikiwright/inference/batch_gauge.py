"""Measures whether batching pays, for one kind of call on this machine."""

from collections import deque
from statistics import median

_TIMINGS_KEPT = 9
_TIMINGS_NEEDED = 3
# Calls between trials of the way that isn't in use: few until it has been timed, then many.
_FIRST_TRIALS_EVERY = 6
_LATER_TRIALS_EVERY = 50
# Timings are noisy, so batching is given up only when it is clearly slower.
_CLEARLY_SLOWER = 1.15


class BatchGauge:
    """Compares the seconds per token of recent lone calls with those of recent batches."""

    def __init__(self) -> None:
        self._costs: dict[bool, deque[float]] = {
            batched: deque(maxlen=_TIMINGS_KEPT) for batched in (False, True)
        }
        self._untried_for = {False: 0, True: 0}
        self._warm = False

    def should_batch(self) -> bool:
        usual = not self._is_measured() or (
            median(self._costs[True]) <= _CLEARLY_SLOWER * median(self._costs[False])
        )
        is_known = len(self._costs[not usual]) >= _TIMINGS_NEEDED
        every = _LATER_TRIALS_EVERY if is_known else _FIRST_TRIALS_EVERY
        return usual if self._untried_for[not usual] < every else not usual

    def record(self, requests: int, tokens: float, seconds: float) -> None:
        batched = requests > 1
        # The first call also reads the prompt's fixed part.
        if self._warm:
            self._costs[batched].append(seconds / tokens)
        self._warm = True
        self._untried_for[batched] = 0
        self._untried_for[not batched] += 1

    def _is_measured(self) -> bool:
        return all(len(costs) >= _TIMINGS_NEEDED for costs in self._costs.values())
