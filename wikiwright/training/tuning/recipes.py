"""The recipes in `adapters/`: which prompts an adapter learns, worded how, with what settings."""

from importlib.resources import files

import yaml
from pydantic import BaseModel, ConfigDict

from wikiwright.errors import WikiwrightError
from wikiwright.inference.prompting.adapter_prompts import Wording

_FOLDER = files("wikiwright") / "adapters"


class Lora(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Counted from the last.
    layers: int
    rank: int
    scale: float
    learning_rate: float
    batch_size: int
    epochs: float


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    stage: str
    prompts: dict[str, Wording]
    lora: Lora


def recipe_names() -> list[str]:
    return sorted(
        f.name.removesuffix(".yaml") for f in _FOLDER.iterdir() if f.name.endswith("yaml")
    )


def load_recipe(name: str) -> Recipe:
    """Its wordings are spelled out, so a later change to `prompts/` can't reword an adapter's."""
    if name not in recipe_names():
        raise WikiwrightError(
            f"There is no recipe {name!r}. Choose from {', '.join(recipe_names())}."
        )
    recipe = Recipe(name=name, **yaml.safe_load((_FOLDER / f"{name}.yaml").read_bytes()))
    recipe.prompts = {
        prompt: wording.spelled_out(prompt) for prompt, wording in recipe.prompts.items()
    }
    return recipe
