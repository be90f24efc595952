"""Snapshots of an MLX model's state after the fixed part of each prompt."""

from collections import OrderedDict
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import mlx.core as mx
from mlx_lm.models.cache import make_prompt_cache

Cache = list[Any]  # one entry per layer
_Key = tuple[str, tuple[int, ...]]  # an adapter's checksum, and tokens

_PREFILL_STEP = 512  # tokens a pass, which bounds the memory that attention takes


class PrefixSnapshots:
    """Keeps the most recently used snapshots that fit in `limit_bytes`.

    They are copied and never trimmed back: mlx-lm can't trim a recurrent layer or a full sliding
    window, and does not raise when asked to.
    """

    def __init__(self, model: Any, limit_bytes: int) -> None:
        self._model = model
        self._limit_bytes = limit_bytes
        self._snapshots: OrderedDict[_Key, Cache] = OrderedDict()

    @property
    def nbytes(self) -> int:
        return sum(_size(snapshot) for snapshot in self._snapshots.values())

    def state_after(
        self, adapter: str, prefix: Sequence[int], rest: Sequence[int]
    ) -> tuple[Cache, int]:
        """A cache of the caller's own that has read both parts, and how many tokens were reused."""
        key = adapter, tuple(prefix)
        if key in self._snapshots:
            self._snapshots.move_to_end(key)
            cache, reused = deepcopy(self._snapshots[key]), len(prefix)
        else:
            cache, reused = make_prompt_cache(self._model), 0
            self._read(prefix, cache)
            self._keep(key, cache)
        self._read(rest, cache)
        return cache, reused

    def _keep(self, key: _Key, cache: Cache) -> None:
        if _size(cache) > self._limit_bytes:
            return
        self._snapshots[key] = deepcopy(cache)
        while self.nbytes > self._limit_bytes:
            self._snapshots.popitem(last=False)

    def _read(self, tokens: Sequence[int], cache: Cache) -> None:
        for start in range(0, len(tokens), _PREFILL_STEP):
            self._model(mx.array([tokens[start : start + _PREFILL_STEP]]), cache=cache)
            # MLX is lazy: evaluating only the cache skips the logits of every prompt token.
            mx.eval([layer.state for layer in cache])


def _size(cache: Cache) -> int:
    return sum(layer.nbytes for layer in cache)
