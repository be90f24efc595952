"""Swapping LoRA adapters on one resident MLX model."""

import json
from collections import OrderedDict
from typing import Any

import mlx.core as mx
from mlx_lm.tuner.utils import load_adapters

from wikiwright.errors import BadAnswerError
from wikiwright.inference.engine import Adapter

# Each module of the base model, with the children that it has under some adapter.
_Wiring = list[tuple[Any, dict[str, Any]]]

_KEPT_ADAPTERS = 8  # more than there are stages, so none is read from disk twice


class AdapterSwitch:
    """mlx-lm wraps a model's layers in LoRA layers and leaves their weights alone, so putting the
    old layers back restores the base exactly. Its own `remove_lora_layers` would miss embeddings,
    expert layers and DoRA.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._base: _Wiring = [(module, module.children()) for module in model.modules()]
        self._loaded: OrderedDict[str, _Wiring] = OrderedDict()
        self._current: Adapter | None = None

    def use(self, adapter: Adapter | None) -> None:
        """Makes the model its base plus this adapter. A bad adapter leaves the base, and raises."""
        if adapter == self._current:
            return
        _connect(self._base)
        self._current = None
        if adapter is None:
            return
        if adapter.checksum not in self._loaded:
            self._loaded[adapter.checksum] = self._load(adapter)
        self._loaded.move_to_end(adapter.checksum)
        if len(self._loaded) > _KEPT_ADAPTERS:
            self._loaded.popitem(last=False)
        _connect(self._loaded[adapter.checksum])
        self._current = adapter

    def _load(self, adapter: Adapter) -> _Wiring:
        try:
            _check(adapter)
            load_adapters(self._model, adapter.folder)
            self._model.eval()  # new layers start in training mode, with dropout on
            mx.eval(self._model.parameters())
            return [(module, module.children()) for module, _ in self._base]
        except Exception as error:
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise BadAnswerError(
                f"The adapter {adapter.checksum[:12]} won't load ({type(error).__name__}: {cause})."
                " Use an mlx-lm LoRA adapter that was trained on this worker's model."
            ) from error
        finally:
            _connect(self._base)


def _check(adapter: Adapter) -> None:
    """Refuses what `load_adapters` would accept and then damage the base or its answers with."""
    config = json.loads((adapter.folder / "adapter_config.json").read_bytes())
    if config.get("fine_tune_type", "lora") not in ("lora", "dora"):
        raise ValueError("it is a full fine-tune, which would overwrite the base model")
    weights: Any = mx.load(str(adapter.folder / "adapters.safetensors"))
    if not weights:
        raise ValueError("it holds no weights")
    if not all(mx.isfinite(weight).all() for weight in weights.values()):
        raise ValueError("some of its weights are not finite")


def _connect(wiring: _Wiring) -> None:
    for module, children in wiring:
        module.update_modules(children)
