"""Eight-bit linear layers for x86 processors: faster than bfloat16, in half the memory."""

import ctypes
import mmap
import warnings
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import torch

_BLOCK = 64
_LEVELS = 127
# The unsigned level that stands for zero.
_ZERO = 128
# Rows that stay in the processor's cache while they are rounded, and leave no holes in the heap.
_WEIGHTS_AT_A_TIME = 2**19
# A few of a layer's input channels are up to thousands of times as large as the rest, and the same
# ones for any text. They would take all 8 bits, so they are multiplied in floating point.
_EXACT_CHANNELS = 32


def supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2"))


def _has_vnni() -> bool:
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_vnni") or features.get("avx_vnni"))


def quantize(model: Any, sample: Sequence[int]) -> None:
    """Replaces a causal language model's linear layers, never holding both copies of them all.

    Each is rounded as a pass over the sample's tokens reaches it and shows its largest channels.
    The rest of the model is widened to float32, which is faster here than bfloat16, and exact.
    """
    embedding = model.get_input_embeddings().weight
    rounder_for = lru_cache(maxsize=1)(lambda inputs: InputRounder(_largest_channels(inputs)))

    def rounded(name: str, linear: torch.nn.Linear, inputs: torch.Tensor) -> torch.Tensor:
        layer = Int8Linear(linear.weight, linear.bias, rounder_for(inputs))
        model.set_submodule(name, layer)
        if linear.weight is not embedding:
            _discard(linear.weight)
        return layer.forward(inputs)

    for name, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear) and layer.in_features % _BLOCK == 0:
            model.set_submodule(name, _Call(partial(rounded, name, layer)))
    narrow = embedding.data
    model.float()
    _discard(narrow)
    with torch.no_grad():
        model(torch.tensor([sample]), use_cache=False)


class _Call(torch.nn.Module):
    def __init__(self, forward: Callable[[torch.Tensor], torch.Tensor]) -> None:
        super().__init__()
        self.forward = forward


def _largest_channels(inputs: torch.Tensor) -> list[int]:
    return sorted(inputs.flatten(0, -2).norm(dim=0).topk(_EXACT_CHANNELS).indices.tolist())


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
    """How the input of one or more layers is rounded: all but the channels that stay exact."""

    def __init__(self, exact: Sequence[int] = ()) -> None:
        self.exact = torch.tensor(exact, dtype=torch.long)

    def split(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The exact channels, and the others rotated. The two products add up to the whole one.

        Rotating both sides evens the channels out. It mixes distant ones, since neighbours belong
        to one attention head and are large together.
        """
        rows = rows.flatten(0, -2).float()
        rest = rows.index_fill(1, self.exact, 0).view(len(rows), _BLOCK, -1)
        return rows.index_select(1, self.exact), (_rotation() @ rest).flatten(1)


@lru_cache(maxsize=1)
def _rounded(rounder: InputRounder, inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """The exact channels, levels as the kernel takes them, and each token's scale. Tensors are
    cached by identity, for the layers that share an input: query, key and value; gate and up."""
    exact, rest = rounder.split(inputs)
    levels, scales = _to_levels(rest, _largest(rest))
    return exact, _kernel().prepare(levels), scales


class Int8Linear(torch.nn.Module):
    """Scales each token and each output channel on its own, whatever else is in the batch."""

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, rounder: InputRounder
    ) -> None:
        super().__init__()
        self._rounder = rounder
        self.out_features, self.in_features = weight.shape
        levels = torch.empty(weight.shape, dtype=torch.int8)
        scales = torch.empty(self.out_features)
        self._exact = torch.empty(len(rounder.exact), self.out_features)
        step = max(1, _WEIGHTS_AT_A_TIME // self.in_features)
        for start in range(0, self.out_features, step):
            rows = slice(start, start + step)
            self._exact.T[rows], rest = rounder.split(weight.detach()[rows])
            levels[rows], scales[rows, None] = _to_levels(rest, _weight_range(rest))
        self._multiply = _kernel()(levels, scales)
        self._bias = None if bias is None else bias.detach().float().clone()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        exact, levels, scales = _rounded(self._rounder, inputs)
        outputs = self._multiply(levels).mul_(scales).addmm_(exact, self._exact)
        if self._bias is not None:
            outputs += self._bias
        return outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1)


def _weight_range(rows: torch.Tensor) -> torch.Tensor:
    """Without VNNI, two neighbours' products with up to 255 are added in 16 bits, so their levels
    may add up to 128 at most."""
    largest = _largest(rows)
    if _has_vnni():
        return largest
    return largest.maximum(_largest(rows[:, ::2] + rows[:, 1::2]) * (_LEVELS / 128))


def _largest(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))


def _to_levels(rows: torch.Tensor, top: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scales = top.clamp_(min=1e-8) / _LEVELS
    return rows.div_(scales).round_(), scales


@cache
def _rotation() -> torch.Tensor:
    """An orthonormal Hadamard matrix."""
    matrix = torch.ones(1, 1)
    while len(matrix) < _BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / float(_BLOCK**0.5)
