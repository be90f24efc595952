"""Nearness in meaning, for shortlists and search. It never decides where a fact goes."""

import json
import threading
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from wikiwright.errors import ModelLoadError
from wikiwright.inference.weights.download import model_folder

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
    if not model or model == "none":
        return Embedder(_spelling)
    folder = model_folder(model)
    try:
        encoder = Encoder(folder)
    except Exception as error:
        raise ModelLoadError(
            f"The embedding model {model} won't load ({type(error).__name__}). Set "
            "WIKIWRIGHT_EMBEDDER to a BERT sentence encoder's name or folder."
        ) from error
    return Embedder(lambda text: encoder.encode([text])[0])


def _spelling(text: str) -> Vector:
    padded = f" {text.casefold()} "
    vector = np.zeros(_SPELLING_SIZE, np.float32)
    for start in range(len(padded) - 2):
        vector[zlib.crc32(padded[start : start + 3].encode()) % _SPELLING_SIZE] = 1
    return vector


class Encoder:
    """BERT with mean pooling, in NumPy: a Mac has no PyTorch, and a server's client no MLX.

    ONNX Runtime encodes twice as fast, but starts twice as slowly, which every command would pay.
    """

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.size: int = config["hidden_size"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_TOKENS)
        file: Any = safe_open(folder / "model.safetensors", "numpy")
        # Most of the file is the vocabulary, whose rows are read as they are needed.
        self._words = file.get_slice(_WORD_TABLE)
        self._weights = {key: file.get_tensor(key) for key in set(file.keys()) - {_WORD_TABLE}}
        self._turn = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vector:
        """A unit vector for each. Texts of one length go through together, and need no padding."""
        vectors = np.zeros((len(texts), self.size), np.float32)
        with self._turn:
            tokens = [self._tokenizer.encode(text).ids for text in texts]
            for length in set(map(len, tokens)):
                places = [place for place, ids in enumerate(tokens) if len(ids) == length]
                vectors[places] = self._pooled([tokens[place] for place in places])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _pooled(self, rows: Sequence[Sequence[int]]) -> Vector:
        words = [self._words[token : token + 1] for row in rows for token in row]
        states = np.concatenate(words).reshape(len(rows), -1, self.size)
        states += self._weights["embeddings.position_embeddings.weight"][: len(rows[0])]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normed("embeddings", states)
        for number in range(self._layers):
            states = self._layer(f"encoder.layer.{number}", states)
        pooled: Vector = states.mean(1)
        return pooled

    def _layer(self, name: str, states: Vector) -> Vector:
        query, key, value = (
            self._linear(f"{name}.attention.self.{part}", states)
            .reshape(*states.shape[:2], self._heads, -1)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(1, 2)
        attended = self._linear(f"{name}.attention.output.dense", mixed.reshape(states.shape))
        states = self._normed(f"{name}.attention.output", states + attended)
        wide = self._linear(f"{name}.intermediate.dense", states)
        gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._normed(f"{name}.output", states + self._linear(f"{name}.output.dense", gelu))

    def _linear(self, name: str, inputs: Vector) -> Vector:
        # As one matrix, which is several times faster than a stack of them.
        product = inputs.reshape(-1, inputs.shape[-1]) @ self._weights[f"{name}.weight"].T
        outputs: Vector = (product + self._weights[f"{name}.bias"]).reshape(*inputs.shape[:-1], -1)
        return outputs

    def _normed(self, name: str, states: Vector) -> Vector:
        centred = states - states.mean(-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-12)
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        normed: Vector = scaled * gain + bias
        return normed
