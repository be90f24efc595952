"""The MLX engine's default model and memory limits, from the machine's memory. Imports no MLX."""

from dataclasses import dataclass

import psutil

GIB = 2**30

LARGE_MODEL = "mlx-community/Qwen3-30B-A3B-Instruct-2507-4bit"

# The least memory for each model. A Mac's memory also serves its owner, and perhaps the hub.
_MODELS = (
    # Its 18 GB of experts buy quality, and about as few weights are active as in the 4B model.
    (48 * GIB, LARGE_MODEL),
    (12 * GIB, "mlx-community/Qwen3-4B-Instruct-2507-4bit"),
    (0, "mlx-community/Qwen3-1.7B-4bit"),
)


@dataclass(frozen=True)
class MemoryPlan:
    model: str
    # Keys and values kept between calls.
    prefix_bytes: int
    # Freed buffers that MLX may keep for reuse.
    spare_buffer_bytes: int
    # The question and answer tokens that one batch may hold.
    batch_tokens: int


def memory_plan(memory_bytes: int | None = None) -> MemoryPlan:
    memory = memory_bytes or psutil.virtual_memory().total
    return MemoryPlan(
        model=next(model for least, model in _MODELS if memory >= least),
        prefix_bytes=min(memory // 8, 4 * GIB),
        spare_buffer_bytes=min(memory // 32, GIB),
        batch_tokens=min(256 * memory // GIB, 8192),
    )
