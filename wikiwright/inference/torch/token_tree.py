"""Many continuations of one prefix, run as a single sequence with no padding."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

KeyValues = list[tuple[torch.Tensor, torch.Tensor]]
ROOT = -1
_TOKENS_PER_PASS = 256


class _TreeCache(DynamicCache):  # type: ignore[misc]
    """Keeps every token's keys and values, and shows a pass only those that it attends to."""

    def __init__(self, prefix: KeyValues) -> None:
        super().__init__()
        self.stored = {layer: list(pair) for layer, pair in enumerate(prefix)}
        # Set before each pass: where its tokens go, and the places that it sees if not all.
        self.start = 0
        self.visible: torch.Tensor | None = None

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, ...]:
        end = self.start + keys.shape[2]
        stores = self.stored.setdefault(layer, [keys[:, :, :0], values[:, :, :0]])
        for index, new in enumerate((keys, values)):
            if stores[index].shape[2] < end:
                # With room to spare, so that decoding doesn't copy the whole cache at each step.
                larger = new.new_empty((*new.shape[:2], end + end // 2, new.shape[3]))
                larger[:, :, : self.start] = stores[index][:, :, : self.start]
                stores[index] = larger
            stores[index][:, :, self.start : end] = new
        if self.visible is None:
            return tuple(store[:, :, :end] for store in stores)
        return tuple(store.index_select(2, self.visible) for store in stores)


class TokenTree:
    """Each token attends to the prefix and its own ancestors. Equal paths are computed once."""

    def __init__(self, model: Any, prefix: KeyValues) -> None:
        self._model = model
        self._cache = _TreeCache(prefix)
        self._prefix_length = prefix[0][0].shape[-2] if prefix else 0
        self._children: dict[tuple[int, int], int] = {}
        self._tokens: list[int] = []
        self._paths: list[list[int]] = []
        self._states: list[torch.Tensor] = []

    def __len__(self) -> int:
        return len(self._tokens)

    def extend(self, node: int, tokens: Sequence[int]) -> list[int]:
        """Hangs a chain of tokens below `node`, and returns their nodes."""
        nodes = []
        for token in tokens:
            if (node, token) not in self._children:
                self._children[node, token] = len(self)
                self._paths.append([*(self._paths[node] if node != ROOT else []), len(self)])
                self._tokens.append(token)
            node = self._children[node, token]
            nodes.append(node)
        return nodes

    def logits(self, nodes: Sequence[int]) -> torch.Tensor:
        """Scores for the token after each node. They are computed for these nodes alone."""
        self._advance()
        states = torch.stack([self._states[node] for node in nodes])
        logits: torch.Tensor = self._model.get_output_embeddings()(states)
        return logits.float()

    def key_values(self) -> KeyValues:
        self._advance()
        end = self._prefix_length + len(self)
        # Exactly as long as they are, so that a tree below them writes to a copy.
        return [
            (keys[:, :, :end].clone(), values[:, :, :end].clone())
            for keys, values in self._cache.stored.values()
        ]

    def _advance(self) -> None:
        for start in range(len(self._states), len(self), _TOKENS_PER_PASS):
            self._run(start, min(start + _TOKENS_PER_PASS, len(self)))

    def _run(self, start: int, end: int) -> None:
        device, dtype, fixed = self._model.device, self._model.dtype, self._prefix_length
        paths = self._paths[start:end]
        attends = torch.zeros(end - start, fixed + end, dtype=torch.bool)
        attends[:, :fixed] = True
        for row, path in zip(attends[:, fixed:], paths, strict=True):
            row[path] = True
        # Other requests' text and refused guesses would only be masked, at the full cost.
        [visible] = attends.any(0).nonzero(as_tuple=True)
        mask = torch.zeros(end - start, len(visible), dtype=dtype)
        mask.masked_fill_(~attends[:, visible], torch.finfo(dtype).min)
        self._cache.start = fixed + start
        self._cache.visible = visible.to(device) if len(visible) < fixed + end else None
        output = self._model.base_model(
            input_ids=torch.tensor([self._tokens[start:end]], device=device),
            attention_mask=mask[None, None].to(device),
            position_ids=torch.tensor([[fixed + len(path) - 1 for path in paths]], device=device),
            cache=self._cache,
            use_cache=True,
        )
        self._states.extend(output.last_hidden_state[0])
