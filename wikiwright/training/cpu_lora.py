"""LoRA training on an x86 processor: eight-bit layers both ways, and shared prefixes read once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from wikiwright.inference.int8 import InputRounder, Int8Linear
from wikiwright.inference.torch_adapters import LoraLinear

_TOKENS_PER_STEP = 230
_WARM_UP_STEPS = 8
# The matrix that starts at zero learns faster, which matters in a run of a few hundred steps.
_UP_RATE_RATIO = 4
# An answer's first token is its decision: yes or no, a fact or nothing.
_FIRST_TOKEN_WEIGHT = 3.0


@dataclass(frozen=True)
class Row:
    prompt: list[int]
    answer: list[int]


@dataclass
class Batch:
    """Rows as one tree of tokens, in which each token attends to its ancestors."""

    tokens: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    # A node, the token that should follow it, and the weight of that loss.
    targets: list[tuple[int, int, float]] = field(default_factory=list)
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, row: Row) -> None:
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


def batches(families: Sequence[Sequence[Row]]) -> list[Batch]:
    """The rows of a family share a passage, and so stay together."""
    made = [Batch()]
    for family in families:
        if len(made[-1].tokens) >= _TOKENS_PER_STEP:
            made.append(Batch())
        for row in family:
            made[-1].add(row)
    return made


class _FrozenLinear(torch.nn.Module):
    """Passes gradients back through an eight-bit copy of the transposed weights."""

    def __init__(self, linear: torch.nn.Linear, rounder: InputRounder) -> None:
        super().__init__()
        self.ahead = Int8Linear(linear.weight, linear.bias, rounder)
        self.back = Int8Linear(linear.weight.T.contiguous(), None, rounder)

    def forward(self, inputs: torch.Tensor) -> Any:
        return _Through.apply(inputs, self)


class _Through(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, layer: _FrozenLinear) -> Any:
        context.layer = layer
        return layer.ahead(inputs)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        return context.layer.back(gradients[0]), None


class Trainer:
    def __init__(self, model_name: str, layers: int, rank: int, scale: float) -> None:
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_pretrained(model_name, dtype=torch.bfloat16).eval()
        model.requires_grad_(False)
        adapted = {module for block in model.model.layers[-layers:] for module in block.modules()}
        rounder = InputRounder()
        self._lora: dict[str, LoraLinear] = {}
        for name, linear in list(model.named_modules()):
            if not isinstance(linear, torch.nn.Linear):
                continue
            layer: torch.nn.Module
            if linear in adapted:
                bound = linear.in_features**-0.5
                down = torch.empty(linear.in_features, rank).uniform_(-bound, bound)
                up = torch.zeros(rank, linear.out_features)
                layer = self._lora[name] = LoraLinear(
                    _FrozenLinear(linear, rounder),
                    down.requires_grad_(),
                    up.requires_grad_(),
                    scale,
                )
            elif linear is model.get_output_embeddings():
                layer = _FrozenLinear(linear, rounder)
            else:
                layer = Int8Linear(linear.weight, linear.bias, rounder)
            model.set_submodule(name, layer)
        self._model = model.float()

    def train(self, steps: Sequence[Batch], learning_rate: float) -> Iterator[float]:
        """Yields each step's loss. The rate holds for half the run, then falls to nothing."""
        downs = [layer.down for layer in self._lora.values()]
        ups = [layer.up for layer in self._lora.values()]
        groups: list[dict[str, Any]] = [
            {"params": downs},
            {"params": ups, "lr": _UP_RATE_RATIO * learning_rate},
        ]
        optimizer = torch.optim.Adam(groups, lr=learning_rate, betas=(0.9, 0.98))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / _WARM_UP_STEPS, 1, 2 - 2 * step / len(steps))
        )
        for batch in steps:
            loss = self._loss(batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(downs + ups, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            yield loss.item()

    def weights(self) -> dict[str, torch.Tensor]:
        """Named as mlx-lm names them."""
        return {
            f"{name}.{suffix}": matrix.detach().half()
            for name, layer in self._lora.items()
            for suffix, matrix in (("lora_a", layer.down), ("lora_b", layer.up))
        }

    def load(self, weights: Mapping[str, torch.Tensor]) -> None:
        for name, layer in self._lora.items():
            layer.down.data.copy_(weights[f"{name}.lora_a"])
            layer.up.data.copy_(weights[f"{name}.lora_b"])

    def _loss(self, batch: Batch) -> torch.Tensor:
        mask = torch.full((len(batch.tokens),) * 2, torch.finfo(torch.float32).min)
        for row, path in zip(mask, batch.paths, strict=True):
            row[path] = 0
        states = self._model.base_model(
            input_ids=torch.tensor([batch.tokens]),
            attention_mask=mask[None, None],
            position_ids=torch.tensor([[len(path) - 1 for path in batch.paths]]),
            use_cache=False,
        ).last_hidden_state[0]
        nodes, wanted, weights = map(torch.tensor, zip(*batch.targets, strict=True))
        logits = self._model.get_output_embeddings()(states[nodes])
        losses = torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
        return (losses * weights).sum() / weights.sum()
