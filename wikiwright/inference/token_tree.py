"""Many continuations of one prefix, run as a single sequence with no padding."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

KeyValues = list[tuple[torch.Tensor, torch.Tensor]]
ROOT = -1
_TOKENS_PER_PASS = 256


class TokenTree:
    """Each token attends to the prefix and its own ancestors. Equal paths are computed once."""

    def __init__(self, model: Any, prefix: KeyValues) -> None:
        self._model = model
        self._cache = DynamicCache()
        for layer, (keys, values) in enumerate(prefix):
            self._cache.update(keys, values, layer)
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
        return [(layer.keys, layer.values) for layer in self._cache.layers]

    def _advance(self) -> None:
        device, dtype = self._model.device, self._model.dtype
        for start in range(len(self._states), len(self), _TOKENS_PER_PASS):
            end = min(start + _TOKENS_PER_PASS, len(self))
            paths = self._paths[start:end]
            mask = torch.zeros(end - start, self._prefix_length + end, dtype=dtype)
            branches = mask[:, self._prefix_length :].fill_(torch.finfo(dtype).min)
            for row, path in enumerate(paths):
                branches[row, path] = 0
            positions = [self._prefix_length + len(path) - 1 for path in paths]
            output = self._model.base_model(
                input_ids=torch.tensor([self._tokens[start:end]], device=device),
                attention_mask=mask[None, None].to(device),
                position_ids=torch.tensor([positions], device=device),
                cache=self._cache,
                use_cache=True,
            )
            self._states.extend(output.last_hidden_state[0])
