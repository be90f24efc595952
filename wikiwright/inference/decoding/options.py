"""From a model's scores for its next token to the probability of each option."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from wikiwright.errors import BadAnswerError, ModelLoadError
from wikiwright.inference.engine import Chat, Classified, Classify, Engine, Usage

# Below this the model was about to say something else, and the options' order is noise.
LEAST_COVERAGE = 1e-4
THINKS_ALOUD = (
    "It probably thinks aloud before it answers. Use an instruct model that doesn't, or switch "
    "thinking off in its server."
)
PROBE = Classify(Chat("Answer with one word: yes or no.", (), "Is water wet?"), ("yes", "no"))


def classified(logits: ArrayLike, spellings: Sequence[Sequence[int]]) -> Classified:
    """In 64 bits, since in 32 every very sure answer is exactly 1."""
    scores = np.asarray(logits, np.float64)
    if not all(spellings):
        raise BadAnswerError("Two options begin with the same token. Reword the options.")
    if not np.isfinite(scores.max()):
        raise BadAnswerError("The model gave no usable probabilities. Try another model.")
    weights = np.exp(scores - scores.max())
    held = np.array([weights[list(tokens)].sum() for tokens in spellings]) + 1e-300
    return Classified(tuple((held / held.sum()).tolist()), Usage(), held.sum() / weights.sum())


def trusted(answer: Classified, model: str) -> tuple[float, ...]:
    if answer.coverage < LEAST_COVERAGE:
        raise BadAnswerError(
            f"{model} gave the options almost none of its probability. {THINKS_ALOUD}"
        )
    return answer.probabilities


def probe(engine: Engine) -> None:
    """A model that can't answer the plainest question must not get to store any answer."""
    try:
        trusted(engine.classify([PROBE])[0], engine.name)
    except BadAnswerError as error:
        raise ModelLoadError(str(error)) from error
