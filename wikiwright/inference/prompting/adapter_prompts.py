"""The prompts that an adapter was trained on. They stand in for the ones in `prompts/`."""

import re
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field

from wikiwright.errors import WikiwrightError
from wikiwright.inference.prompting.prompts import Prompt, load_prompt, prompt_names

# Cuts and labels a run of messages in one call. Only an adapter can answer it.
SEGMENTER = "chunks"
_SEGMENTER_TEMPLATE = Prompt(name=SEGMENTER, system="", question="{messages}", max_tokens=1024)
_FIELD = re.compile(r"\{(\w+)\}")
_FIELD_DOUBLED = re.compile(r"\{\{(\w+)\}\}")


class Wording(BaseModel):
    """What is left out stays as in the usual prompt, except its examples, which are dropped."""

    model_config = ConfigDict(extra="forbid")

    system: str | None = None
    question: str | None = None
    examples: list[dict[str, str]] = []
    max_tokens: int | None = Field(default=None, ge=1)
    # The segmenter's word for the user.
    user: str = "human"

    def spelled_out(self, name: str) -> "Wording":
        """With nothing left to the usual prompt, whose words may change. Raises as `template`."""
        usual = _usual(name)
        own = self.model_dump(exclude_none=True)
        whole = Wording(**{"system": usual.system, "question": usual.question} | own)
        whole.template(name)
        return whole

    def template(self, name: str) -> Prompt:
        """Raises if the stage that asks this prompt could not fill it."""
        usual = _usual(name)
        asked = set(_FIELD.findall(usual.question))
        own = self.model_dump(exclude={"user"}, exclude_none=True)
        if self.system is not None:
            own["system"] = _escaped(self.system, set(_FIELD.findall(usual.system)))
        if self.question is not None:
            if missing := asked - set(_FIELD.findall(self.question)):
                raise WikiwrightError(f"The question of `{name}` must hold {{{min(missing)}}}.")
            own["question"] = _escaped(self.question, asked)
        if not all(example.keys() >= asked | {"answer"} for example in self.examples):
            keys = ", ".join([*sorted(asked), "answer"])
            raise WikiwrightError(f"Each example of `{name}` needs the keys {keys}.")
        return Prompt(**usual.model_dump() | own)


def asked_by_stages(prompts: Mapping[str, Wording]) -> dict[str, Wording]:
    """A stored adapter may outlive some of its prompts."""
    known = {SEGMENTER, *prompt_names()}
    return {name: wording for name, wording in prompts.items() if name in known}


def _usual(name: str) -> Prompt:
    if name == SEGMENTER:
        return _SEGMENTER_TEMPLATE
    if name not in prompt_names():
        known = ", ".join([SEGMENTER, *prompt_names()])
        raise WikiwrightError(f"There is no prompt called {name!r}. Choose from {known}.")
    return load_prompt(name)


def _escaped(text: str, fields: set[str]) -> str:
    """Every brace but those of these fields is plain text, as in a prompt that shows JSON."""
    doubled = text.replace("{", "{{").replace("}", "}}")
    return _FIELD_DOUBLED.sub(lambda m: f"{{{m[1]}}}" if m[1] in fields else m[0], doubled)
