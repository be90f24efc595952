"""LoRA training on an x86 processor, with eight-bit layers both ways."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import save

from wikiwright.inference.prompting.shipped_adapters import Recipe
from wikiwright.inference.torch.adapters import LoraLinear
from wikiwright.inference.torch.int8 import InputRounder, Int8Linear

Step = TypeVar("Step")

_WARM_UP_STEPS = 8
# The matrix that starts at zero learns faster, which matters in a run of a few hundred steps.
_UP_RATE_RATIO = 4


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


class Lora:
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
    ) -> Iterator[float]:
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
            loss = loss_of(batch)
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

    def save(self, folder: Path, recipe: Recipe) -> None:
        config = {
            "model": recipe.model,
            "fine_tune_type": "lora",
            "num_layers": recipe.layers,
            "lora_parameters": {"rank": recipe.rank, "scale": recipe.scale, "dropout": 0.0},
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "adapter_config.json").write_text(json.dumps(config, indent=2) + "\n")
        (folder / "adapters.safetensors").write_bytes(save(self.weights()))
