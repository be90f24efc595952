"""A small entailment encoder, which answers some choice prompts for any engine, or with it."""

import ctypes
import json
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
from wikiwright.inference.prompting.recipes import FOLDER
from wikiwright.inference.prompting.shipped_adapters import (
    checked_reader,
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
# In the checker's questions, and in the reader's `verify`, these stand around the claim.
_CLAIM_OPENS, _CLAIM_CLOSES = "\nSo: ", " True?"
# Which of a prompt's options each of the encoder's labels stands for.
OPTION_OF = {"entailment": 0, "contradiction": 1, "neutral": -1}


class CheckedEngine:
    """An engine that serves adapters, and so also those that stand for the checker."""

    serves_adapters = has_checker = True

    def __init__(self, engine: Engine) -> None:
        self.name, self.weights = engine.name, weights_of(engine)
        self._engine = engine

    def generate(self, requests: Sequence[Generate]) -> list[Generated]:
        return self._engine.generate(requests)

    def classify(self, requests: Sequence[Classify]) -> list[Classified]:
        alone, both = checker_adapter(), checked_reader()
        answers = iter(
            self._engine.classify(
                [
                    replace(request, adapter=reader_adapter())
                    if request.adapter == both
                    else request
                    for request in requests
                    if request.adapter != alone
                ]
            )
        )

        def answer(request: Classify) -> Classified:
            if request.adapter == both:
                return _together(next(answers), self._checker.classify(request))
            return self._checker.classify(request) if request.adapter == alone else next(answers)

        return list(map(answer, requests))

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
                "it, but the wiki is then much worse."
            ) from error
        self._labels = json.loads((folder / "config.json").read_bytes())["label2id"]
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

    def classify(self, request: Classify) -> Classified:
        started = time.perf_counter()
        tokens = self._tokenizer.encode(*evidence_and_claim(request.chat.question)).ids
        words = np.concatenate([self._words[token : token + 1] for token in tokens])
        [logits] = self._session.run(None, {"words": words.astype(np.float32)})
        shares = np.exp(logits.astype(np.float64) - np.logaddexp.reduce(logits.astype(np.float64)))
        probabilities = [0.0] * len(request.options)
        for label, option in OPTION_OF.items():
            probabilities[option] += float(shares[self._labels[label]])
        return Classified(tuple(probabilities), Usage(1, seconds=time.perf_counter() - started))


def _together(first: Classified, second: Classified) -> Classified:
    """Their log-odds add up. The reader and the checker err on different statements."""
    product = np.maximum(first.probabilities, 1e-9) * second.probabilities
    shares = tuple((product / product.sum()).tolist())
    return Classified(shares, replace(first.usage + second.usage, calls=1), first.coverage)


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
