"""Eight-bit linear layers for x86 processors with VNNI: twice the speed in half the memory."""

import ctypes
import mmap
from functools import cache
from pathlib import Path
from typing import Any

import torch

_BLOCK = 64
_LEVELS = 127


def supported() -> bool:
    """Without VNNI the integer products saturate, and answers go wrong."""
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and any(
        flag in cpuinfo.read_text() for flag in ("avx512_vnni", "avx_vnni")
    )


def quantize(model: Any) -> None:
    """Replaces a causal language model's linear layers, never holding both copies of them all."""
    layers = [name for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)]
    for name in layers:
        linear = model.get_submodule(name)
        if linear.in_features % _BLOCK == 0:
            model.set_submodule(name, Int8Linear(linear))
            if linear.weight.data_ptr() != model.get_input_embeddings().weight.data_ptr():
                _discard(linear.weight)


def _discard(weight: torch.Tensor) -> None:
    # Weights are views of one mapped checkpoint, so dropping a tensor alone frees nothing.
    start = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0:
        madvise = ctypes.CDLL(None).madvise
        madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)


class Int8Linear(torch.nn.Module):
    """Scales each token and each output channel on its own, so batching changes no answer."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        levels = torch.empty(linear.weight.shape, dtype=torch.int8)
        self._scales = torch.empty(linear.out_features)
        # A few rows at a time stay in the processor's cache, and leave no holes in the heap.
        for start in range(0, linear.out_features, _BLOCK):
            rows = slice(start, start + _BLOCK)
            levels[rows], self._scales[rows, None] = _to_levels(linear.weight.detach()[rows])
        self._weight = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zero_points = torch.zeros(linear.out_features, dtype=torch.long)
        self._bias = None if linear.bias is None else linear.bias.detach().float().clone()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        levels, scales = _to_levels(inputs)
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            levels.add_(128).to(torch.uint8), 1.0, 128,
            self._weight, self._scales, self._zero_points, None,
            1.0, 0, torch.float32, "none", [], "",
        ).mul_(scales)  # fmt: skip
        if self._bias is not None:
            outputs += self._bias
        return outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1)


def _to_levels(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    # A few huge activations would take all 8 bits. Rotating both sides spreads them out and
    # leaves the product as it was.
    rotated = (rows.float().reshape(-1, _BLOCK) @ _rotation()).view(-1, rows.shape[-1])
    largest = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True))
    scales = largest.clamp_(min=1e-8) / _LEVELS
    return rotated.div_(scales).round_(), scales


@cache
def _rotation() -> torch.Tensor:
    """An orthonormal Hadamard matrix."""
    matrix = torch.ones(1, 1)
    while len(matrix) < _BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / float(_BLOCK**0.5)
