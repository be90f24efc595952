"""Training rows for a language model, packed so that a shared prefix is read once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from wikiwright.training.lessons import Lesson

_TOKENS_PER_STEP = 230
# An answer's first token is its decision: yes or no, a fact or nothing.
_FIRST_TOKEN_WEIGHT = 3.0


@dataclass
class Batch:
    """Rows as one tree of tokens, in which each token attends to its ancestors."""

    tokens: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    # A node, the token that should follow it, and the weight of that loss.
    targets: list[tuple[int, int, float]] = field(default_factory=list)
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, row: Lesson) -> None:
        path: list[int] = []
        for token in row.prompt + row.answer[:-1]:
            node = self._children.setdefault((path[-1] if path else -1, token), len(self.tokens))
            path.append(node)
            if node == len(self.tokens):
                self.tokens.append(token)
                self.paths.append(list(path))
        for index, token in enumerate(row.answer):
            weight = 1.0 if index else _FIRST_TOKEN_WEIGHT
            self.targets.append((path[len(row.prompt) - 1 + index], token, weight))


def batches(families: Sequence[Sequence[Lesson]]) -> list[Batch]:
    """The rows of a family share a passage, and so stay together."""
    made = [Batch()]
    for family in families:
        if len(made[-1].tokens) >= _TOKENS_PER_STEP:
            made.append(Batch())
        for row in family:
            made[-1].add(row)
    return made


def tree_loss(model: Any, batch: Batch) -> torch.Tensor:
    mask = torch.full((len(batch.tokens),) * 2, torch.finfo(torch.float32).min)
    for row, path in zip(mask, batch.paths, strict=True):
        row[path] = 0
    states = model.base_model(
        input_ids=torch.tensor([batch.tokens]),
        attention_mask=mask[None, None],
        position_ids=torch.tensor([[len(path) - 1 for path in batch.paths]]),
        use_cache=False,
    ).last_hidden_state[0]
    nodes, wanted, weights = map(torch.tensor, zip(*batch.targets, strict=True))
    logits = model.get_output_embeddings()(states[nodes])
    losses = torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
    return (losses * weights).sum() / weights.sum()
