"""Eight-bit linear layers for x86 processors: faster than bfloat16, in half the memory."""

import ctypes
import mmap
import warnings
from functools import cache
from typing import Any

import torch

_BLOCK = 64
_LEVELS = 127
# The unsigned level that stands for zero.
_ZERO = 128
# Rows that stay in the processor's cache while they are rounded, and leave no holes in the heap.
_WEIGHTS_AT_A_TIME = 2**19


def supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2"))


def _has_vnni() -> bool:
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_vnni") or features.get("avx_vnni"))


def _weight_levels() -> int:
    """Without VNNI two products are added in 16 bits, so 2 * 255 * levels must fit in those."""
    return _LEVELS if _has_vnni() else 64


def quantize(model: Any) -> None:
    """Replaces a causal language model's linear layers, never holding both copies of them all."""
    layers = [name for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)]
    rounder = InputRounder()
    for name in layers:
        linear = model.get_submodule(name)
        if linear.in_features % _BLOCK == 0:
            model.set_submodule(name, Int8Linear(linear.weight, linear.bias, rounder))
            if linear.weight.data_ptr() != model.get_input_embeddings().weight.data_ptr():
                _discard(linear.weight)


def _discard(weight: torch.Tensor) -> None:
    # Weights are views of one mapped checkpoint, so dropping a tensor alone frees nothing.
    start = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0:
        madvise = ctypes.CDLL(None).madvise
        madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)


class _OneDnn:
    """Multiplies levels by a weight matrix."""

    def __init__(self, levels: torch.Tensor, scales: torch.Tensor) -> None:
        self._weight = torch.ops.onednn.qlinear_prepack(levels, None)
        self._scales = scales
        self._zero_points = torch.zeros(len(scales), dtype=torch.long)

    @staticmethod
    def prepare(levels: torch.Tensor) -> torch.Tensor:
        # Converting to signed bytes is several times faster than to unsigned ones.
        return levels.to(torch.int8).view(torch.uint8).add_(_ZERO)

    def __call__(self, levels: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO,
            self._weight, self._scales, self._zero_points, None,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return product


class _Fbgemm:
    """Without VNNI, oneDNN is several times slower than this on a decoding step's few tokens."""

    def __init__(self, levels: torch.Tensor, scales: torch.Tensor) -> None:
        zero_points = torch.zeros(len(scales), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # PyTorch deprecates quantized tensors
            weight = torch._make_per_channel_quantized_tensor(
                levels, scales.double(), zero_points, 0
            )
            self._weight = torch.ops.quantized.linear_prepack(weight, None)

    @staticmethod
    def prepare(levels: torch.Tensor) -> torch.Tensor:
        return levels

    def __call__(self, levels: torch.Tensor) -> torch.Tensor:
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        product: torch.Tensor = multiply(levels, 1.0, _ZERO, self._weight)
        return product


@cache
def _kernel() -> type[_OneDnn | _Fbgemm]:
    has_fbgemm = "fbgemm" in torch.backends.quantized.supported_engines
    return _Fbgemm if has_fbgemm and not _has_vnni() else _OneDnn


class InputRounder:
    """Rounds an input once for the layers that share it: query, key and value; gate and up."""

    def __init__(self) -> None:
        self._inputs: torch.Tensor | None = None

    def __call__(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Levels as the kernel takes them, and each token's scale."""
        if inputs is not self._inputs:
            levels, scales = _to_levels(inputs, _LEVELS)
            self._rounded = _kernel().prepare(levels), scales
            self._inputs = inputs
        return self._rounded


class Int8Linear(torch.nn.Module):
    """Scales each token and each output channel on its own, so batching changes no answer."""

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, rounder: InputRounder
    ) -> None:
        super().__init__()
        self._round = rounder
        self.out_features, self.in_features = weight.shape
        levels = torch.empty(weight.shape, dtype=torch.int8)
        scales = torch.empty(self.out_features)
        step = max(1, _WEIGHTS_AT_A_TIME // self.in_features)
        for start in range(0, self.out_features, step):
            rows = slice(start, start + step)
            levels[rows], scales[rows, None] = _to_levels(weight.detach()[rows], _weight_levels())
        self._multiply = _kernel()(levels, scales)
        self._bias = None if bias is None else bias.detach().float().clone()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        levels, scales = self._round(inputs)
        outputs = self._multiply(levels).mul_(scales)
        if self._bias is not None:
            outputs += self._bias
        return outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1)


def _to_levels(rows: torch.Tensor, levels: int) -> tuple[torch.Tensor, torch.Tensor]:
    # A few huge activations would take all 8 bits. Rotating both sides spreads them out and
    # leaves the product as it was.
    rotated = (rows.float().reshape(-1, _BLOCK) @ _rotation()).view(-1, rows.shape[-1])
    largest = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True))
    scales = largest.clamp_(min=1e-8) / levels
    return rotated.div_(scales).round_(), scales


@cache
def _rotation() -> torch.Tensor:
    """An orthonormal Hadamard matrix."""
    matrix = torch.ones(1, 1)
    while len(matrix) < _BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / float(_BLOCK**0.5)
