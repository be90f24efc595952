"""A small entailment encoder, which gives a second opinion on `verify` beside any engine."""

import ctypes
import json
import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from wikiwright.errors import ModelLoadError
from wikiwright.inference.engine import Classified, Classify, Engine, Generate, Generated, Usage
from wikiwright.inference.prompting.calibration import log_odds
from wikiwright.inference.prompting.recipes import FOLDER
from wikiwright.inference.prompting.shipped_adapters import (
    checker_adapter,
    checker_recipe,
    reader_adapter,
)
from wikiwright.inference.weights.download import model_folder
from wikiwright.inference.weights.identity import weights_of

# The encoder without its weights. `wikiwright.training.checker_graph` writes it.
GRAPH = FOLDER / "checker" / "graph.onnx"
LONGEST_TOKENS = 320
_WORD_TABLE = "deberta.embeddings.word_embeddings.weight"
# In the reader's `verify` question, the claim stands between these.
_CLAIM_OPENS, _CLAIM_CLOSES = "\nSo: ", " True?"


class CheckedEngine:
    """An engine that serves adapters, and so also the one that stands for reader and checker."""

    serves_adapters = True

    def __init__(self, engine: Engine) -> None:
        self.name, self.weights = engine.name, weights_of(engine)
        self._engine = engine

    def generate(self, requests: Sequence[Generate]) -> list[Generated]:
        return self._engine.generate(requests)

    def classify(self, requests: Sequence[Classify]) -> list[Classified]:
        both = checker_adapter()
        answers = self._engine.classify(
            [replace(r, adapter=reader_adapter()) if r.adapter == both else r for r in requests]
        )
        return [
            self._checker.reconsider(request.chat.question, answer)
            if request.adapter == both
            else answer
            for request, answer in zip(requests, answers, strict=True)
        ]

    @cached_property
    def _checker(self) -> "Checker":
        return Checker()


class Checker:
    """Runs on the processor, in ONNX Runtime, with its adapter merged into its weights."""

    def __init__(self) -> None:
        try:
            folder = model_folder(checker_recipe().model)
        except ModelLoadError as error:
            raise ModelLoadError(
                f"The checker won't load. {error} WIKIWRIGHT_READER_ADAPTER=false does without "
                "it, but this model then writes a much worse wiki."
            ) from error
        self._yes = json.loads((folder / "config.json").read_bytes())["label2id"]["entailment"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST_TOKENS)
        # A typed "[SEP]" stays text.
        self._tokenizer.encode_special_tokens = True
        file: Any = safe_open(folder / "model.safetensors", "numpy")
        # Most of the file is the vocabulary, whose rows are read as they are needed.
        self._words = file.get_slice(_WORD_TABLE)
        self._session = _session(_merged_weights(file))
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)  # glibc would keep a gigabyte of the copies that loading made

    def log_odds(self, question: str) -> float:
        """Of entailment, against the other labels."""
        tokens = self._tokenizer.encode(*evidence_and_claim(question)).ids
        words = np.concatenate([self._words[token : token + 1] for token in tokens])
        [logits] = self._session.run(None, {"words": words.astype(np.float32)})
        return float(logits[self._yes] - np.logaddexp.reduce(np.delete(logits, self._yes)))

    def reconsider(self, question: str, answer: Classified) -> Classified:
        """Adds its own log-odds of yes to the model's. The two err on different statements."""
        started = time.perf_counter()
        own = checker_recipe().weight * self.log_odds(question)
        yes = 1 / (1 + math.exp(-log_odds(answer.probabilities[0]) - own))
        spent = Usage(seconds=time.perf_counter() - started)
        return Classified((yes, 1 - yes), answer.usage + spent, answer.coverage)


def evidence_and_claim(question: str) -> tuple[str, str]:
    evidence, _, claim = question.removesuffix(_CLAIM_CLOSES).rpartition(_CLAIM_OPENS)
    return evidence, claim


def _merged_weights(file: Any) -> dict[str, np.ndarray]:
    names = {key for key in file.keys() if key.endswith((".weight", ".bias"))}  # noqa: SIM118
    weights = {key: file.get_tensor(key).astype(np.float32) for key in names - {_WORD_TABLE}}
    lora = load_file(checker_adapter().folder / "adapters.safetensors")
    for layer in {key.rpartition(".")[0] for key in lora}:
        down, up = (lora[f"{layer}.lora_{side}"].astype(np.float32) for side in "ab")
        weights[f"{layer}.weight"] += checker_recipe().scale * (down @ up).T
    return weights


def _session(weights: dict[str, np.ndarray]) -> Any:
    # ONNX Runtime reports to Microsoft unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # A thread that spins between calls takes a core from the language model, and from the owner.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
    options.add_external_initializers([f"model.{name}" for name in weights], values)
    return onnxruntime.InferenceSession(GRAPH.read_bytes(), options, ["CPUExecutionProvider"])
