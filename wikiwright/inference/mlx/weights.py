"""Loads a model in mlx-lm, in the precision that suits the device."""

from pathlib import Path
from typing import Any

import mlx.core as mx
from mlx import nn
from mlx_lm import load

from wikiwright.inference.weights.identity import measured_digests, weights_id

# In 4 bits, rounding would change a layer several times as much as an adapter does.
_BITS = 8
_GROUP = 64


def load_model(folder: Path) -> tuple[Any, Any, dict[str, Any]]:
    """The model, its tokenizer and its config. The default model's layers are rounded to 8 bits,
    which halves its memory. Any other stays as it was published."""
    _never_wire()
    model, tokenizer, config = load(str(folder), lazy=True, return_config=True)
    if weights_id(folder) in measured_digests():
        round_layers(model, packed=mx.default_device() != mx.cpu)
    if mx.default_device() == mx.cpu:
        # MLX's CPU build hands only float32 products to BLAS.
        model.set_dtype(mx.float32)
        # BLAS repacks the weights for every product, and does so faster from this layout.
        for module in model.modules():
            if isinstance(module, nn.Linear):
                module.weight = mx.contiguous(module.weight.T).T
    # One at a time, so that the published and the rounded weights are never both held whole.
    for module in model.modules():
        mx.eval([weight for weight in module.values() if isinstance(weight, mx.array)])
    return model, tokenizer, config


def _never_wire() -> None:
    """mlx-lm raises the wired memory limit wherever it generates or trains, and has no switch for
    it. Under batching and cache eviction that is reported to cause kernel panics, which stopped
    once the limit was never set (ml-explore/mlx#3186)."""
    mx.set_wired_limit = lambda limit: 0


def round_layers(model: Any, packed: bool) -> None:
    linears = {name: m for name, m in model.named_modules() if isinstance(m, nn.Linear)}
    if packed:
        nn.quantize(model, _GROUP, _BITS, class_predicate=lambda name, _: name in linears)
    layers = dict(model.named_modules())
    for name, linear in linears.items():
        layer, (levels, scales, biases) = layers[name], _to_levels(linear.weight)
        if packed:
            layer.weight = levels.astype(mx.uint8).flatten(1).view(mx.uint32)
            layer.scales, layer.biases = scales.squeeze(-1), biases.squeeze(-1)
        else:
            # The same values, widened again: the CPU build's 8-bit products are far too slow.
            layer.weight = (levels * scales + biases).flatten(1)


def _to_levels(weight: mx.array) -> tuple[mx.array, mx.array, mx.array]:
    """`mx.quantize` picks the levels first, and then narrows the scales to the weights' type. The
    other way round has three quarters of the error."""
    groups, top = weight.astype(mx.float32).reshape(len(weight), -1, _GROUP), 2**_BITS - 1
    least, most = groups.min(-1, keepdims=True), groups.max(-1, keepdims=True)
    scales = mx.maximum((most - least) / top, 1e-7).astype(weight.dtype)
    levels = mx.minimum(((groups - least) / scales).round(), top)
    return levels, scales, least.astype(weight.dtype)
