"""What a stage needs of a model."""

from collections.abc import Sequence
from typing import Protocol


class Model(Protocol):
    """`prompt` names a template in `prompts/`, and `fields` fill it."""

    def write(self, prompt: str, /, *, draft: str = "", **fields: str) -> str:
        """The model's answer. `draft` is a guess at it, which only makes it faster."""

    def lean(self, prompt: str, /, **fields: str) -> float:
        """How far past the fitted threshold a yes/no answer is. Above zero means yes."""

    def choose(self, prompt: str, /, **fields: str) -> str:
        """One of the prompt's own options, after its fitted threshold."""

    def nearness(self, text: str, others: Sequence[str]) -> list[float]:
        """How near in meaning each of the others is, up to 1. It costs no call."""

    def weigh(self, prompt: str, options: Sequence[str], /, **fields: str) -> list[float]:
        """The probability of each option."""
