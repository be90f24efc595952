"""The LoRA adapter that ships with wikiwright, for the default model on Linux."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import yaml
from pydantic import BaseModel

from wikiwright.inference.engine import Adapter
from wikiwright.inference.prompts import Prompt, load_prompt

FOLDER = Path(str(files("wikiwright") / "adapters" / "reader"))


class ReaderRecipe(BaseModel):
    model: str
    layers: int
    rank: int
    scale: float
    # One for each round of training.
    learning_rates: list[float]
    system: str
    questions: dict[str, str]
    end_penalties: dict[str, float]

    def template(self, name: str) -> Prompt:
        worded = {"system": self.system, "question": self.questions[name], "examples": []}
        return Prompt(**load_prompt(name).model_dump() | worded)


@cache
def reader_recipe() -> ReaderRecipe:
    return ReaderRecipe(**yaml.safe_load((FOLDER / "recipe.yaml").read_bytes()))


@cache
def reader_adapter() -> Adapter:
    parts = [(FOLDER / name).read_bytes() for name in ("adapters.safetensors", "recipe.yaml")]
    return Adapter(hashlib.sha256(b"".join(parts)).hexdigest(), FOLDER)
