"""Trains the checker: python -m wikiwright.training.checker FOLDER CLONE...

The clones are those of lmarena/arena-hard-auto and Open-Assistant/oasst-model-eval.
"""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from wikiwright.inference.checker import LONGEST_TOKENS, OPTION_OF, evidence_and_claim
from wikiwright.inference.prompting.cases import load_cases
from wikiwright.inference.prompting.prompts import Prompt
from wikiwright.inference.prompting.shipped_adapters import checker_recipe
from wikiwright.inference.weights.download import model_folder
from wikiwright.training.cpu_lora import Trainer
from wikiwright.training.lessons import adapter_files
from wikiwright.training.public_prompts import public_cases
from wikiwright.training.tuning.folders import write_adapter

_BATCH = 16
# Cases are sorted by length within runs of this many, so that little of a batch is padding.
_SORTED_RUN = 48 * _BATCH
# Keeps the log-odds moderate, since a model wrote the labels.
_SMOOTHING = 0.03

# A question, and the encoder's labels that answer it rightly.
Example = tuple[str, frozenset[str]]


class Encoder:
    """The base model in PyTorch."""

    def __init__(self, name: str) -> None:
        folder = model_folder(name)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=torch.float32
        ).eval()
        self._distances = self.model.base_model.encoder.get_rel_embedding().detach()

    def length(self, question: str) -> int:
        return len(self._tokenizer.tokenize(question))

    def log_odds(self, examples: Sequence[Example]) -> torch.Tensor:
        """Of the right labels, against the others."""
        pairs = [evidence_and_claim(question) for question, _ in examples]
        tokens = self._tokenizer(
            pairs, padding=True, truncation=True, max_length=LONGEST_TOKENS, return_tensors="pt"
        )
        self._attend_within(tokens["input_ids"].shape[1])
        logits: torch.Tensor = self.model(**tokens).logits
        labels = [self.model.config.id2label[number] for number in range(logits.shape[1])]
        is_right = torch.tensor([[label in right for label in labels] for _, right in examples])
        sides = (
            logits.masked_fill(side, -torch.inf).logsumexp(1) for side in (~is_right, is_right)
        )
        return torch.sub(*sides)

    def _attend_within(self, length: int) -> None:
        """DeBERTa scores each token against 512 distances. Few of them occur in a short text."""
        encoder, middle = self.model.base_model.encoder, len(self._distances) // 2
        reach = min(length, middle)
        encoder.get_rel_embedding = lambda: self._distances[middle - reach : middle + reach]
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = reach


def example(template: Prompt, case: dict[str, str]) -> Example:
    """All the answers that are not positive are one to the encoder."""
    answer = case["answer"] if case["answer"] in template.positive else template.options[-1]
    right = (label for label, option in OPTION_OF.items() if template.options[option] == answer)
    return template.chat(case).question, frozenset(right)


def epoch(
    examples: list[Example], length: Callable[[str], int], chance: random.Random
) -> list[list[Example]]:
    mixed = chance.sample(examples, len(examples))
    made = []
    for start in range(0, len(mixed), _SORTED_RUN):
        run = sorted(mixed[start : start + _SORTED_RUN], key=lambda example: length(example[0]))
        made += [run[first : first + _BATCH] for first in range(0, len(run), _BATCH)]
    return chance.sample(made, len(made))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("clones", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(folder: Path, clones: tuple[Path, ...]) -> None:
    recipe, chance = checker_recipe(), random.Random(0)
    cases = {name: load_cases(name, "train") for name in recipe.questions}
    cases["triage"] += public_cases(clones)
    templates = {name: recipe.template(name) for name in cases}
    examples = [example(templates[name], case) for name in cases for case in cases[name]]
    encoder = Encoder(recipe.model)
    epochs = (epoch(examples, encoder.length, chance) for _ in range(recipe.epochs))
    steps = [batch for batches in epochs for batch in batches]

    def loss(batch: list[Example]) -> torch.Tensor:
        given = encoder.log_odds(batch)
        wanted = torch.full_like(given, 1 - _SMOOTHING)
        return torch.nn.functional.binary_cross_entropy_with_logits(given, wanted)

    blocks = encoder.model.base_model.encoder.layer[-recipe.layers :]
    trainer = Trainer(encoder.model, blocks, recipe.rank, recipe.scale)
    trainer.train(steps, loss, recipe.learning_rate)
    folder.mkdir(parents=True, exist_ok=True)
    write_adapter(folder, adapter_files(recipe.model, recipe, len(blocks), trainer.saved()), {})


if __name__ == "__main__":
    main()
