"""LoRA training on an x86 processor, with eight-bit layers both ways."""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from typing import Any, TypeVar

import torch
from safetensors.torch import save
from transformers import AutoModelForCausalLM, AutoTokenizer

from wikiwright.errors import ModelLoadError, WikiwrightError
from wikiwright.inference.prompting.recipes import Lora
from wikiwright.inference.torch.adapters import LoraLinear
from wikiwright.inference.torch.int8 import InputRounder, Int8Linear, supported
from wikiwright.inference.weights.download import model_folder
from wikiwright.training.lessons import (
    BETAS,
    DIVERGED,
    LONGEST_ROW,
    UP_RATE_RATIO,
    Lesson,
    Trained,
    adapter_files,
    lessons,
    rate_share,
)
from wikiwright.training.token_batches import batches, tree_loss
from wikiwright.training.tuning.folders import Dataset

Step = TypeVar("Step")


def train_adapter(base: str, dataset: Dataset, lora: Lora, steps: int | None) -> Trained:
    if not supported():
        raise WikiwrightError("Training needs Apple Silicon, or an x86 processor with AVX2.")
    folder = model_folder(base)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    if not tokenizer.chat_template:
        raise ModelLoadError(f"{base} has no chat template. Use its instruction-tuned variant.")
    if not (rows := lessons(tokenizer, dataset.train)):
        raise WikiwrightError(f"No row fits in {LONGEST_ROW} tokens.")
    planned = batches(_families(rows, lora.epochs))
    planned = list(islice(cycle(planned), steps or len(planned)))
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).eval()
    blocks = model.base_model.layers[-lora.layers :]
    trainer = Trainer(model, blocks, lora.rank, lora.scale)
    trainer.train(planned, partial(tree_loss, model), lora.learning_rate)
    files = adapter_files(base, lora, len(blocks), trainer.saved())
    return Trained(files, len(rows), len(planned))


def _families(rows: Sequence[Lesson], epochs: int) -> list[list[Lesson]]:
    """The rows, grouped by the passage that they ask about, in a fixed random order."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.passage].append(row)
    chance, families = random.Random(0), list(grouped.values())
    return [family for _ in range(epochs) for family in chance.sample(families, len(families))]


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
    """Freezes the model, and adds trainable matrices to the linear layers of `blocks`."""

    def __init__(self, model: Any, blocks: torch.nn.Module, rank: int, scale: float) -> None:
        torch.manual_seed(0)
        model.requires_grad_(False)
        adapted, body = set(blocks.modules()), set(model.base_model.modules())
        rounder = InputRounder()
        self._lora: dict[str, LoraLinear] = {}
        for name, linear in list(model.named_modules()):
            if not isinstance(linear, torch.nn.Linear):
                continue
            if linear in adapted:
                bound = linear.in_features**-0.5
                down = torch.empty(linear.in_features, rank).uniform_(-bound, bound)
                up = torch.zeros(rank, linear.out_features)
                self._lora[name] = LoraLinear(
                    _FrozenLinear(linear, rounder),
                    down.requires_grad_(),
                    up.requires_grad_(),
                    scale,
                )
                model.set_submodule(name, self._lora[name])
            elif linear is model.get_output_embeddings():
                model.set_submodule(name, _FrozenLinear(linear, rounder))
            elif linear in body:
                model.set_submodule(name, Int8Linear(linear.weight, linear.bias, rounder))
        model.float()

    def train(
        self, steps: Sequence[Step], loss_of: Callable[[Step], torch.Tensor], learning_rate: float
    ) -> None:
        downs = [layer.down for layer in self._lora.values()]
        ups = [layer.up for layer in self._lora.values()]
        groups: list[dict[str, Any]] = [
            {"params": downs},
            {"params": ups, "lr": UP_RATE_RATIO * learning_rate},
        ]
        optimizer = torch.optim.Adam(groups, lr=learning_rate, betas=BETAS)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, partial(rate_share, steps=len(steps))
        )
        for number, batch in enumerate(steps, 1):
            loss = loss_of(batch)
            if not loss.isfinite():
                raise WikiwrightError(DIVERGED)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(downs + ups, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            print(f"Step {number} of {len(steps)}: loss {loss.item():.3f}", file=sys.stderr)

    def saved(self) -> bytes:
        """The weights as a safetensors file, named as mlx-lm names them."""
        return save(
            {
                f"{name}.{suffix}": matrix.detach().half()
                for name, layer in self._lora.items()
                for suffix, matrix in (("lora_a", layer.down), ("lora_b", layer.up))
            }
        )
