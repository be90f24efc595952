"""The baseline on a Mac: mlx-lm's own generation loop."""

from collections.abc import Callable
from typing import Any

import mlx.core as mx
from mlx_lm import load, stream_generate

from wikiwright.evaluation.bench.plain import PlainEngine
from wikiwright.inference.engine import Generate


class PlainMlx(PlainEngine):
    def __init__(self, model_name: str) -> None:
        self._model, tokenizer = load(model_name)
        if mx.default_device() == mx.cpu:
            # As in the tuned engine: MLX's CPU build hands only float32 products to BLAS.
            self._model.set_dtype(mx.float32)
        super().__init__(model_name, tokenizer, set(tokenizer.eos_token_ids))

    def write(
        self, prompt: list[int], request: Generate, has_ended: Callable[[list[int]], bool]
    ) -> list[int]:
        answer: list[int] = []
        for step in stream_generate(self._model, self._tokenizer, prompt, request.max_tokens):
            answer.append(step.token)
            if has_ended(answer):
                break
        return answer

    def log_probabilities(self, prompt: list[int]) -> Any:
        [step] = stream_generate(self._model, self._tokenizer, prompt, 1)
        return step.logprobs
