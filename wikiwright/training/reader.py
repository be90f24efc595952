"""Trains the shipped adapter on the `train` cases: python -m wikiwright.training.reader FOLDER"""

import json
import random
from collections import defaultdict
from pathlib import Path

import click
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

from wikiwright.inference.cases import load_cases
from wikiwright.inference.prompts import load_prompt
from wikiwright.inference.reader_adapter import ReaderRecipe, reader_recipe
from wikiwright.inference.tokens import prompt_tokens
from wikiwright.training.cpu_lora import Row, Trainer, batches


def families(recipe: ReaderRecipe, round: int) -> list[list[Row]]:
    """A round's rows, grouped by the passage that they ask about, in a fixed random order."""
    tokenizer = AutoTokenizer.from_pretrained(recipe.model)
    grouped = defaultdict(list)
    for name in recipe.questions:
        template = recipe.template(name)
        for case in load_cases(name, "train", round):
            answer = tokenizer.encode(case["answer"], add_special_tokens=False)
            # Of a choice, the engine reads only the first token.
            is_choice = load_prompt(name).is_choice
            answer = answer[:1] if is_choice else [*answer, tokenizer.eos_token_id]
            passage = case.get("message") or case.get("text") or str(case)
            grouped[passage].append(Row(prompt_tokens(tokenizer, template.chat(case)), answer))
    return random.Random(0).sample(list(grouped.values()), len(grouped))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from-round", type=click.IntRange(1), default=1, help="Go on from FOLDER's weights."
)
def main(folder: Path, from_round: int) -> None:
    recipe, weights = reader_recipe(), folder / "adapters.safetensors"
    config = {
        "model": recipe.model,
        "fine_tune_type": "lora",
        "num_layers": recipe.layers,
        "lora_parameters": {"rank": recipe.rank, "scale": recipe.scale, "dropout": 0.0},
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "adapter_config.json").write_text(json.dumps(config, indent=2) + "\n")
    trainer = Trainer(recipe.model, recipe.layers, recipe.rank, recipe.scale)
    for round, rate in enumerate(recipe.learning_rates[from_round - 1 :], from_round):
        if round > 1:
            trainer.load(load_file(weights))
        steps = batches(families(recipe, round))
        for step, loss in enumerate(trainer.train(steps, rate), 1):
            click.echo(f"round {round}, step {step} of {len(steps)}: loss {loss:.3f}")
        save_file(trainer.weights(), weights)


if __name__ == "__main__":
    main()
