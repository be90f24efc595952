"""The prompts that an adapter was trained on. They stand in for the ones in `prompts/`."""

from collections.abc import Iterable
from string import Formatter

from pydantic import BaseModel, ConfigDict, Field

from wikiwright.errors import WikiwrightError
from wikiwright.inference.prompts import Prompt, load_prompt, prompt_names

# Cuts and labels a run of messages in one call. Only an adapter can answer it.
SEGMENTER = "chunks"
_SEGMENTER_TEMPLATE = Prompt(name=SEGMENTER, system="", question="{messages}", max_tokens=1024)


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
        template = self.template(name)
        return self.model_copy(update={"system": template.system, "question": template.question})

    def template(self, name: str) -> Prompt:
        """Raises if the stage that asks this prompt could not fill it."""
        usual = _usual(name)
        own = self.model_dump(exclude={"user"}, exclude_none=True)
        template = Prompt(**usual.model_dump() | own)
        asked = _fields(name, usual.question)
        if _fields(name, template.question) != asked:
            raise WikiwrightError(
                f"The question of `{name}` must hold {_braced(asked)} and no other field. "
                "Write a literal brace twice."
            )
        if unknown := _fields(name, template.system) - _fields(name, usual.system):
            raise WikiwrightError(
                f"The system text of `{name}` holds an unknown field, {_braced(unknown)}. "
                "Write a literal brace twice."
            )
        if not all(example.keys() >= asked | {"answer"} for example in template.examples):
            keys = ", ".join([*sorted(asked), "answer"])
            raise WikiwrightError(f"Each example of `{name}` needs the keys {keys}.")
        return template


def _usual(name: str) -> Prompt:
    if name == SEGMENTER:
        return _SEGMENTER_TEMPLATE
    if name not in prompt_names():
        known = ", ".join([SEGMENTER, *prompt_names()])
        raise WikiwrightError(f"There is no prompt called {name!r}. Choose from {known}.")
    return load_prompt(name)


def _fields(name: str, text: str) -> set[str]:
    try:
        return {
            field + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
            for _, field, spec, conversion in Formatter().parse(text)
            if field is not None
        }
    except ValueError as error:
        raise WikiwrightError(
            f"The wording of `{name}` is malformed: {error}. Write a literal brace twice."
        ) from error


def _braced(fields: Iterable[str]) -> str:
    return ", ".join(f"{{{field}}}" for field in sorted(fields))
