"""Many continuations of shared text, run through an MLX model as one sequence with no padding.

mlx-lm's models ask their cache for the attention mask and for the rotary offset. The cache here
answers with a mask in which a token sees only its ancestors, and with one position per token.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import mlx.core as mx
import numpy as np
from mlx_lm.models.cache import KVCache
from mlx_lm.models.rope_utils import DynamicNTKScalingRoPE

ROOT = -1

# These use their cache for nothing but the mask, `self_attn.rope` and plain keys and values, and
# their logits are one product with the output matrix.
_ARCHITECTURES = {"llama", "smollm3", "qwen2", "qwen3", "qwen3_moe", "gemma3", "gemma3_text"}
# A pass attends to every token that any of its own can see. On a CPU that waste outweighs the
# gain from larger products sooner.
_TOKENS_PER_PASS = 128 if mx.default_device() == mx.cpu else 512
# Copying out the tokens that a pass can see pays once it saves this many attention scores.
_WORTH_GATHERING = 2048


def runs_as_tree(model: Any) -> bool:
    return type(model).__module__.rpartition(".")[2] in _ARCHITECTURES and not any(
        # Its frequencies depend on the length of the sequence.
        isinstance(layer.self_attn.rope, DynamicNTKScalingRoPE)
        for layer in model.layers
    )


class TreeModel:
    """A model that `runs_as_tree`, with its body and its output matrix called apart."""

    def __init__(self, model: Any) -> None:
        self._text = getattr(model, "language_model", model)
        self.depth = len(model.layers)
        # Float32 means a CPU, where adding a mask to the scores is faster than selecting by one.
        self.adds_masks = self._text.model.norm.weight.dtype == mx.float32
        for layer in model.layers:
            layer.self_attn.rope = _RopePerToken(layer.self_attn.rope)

    def states(self, tokens: Sequence[int], cache: Sequence[Any]) -> mx.array:
        states: mx.array = self._text.model(mx.array([tokens]), cache=cache)
        return states[0]

    def logits(self, states: mx.array) -> mx.array:
        tied = "lm_head" not in self._text
        head = self._text.model.embed_tokens.as_linear if tied else self._text.lm_head
        logits: mx.array = head(states)
        return logits.astype(mx.float32)


class TokenTree:
    """Nodes are numbered as they are added, and read only when a state is asked for."""

    def __init__(self, model: TreeModel) -> None:
        self._model = model
        self._layers = [KVCache() for _ in range(model.depth)]
        self._children: dict[tuple[int, int], int] = {}
        self._tokens: list[int] = []
        self._parents: list[int] = []
        self._positions: list[int] = []
        self._read = 0

    def __len__(self) -> int:
        return len(self._tokens)

    def extend(self, node: int, tokens: Sequence[int]) -> list[int]:
        """Hangs a chain of tokens below `node` and returns their nodes. Equal paths are shared."""
        nodes = []
        for token in tokens:
            if (node, token) not in self._children:
                self._children[node, token] = self._add(node, token)
            node = self._children[node, token]
            nodes.append(node)
        return nodes

    def restore(self, state: mx.array) -> None:
        """Takes the keys and values of all the nodes so far, so that they needn't be read."""
        for index, layer in enumerate(self._layers):
            layer.update_and_fetch(state[None, 2 * index], state[None, 2 * index + 1])
        self._read = len(self)

    def export(self, nodes: list[int]) -> mx.array:
        """A copy of the keys and values of nodes that have been read, as `restore` takes them."""
        columns = mx.array(nodes)
        halves = [half for layer in self._layers for half in (layer.keys, layer.values)]
        return mx.concatenate([mx.take(half, columns, axis=2) for half in halves])

    def states(self, nodes: Sequence[int]) -> mx.array:
        """The model's last hidden state at each node."""
        first = self._read
        # States aren't kept, so a node that was read earlier is read again as a twin.
        rows = [
            (node if node >= first else self._add(self._parents[node], self._tokens[node])) - first
            for node in nodes
        ]
        wanted, order = np.unique(rows, return_inverse=True)
        found = []
        # Every pass reads all the weights, so a few tokens left over don't get one of their own.
        passes = max(1, round((len(self) - first) / _TOKENS_PER_PASS))
        for start, end in pairwise(np.linspace(first, len(self), passes + 1, dtype=int).tolist()):
            plan = self._plan(start, end)
            cache = [_LayerCache(layer, plan, self._model.adds_masks) for layer in self._layers]
            states = self._model.states(self._tokens[start:end], cache)
            here = wanted[(wanted >= start - first) & (wanted < end - first)] - (start - first)
            if len(here):
                found.append(states[mx.array(here)])
            # MLX is lazy: a pass with no wanted state skips most of the last layer.
            stored = [(layer.keys, layer.values) for layer in self._layers]
            mx.async_eval(found, stored)  # type: ignore[no-untyped-call]
        self._read = len(self)
        return mx.concatenate(found)[mx.array(order)]

    def _add(self, parent: int, token: int) -> int:
        self._tokens.append(token)
        self._parents.append(parent)
        self._positions.append(0 if parent == ROOT else self._positions[parent] + 1)
        return len(self) - 1

    def _plan(self, start: int, end: int) -> "_Pass":
        sees = np.zeros((end - start, end), dtype=bool)
        for node, row in enumerate(sees, start):
            ancestors = [node]
            while (parent := self._parents[ancestors[-1]]) != ROOT and parent < start:
                ancestors.append(parent)
            if parent != ROOT:
                row |= sees[parent - start]
            row[ancestors] = True
        positions = np.array(self._positions[:end], dtype=np.int32)
        own = positions[start:]
        chain = self._parents[start + 1 : end] == list(range(start, end - 1))
        offset = int(own[0]) if chain else mx.array(own)
        seen = np.flatnonzero(sees.any(axis=0))
        if (end - len(seen)) * len(own) < _WORTH_GATHERING:
            return _Pass(offset, None, sees, own[:, None] - positions, chain and len(seen) == end)
        return _Pass(offset, mx.array(seen), sees[:, seen], own[:, None] - positions[seen], chain)


@dataclass(frozen=True)
class _Pass:
    """What one run of the model attends to. The tables have a row for each token of the run."""

    offset: int | mx.array
    # The nodes that the tables' columns stand for. None is all of them.
    columns: mx.array | None
    sees: np.ndarray
    distances: np.ndarray
    # Each token sees every column up to its own, so MLX's built-in mask serves.
    causal: bool


@dataclass(frozen=True)
class _LayerCache:
    """One layer's cache during one pass, with the interface that mlx-lm's attention calls."""

    store: Any
    plan: _Pass
    additive: bool

    @property
    def offset(self) -> int | mx.array:
        return self.plan.offset

    def make_mask(self, _: int, return_array: bool, window_size: int | None) -> mx.array | str:
        # Sliding-window layers keep every token, unlike mlx-lm's, and the mask does the sliding.
        if self.plan.causal and not (return_array or window_size):
            return "causal"
        sees = self.plan.sees
        if window_size:
            sees = sees & (self.plan.distances < window_size)
        return mx.array(np.where(sees, 0, -1e30), mx.float32) if self.additive else mx.array(sees)

    def update_and_fetch(self, keys: mx.array, values: mx.array) -> tuple[mx.array, mx.array]:
        keys, values = self.store.update_and_fetch(keys, values)
        if self.plan.columns is None:
            return keys, values
        return mx.take(keys, self.plan.columns, axis=2), mx.take(values, self.plan.columns, axis=2)


@dataclass(frozen=True)
class _RopePerToken:
    """MLX takes one offset for each row of a batch, so here each token poses as a row."""

    rope: Callable[..., mx.array]

    def __call__(self, x: mx.array, offset: int | mx.array = 0) -> mx.array:
        if isinstance(offset, int):
            return self.rope(x, offset=offset)
        return self.rope(x.swapaxes(0, 2), offset=offset).swapaxes(0, 2)
