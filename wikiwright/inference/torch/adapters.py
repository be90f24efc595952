"""Swapping LoRA adapters, in mlx-lm's format, on one resident PyTorch model."""

import json
from functools import lru_cache
from typing import Any

import torch
from safetensors.torch import load_file

from wikiwright.errors import BadAnswerError
from wikiwright.inference.engine import Adapter

_KEPT_ADAPTERS = 8


class LoraLinear(torch.nn.Module):
    def __init__(
        self, base: torch.nn.Module, down: torch.Tensor, up: torch.Tensor, scale: float
    ) -> None:
        super().__init__()
        self.base, self.down, self.up, self.scale = base, down, up, scale

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.base(inputs)
        change = (inputs.float() @ self.down * self.scale) @ self.up
        return outputs + change.to(outputs.dtype)


class AdapterSwitch:
    """The base layers are wrapped and never changed, so putting them back restores the model."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._layers = lru_cache(_KEPT_ADAPTERS)(self._load)
        self._current: Adapter | None = None

    def use(self, adapter: Adapter | None) -> None:
        """Makes the model its base plus this adapter. A bad adapter leaves the base, and raises."""
        if adapter == self._current:
            return
        for name, layer in self._layers(self._current).items() if self._current else ():
            self._model.set_submodule(name, layer.base)
        self._current = None
        for name, layer in self._layers(adapter).items() if adapter else ():
            self._model.set_submodule(name, layer)
        self._current = adapter

    def _load(self, adapter: Adapter) -> dict[str, LoraLinear]:
        try:
            config = json.loads((adapter.folder / "adapter_config.json").read_bytes())
            weights = load_file(adapter.folder / "adapters.safetensors", str(self._model.device))
            names = [key.removesuffix(".lora_a") for key in weights if key.endswith(".lora_a")]
            if not names or len(weights) != 2 * len(names):
                raise ValueError("it is not a plain LoRA adapter")
            scale = config["lora_parameters"]["scale"]
            return {name: self._wrapped(name, weights, scale) for name in names}
        except Exception as error:
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise BadAnswerError(
                f"The adapter {adapter.checksum[:12]} won't load ({type(error).__name__}: {cause})."
                " Use an mlx-lm LoRA adapter that was trained on this worker's model."
            ) from error

    def _wrapped(self, name: str, weights: dict[str, torch.Tensor], scale: float) -> LoraLinear:
        base = self._model.get_submodule(name)
        down, up = weights[f"{name}.lora_a"].float(), weights[f"{name}.lora_b"].float()
        if (down @ up[:, :1]).shape[0] != base.in_features or up.shape[1] != base.out_features:
            raise ValueError(f"{name} has another shape")
        if not (down.isfinite().all() and up.isfinite().all()):
            raise ValueError("some of its weights are not finite")
        return LoraLinear(base, down, up, scale)
