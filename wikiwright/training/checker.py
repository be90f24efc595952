"""Trains the checker on `verify`'s `train` cases: python -m wikiwright.training.checker FOLDER"""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from wikiwright.inference.checker import LONGEST_TOKENS, evidence_and_claim
from wikiwright.inference.prompting.cases import load_cases
from wikiwright.inference.prompting.shipped_adapters import checker_recipe, reader_recipe
from wikiwright.inference.weights.download import model_folder
from wikiwright.training.cpu_lora import Trainer
from wikiwright.training.lessons import adapter_files
from wikiwright.training.tuning.folders import write_adapter

_BATCH = 16
# Cases are sorted by length within runs of this many, so that little of a batch is padding.
_SORTED_RUN = 16 * _BATCH
# Keeps the log-odds moderate, since a model wrote the labels.
_SMOOTHING = 0.03

Example = tuple[str, bool]


class Encoder:
    """The base model in PyTorch, asked the reader's `verify` questions."""

    def __init__(self, name: str) -> None:
        folder = model_folder(name)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=torch.float32
        ).eval()

    def log_odds(self, questions: Sequence[str]) -> torch.Tensor:
        """Of entailment, against the other labels."""
        pairs = [evidence_and_claim(question) for question in questions]
        tokens = self._tokenizer(
            pairs, padding=True, truncation=True, max_length=LONGEST_TOKENS, return_tensors="pt"
        )
        logits: torch.Tensor = self.model(**tokens).logits
        is_yes = torch.arange(logits.shape[1]) == self.model.config.label2id["entailment"]
        return logits[:, is_yes][:, 0] - logits[:, ~is_yes].logsumexp(1)


def epoch(examples: list[Example], chance: random.Random) -> list[list[Example]]:
    mixed = chance.sample(examples, len(examples))
    made = []
    for start in range(0, len(mixed), _SORTED_RUN):
        run = sorted(mixed[start : start + _SORTED_RUN], key=lambda example: len(example[0]))
        made += [run[first : first + _BATCH] for first in range(0, len(run), _BATCH)]
    return chance.sample(made, len(made))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    recipe, chance = checker_recipe(), random.Random(0)
    encoder, template = Encoder(recipe.model), reader_recipe().template("verify")
    examples = [
        (template.chat(case).question, case["answer"] in template.positive)
        for case in load_cases(template.name, "train")
    ]
    steps = [batch for _ in range(recipe.epochs) for batch in epoch(examples, chance)]

    def loss(batch: list[Example]) -> torch.Tensor:
        questions, labels = zip(*batch, strict=True)
        wanted = torch.tensor(labels).float().clamp(_SMOOTHING, 1 - _SMOOTHING)
        given = encoder.log_odds(questions)
        return torch.nn.functional.binary_cross_entropy_with_logits(given, wanted)

    blocks = encoder.model.base_model.encoder.layer[-recipe.layers :]
    trainer = Trainer(encoder.model, blocks, recipe.rank, recipe.scale)
    trainer.train(steps, loss, recipe.learning_rate)
    folder.mkdir(parents=True, exist_ok=True)
    write_adapter(folder, adapter_files(recipe.model, recipe, len(blocks), trainer.saved()), {})


if __name__ == "__main__":
    main()
