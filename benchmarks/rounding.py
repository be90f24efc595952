"""How far rounding to 8 bits moves the default model's answers, and how fast each way reads.

    LD_PRELOAD=libopenblas.so.0 uv run --with torchao python -m benchmarks.rounding

Each way reads the built-in chats' first questions and the start of their replies. The error is in
the log-odds between the two tokens that float32 finds likeliest, at each place in a reply. torchao
is the library that could take our layers' place. It comes last, as it is very slow without VNNI.
"""

import json
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from wikiwright.cli.bench import BUILT_IN_CHATS
from wikiwright.inference.loading import DEFAULT_MODEL
from wikiwright.inference.torch import int8
from wikiwright.inference.torch.engine import TransformersEngine
from wikiwright.inference.weights.download import model_folder

REPLY_TOKENS = 40


def on_torch(model):
    return torch.no_grad()(lambda tokens: model(torch.tensor([tokens])).logits[0].numpy())


def unrounded():
    return AutoModelForCausalLM.from_pretrained(model_folder(DEFAULT_MODEL), dtype=torch.float32)


def with_torchao():
    from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

    quantize_(model := unrounded(), Int8DynamicActivationInt8WeightConfig())
    return on_torch(model)


def with_mlx():
    import mlx.core as mx

    from wikiwright.inference.mlx.weights import load_model

    model, _, _ = load_model(model_folder(DEFAULT_MODEL))
    return lambda tokens: np.array(model(mx.array([tokens]))[0].astype(mx.float32))


WAYS = {
    "float32": lambda: on_torch(unrounded()),
    "transformers": lambda: on_torch(TransformersEngine(DEFAULT_MODEL)._model),
    "mlx": with_mlx,
    "torchao": with_torchao,
}


def read(way: str, texts: list[list[int]]) -> tuple[np.ndarray, float]:
    """The logits within the replies, and the tokens read in a second of the processor's time."""
    forward = WAYS[way]()
    forward(texts[0])
    started = time.process_time()
    logits = np.concatenate([forward(tokens)[-REPLY_TOKENS:] for tokens in texts])
    return logits, sum(map(len, texts)) / (time.process_time() - started)


def openings() -> list[list[int]]:
    tokenizer = AutoTokenizer.from_pretrained(model_folder(DEFAULT_MODEL))
    chats = (json.loads(line)["messages"] for line in BUILT_IN_CHATS.read_bytes().splitlines())
    return [
        tokenizer.encode(
            tokenizer.apply_chat_template([asked], tokenize=False, add_generation_prompt=True)
        )
        + tokenizer.encode(reply["content"])[:REPLY_TOKENS]
        for asked, reply, *_ in chats
    ]


def main() -> None:
    if not int8.supported():
        raise SystemExit("This needs an x86 processor with AVX2.")
    texts, likeliest, exact = openings(), None, None
    for way in WAYS:
        # In a process of its own, so that only one model is in memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            logits, speed = process.submit(read, way, texts).result()
        likeliest = logits.argsort()[:, -2:] if likeliest is None else likeliest
        odds = np.diff(np.take_along_axis(logits, likeliest, 1))
        exact = odds if exact is None else exact
        error, places = np.sqrt(np.mean((odds - exact) ** 2)), len(odds)
        print(f"{way}: RMS error {error:.2f} at {places} places, {speed:.0f} tokens/s")


if __name__ == "__main__":
    main()
