"""Nearness in meaning, for shortlists. It never decides where a fact goes."""

import json
import logging
import threading
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

log = logging.getLogger(__name__)

Vector: TypeAlias = NDArray[np.float32]

_LONGEST_TOKENS = 96
_VECTORS_KEPT = 20_000
_SPELLING_SIZE = 1024
_WORD_TABLE = "embeddings.word_embeddings.weight"


class Embedder:
    def __init__(self, encode: Callable[[str], Vector]) -> None:
        self._encode = encode
        self.vector = lru_cache(_VECTORS_KEPT)(self._unit_vector)

    def nearness(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine between the text and each of the others."""
        return [float(self.vector(text) @ self.vector(other)) for other in others]

    def _unit_vector(self, text: str) -> Vector:
        vector = self._encode(text)
        return vector / np.float32(np.linalg.norm(vector) or 1)


@cache
def load_embedder(model: str | None) -> Embedder:
    """Without a model, or with "none", texts are near if they are spelled alike."""
    if model and model != "none":
        try:
            return Embedder(_Encoder(model).encode)
        except Exception as error:
            log.warning(
                "The embedding model %s won't load (%s), so corrections and other names are "
                "looked for by spelling. Set WIKIWRIGHT_EMBEDDER to a BERT sentence encoder's "
                "name or folder, or to none.",
                model,
                type(error).__name__,
            )
    return Embedder(_spelling)


def _spelling(text: str) -> Vector:
    padded = f" {text.casefold()} "
    vector = np.zeros(_SPELLING_SIZE, np.float32)
    for start in range(len(padded) - 2):
        vector[zlib.crc32(padded[start : start + 3].encode()) % _SPELLING_SIZE] = 1
    return vector


class _Encoder:
    """BERT with mean pooling, in NumPy: a Mac has no PyTorch, and a server's client no MLX."""

    def __init__(self, model: str) -> None:
        wanted = ["config.json", "tokenizer.json", "model.safetensors"]
        folder = Path(
            model if Path(model).is_dir() else snapshot_download(model, allow_patterns=wanted)
        )
        config = json.loads((folder / "config.json").read_bytes())
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_TOKENS)
        file: Any = safe_open(folder / "model.safetensors", "numpy")
        # Most of the file is the vocabulary, whose rows are read as they are needed.
        self._words = file.get_slice(_WORD_TABLE)
        self._weights = {key: file.get_tensor(key) for key in set(file.keys()) - {_WORD_TABLE}}
        self._turn = threading.Lock()

    def encode(self, text: str) -> Vector:
        with self._turn:
            tokens = self._tokenizer.encode(text).ids
            states = np.concatenate([self._words[token : token + 1] for token in tokens])
            states += self._weights["embeddings.position_embeddings.weight"][: len(tokens)]
            states += self._weights["embeddings.token_type_embeddings.weight"][0]
            states = self._normed("embeddings", states)
            for number in range(self._layers):
                states = self._layer(f"encoder.layer.{number}", states)
        pooled: Vector = states.mean(0)
        return pooled

    def _layer(self, name: str, states: Vector) -> Vector:
        query, key, value = (
            self._linear(f"{name}.attention.self.{part}", states)
            .reshape(len(states), self._heads, -1)
            .transpose(1, 0, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.transpose(0, 2, 1) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (shares / shares.sum(-1, keepdims=True) @ value).transpose(1, 0, 2)
        attended = self._linear(f"{name}.attention.output.dense", mixed.reshape(states.shape))
        states = self._normed(f"{name}.attention.output", states + attended)
        wide = self._linear(f"{name}.intermediate.dense", states)
        gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._normed(f"{name}.output", states + self._linear(f"{name}.output.dense", gelu))

    def _linear(self, name: str, inputs: Vector) -> Vector:
        outputs: Vector = inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return outputs

    def _normed(self, name: str, states: Vector) -> Vector:
        centred = states - states.mean(-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-12)
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        normed: Vector = scaled * gain + bias
        return normed
