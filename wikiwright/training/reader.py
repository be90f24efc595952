"""Trains the shipped adapter on the `train` cases: python -m wikiwright.training.reader FOLDER"""

import random
from collections import defaultdict
from functools import partial
from pathlib import Path

import click
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from wikiwright.inference.cases import load_cases
from wikiwright.inference.prompts import load_prompt
from wikiwright.inference.reader_adapter import ReaderRecipe, reader_recipe
from wikiwright.inference.tokens import prompt_tokens
from wikiwright.training.cpu_lora import Lora, write_config
from wikiwright.training.token_batches import Row, batches, tree_loss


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


def lessons(recipe: ReaderRecipe, round: int) -> list[list[Row]]:
    """The round's own families, among a share of the earlier ones that keeps their steps steady."""
    new, share = families(recipe, round), recipe.rounds[round - 1].rehearsed
    if not share:
        return new
    old = [family for earlier in range(1, round) for family in families(recipe, earlier)]
    chance = random.Random(round)
    mixed = new + chance.sample(old, int(share * len(old)))
    return chance.sample(mixed, len(mixed))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from-round", type=click.IntRange(1), default=1, help="Go on from FOLDER's weights."
)
def main(folder: Path, from_round: int) -> None:
    recipe, weights = reader_recipe(), folder / "adapters.safetensors"
    write_config(folder, recipe)
    model = AutoModelForCausalLM.from_pretrained(recipe.model, dtype=torch.bfloat16).eval()
    lora = Lora(model, model.model.layers[-recipe.layers :], recipe.rank, recipe.scale)
    for round, plan in enumerate(recipe.rounds[from_round - 1 :], from_round):
        if round > 1:
            lora.load(load_file(weights))
        steps = batches(lessons(recipe, round))
        for step, loss in enumerate(lora.train(steps, partial(tree_loss, model), plan.rate), 1):
            click.echo(f"round {round}, step {step} of {len(steps)}: loss {loss:.3f}")
        save_file(lora.weights(), weights)


if __name__ == "__main__":
    main()
