"""What the two trainers share: a row's tokens, the learning rate, and an adapter's files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wikiwright.evaluation.metrics import is_choice
from wikiwright.inference.decoding.tokens import prompt_tokens
from wikiwright.inference.prompting.recipes import Lora
from wikiwright.ledger.knowledge.adapters import AdapterFiles
from wikiwright.training.tuning.folders import Example

LONGEST_ROW = 2048
# The matrix that starts at zero learns faster, which matters in a run of a few hundred steps.
UP_RATE_RATIO = 4
BETAS = (0.9, 0.98)
DIVERGED = "Training diverged. Try a lower --learning-rate."
_WARM_UP_STEPS = 8


@dataclass(frozen=True)
class Lesson:
    prompt: list[int]
    answer: list[int]
    # Lessons on one passage begin alike.
    passage: str = ""


@dataclass(frozen=True)
class Trained:
    files: AdapterFiles
    rows: int
    steps: int


def lessons(tokenizer: Any, examples: Sequence[Example]) -> list[Lesson]:
    """Tokenized as the engines tokenize a call. A long row is left out, and not cut short."""
    made = []
    for example in examples:
        answer = tokenizer.encode(example.answer, add_special_tokens=False)
        # Of a choice, the engine reads only the first token.
        answer = answer[:1] if is_choice(example.prompt) else [*answer, tokenizer.eos_token_id]
        prompt, question = prompt_tokens(tokenizer, example.chat), example.chat.question
        if len(prompt) + len(answer) <= LONGEST_ROW:
            made.append(Lesson(prompt, answer, question.rpartition("\n")[0] or question))
    return made


def rate_share(step: int, steps: int) -> float:
    """The rate holds for half the run, then falls to nothing."""
    return min((step + 1) / _WARM_UP_STEPS, 1, 2 - 2 * step / steps)


def adapter_files(base: str, lora: Lora, layers: int, weights: bytes) -> AdapterFiles:
    config = {
        "model": base,
        "fine_tune_type": "lora",
        "num_layers": layers,
        "lora_parameters": lora_parameters(lora),
    }
    return AdapterFiles(f"{json.dumps(config, indent=2)}\n".encode(), weights)


def lora_parameters(lora: Lora) -> dict[str, float]:
    return {"rank": lora.rank, "scale": lora.scale, "dropout": 0.0}
