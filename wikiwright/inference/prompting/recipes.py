"""The recipes in `adapters/`: which prompts an adapter learns, worded how, with what settings.

A shipped adapter's lies in its folder, and is part of its checksum.
"""

from importlib.resources import files
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict

from wikiwright.errors import WikiwrightError
from wikiwright.inference.prompting.adapter_prompts import Wording
from wikiwright.inference.prompting.prompts import Prompt, load_prompt

FOLDER = Path(str(files("wikiwright") / "adapters"))
RECIPE_FILE = "recipe.yaml"
# The shipped adapters of the language model. Each answers the questions of its recipe, and the
# later of two that share a question answers it.
ANSWERING = ("reader", "librarian", "calendar", "referee", "keeper", "scribe", "editor")


class Lora(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # The base of a shipped adapter. The others' recipes suit any.
    model: str = ""
    # Counted from the last.
    layers: int
    rank: int
    scale: float
    learning_rate: float
    epochs: int = 1


class Recipe(Lora):
    teaches: str = ""
    system: str
    # By prompt. One that is left empty is asked in its usual words.
    questions: dict[str, str | None]
    end_penalties: dict[str, float] = {}
    # Where that is not "nothing".
    empty_answers: dict[str, str] = {}
    miss_costs: dict[str, float] = {}

    @property
    def is_shipped(self) -> bool:
        """It then learns from `cases/` alone, so that no one's chats or secrets get into it."""
        return bool(self.model)

    @property
    def prompts(self) -> dict[str, Wording]:
        """Spelled out, so that a later change to `prompts/` can't reword a trained adapter's."""
        return {name: self._wording(name).spelled_out(name) for name in self.questions}

    def template(self, name: str) -> Prompt:
        costs = {"miss_cost": self.miss_costs[name]} if name in self.miss_costs else {}
        return Prompt(**self._wording(name).template(name).model_dump() | costs)

    def _wording(self, name: str) -> Wording:
        # A system turn with fields shows the vault's policy, which no recipe can know.
        shows_policy = "{" in load_prompt(name).system
        return Wording(system=None if shows_policy else self.system, question=self.questions[name])


def recipe_names() -> list[str]:
    return [*sorted(path.stem for path in FOLDER.glob("*.yaml")), *ANSWERING]


def load_recipe(name: str) -> Recipe:
    if name not in recipe_names():
        raise WikiwrightError(
            f"There is no recipe {name!r}. Choose from {', '.join(recipe_names())}."
        )
    path = FOLDER / name / RECIPE_FILE if name in ANSWERING else FOLDER / f"{name}.yaml"
    return Recipe(**yaml.safe_load(path.read_bytes()))
