"""The templates in `prompts/`: instructions, worked examples and labelled cases."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files

import yaml
from pydantic import BaseModel

from wikiwright.inference.engine import Chat
from wikiwright.names import stable_id

FOLDER = files("wikiwright") / "prompts"


class Prompt(BaseModel):
    name: str
    # It may name fields that change only with the vault's policy; those left out are empty.
    system: str
    # A `str.format` template. Values are inserted once, so braces in them stay text.
    question: str
    # Rows of the template's fields, each with its `answer`.
    examples: list[dict[str, str]] = []
    # Rows like the examples, which the model is never shown: thresholds are fitted on them.
    cases: list[dict[str, str]] = []
    # How many wrong yeses one wrong no is worth, when a threshold is fitted.
    miss_cost: float = 1.0
    max_tokens: int = 1
    # The start of a list or a label is as good as the whole, so reaching the cap is no failure.
    may_be_cut: bool = False
    stop: tuple[str, ...] = ()

    def chat(self, fields: Mapping[str, str]) -> Chat:
        shown = tuple((self.question.format_map(row), row["answer"]) for row in self.examples)
        system = self.system.format_map(defaultdict(str, fields))
        return Chat(system, shown, self.question.format_map(fields))

    @cached_property
    def hash(self) -> str:
        return stable_id(self.model_dump_json())


@cache
def load_prompt(name: str) -> Prompt:
    # BaseLoader keeps "Yes" and "No" as text.
    body = yaml.load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    return Prompt(name=name, **body)


def prompt_names() -> list[str]:
    return sorted(f.name.removesuffix(".yaml") for f in FOLDER.iterdir() if f.name.endswith("yaml"))
