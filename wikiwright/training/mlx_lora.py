"""Trains an adapter with mlx-lm's LoRA trainer."""

import math
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import mlx.core as mx
import numpy
from mlx import optimizers
from mlx.utils import tree_flatten
from mlx_lm.tuner.trainer import TrainingArgs, default_loss, train
from mlx_lm.tuner.utils import linear_to_lora_layers

from wikiwright.errors import ModelLoadError, WikiwrightError
from wikiwright.inference.mlx.weights import load_model
from wikiwright.inference.prompting.recipes import Lora
from wikiwright.inference.weights.download import model_folder
from wikiwright.tasks.serving import WEIGHTS_FILE
from wikiwright.training.lessons import (
    BETAS,
    DIVERGED,
    LONGEST_ROW,
    UP_RATE_RATIO,
    Trained,
    adapter_files,
    lessons,
    lora_parameters,
    rate_share,
)
from wikiwright.training.tuning.folders import Dataset, Example

_BATCH = 4
_VALIDATION_BATCHES = 4


def train_adapter(base: str, dataset: Dataset, lora: Lora, steps: int | None) -> Trained:
    model, tokenizer = _load(base)
    rows, valid = (_rows(tokenizer, examples) for examples in (dataset.train, dataset.valid))
    if len(rows) < _BATCH:
        raise WikiwrightError(f"Too few rows fit in {LONGEST_ROW} tokens to fill a batch.")
    steps = steps or math.ceil(lora.epochs * len(rows) / _BATCH)
    layers = min(lora.layers, len(model.layers))
    mx.random.seed(0)
    numpy.random.seed(0)  # the trainer shuffles with it
    model.freeze()
    linear_to_lora_layers(model, layers, lora_parameters(lora))
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr), _uncompiled_on_cpu():
        path = Path(folder) / WEIGHTS_FILE
        arguments = TrainingArgs(
            batch_size=_BATCH,
            iters=steps,
            val_batches=_VALIDATION_BATCHES,
            steps_per_save=steps + 1,
            max_seq_length=LONGEST_ROW,
            adapter_file=str(path),
        )
        optimizer = _optimizer(lora.learning_rate, steps)
        held_back = valid if len(valid) >= _BATCH else None
        train(model, optimizer, rows, held_back, arguments, loss=_answer_loss)
        weights = path.read_bytes()
    if not all(mx.isfinite(array).all() for _, array in tree_flatten(model.trainable_parameters())):
        raise WikiwrightError(DIVERGED)
    return Trained(adapter_files(base, lora, layers, weights), len(rows), steps)


def _optimizer(learning_rate: float, steps: int) -> Any:
    # A compiled step can look its rate up, but can't work it out in Python.
    shares = mx.array([rate_share(step, steps) for step in range(steps + 1)])

    def adam(rate: float) -> Any:
        return optimizers.Adam(lambda step: rate * shares[step], list(BETAS), bias_correction=True)

    both = [adam(UP_RATE_RATIO * learning_rate), adam(learning_rate)]
    return optimizers.MultiOptimizer(both, [lambda name, _: name.endswith("lora_b")])


def _load(base_model: str) -> tuple[Any, Any]:
    try:
        model, tokenizer, _ = load_model(model_folder(base_model))
    except ModelLoadError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
        raise ModelLoadError(
            f"The model {base_model} won't load in mlx ({type(error).__name__}: {cause})."
        ) from error
    if not tokenizer.has_chat_template:
        raise ModelLoadError(
            f"{base_model} has no chat template. Use its instruction-tuned variant."
        )
    return model, tokenizer


@contextmanager
def _uncompiled_on_cpu() -> Iterator[None]:
    """There, MLX compiles a step by running a C++ compiler on each of its many kernels."""
    if mx.default_device() == mx.cpu:
        mx.disable_compile()
    try:
        yield
    finally:
        mx.enable_compile()


def _rows(tokenizer: Any, examples: Sequence[Example]) -> list[tuple[list[int], int]]:
    """Each row's tokens, and where its answer starts."""
    return [(one.prompt + one.answer, len(one.prompt)) for one in lessons(tokenizer, examples)]


def _answer_loss(model: Any, batch: Any, spans: Any) -> Any:
    # mlx-lm's mask includes a row's end, and so would teach the padding after the answer.
    return default_loss(model, batch, spans - mx.array([0, 1]))
