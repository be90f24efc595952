"""Fits the point at which a model's leaning counts as a yes, for one prompt."""

import json
import math
from collections.abc import Sequence
from itertools import pairwise

from wikiwright.inference.decoding.options import LEAST_COVERAGE, trusted
from wikiwright.inference.engine import Adapter, Classify, Engine, Usage
from wikiwright.inference.prompting.prompts import FOLDER, Prompt
from wikiwright.inference.prompting.shipped_adapters import checker_adapter, checker_recipe
from wikiwright.inference.weights.identity import weights_of

FITS = FOLDER / "fits.json"
_LEAST_SHARE = 1e-30


def leaning(prompt: Prompt, probabilities: Sequence[float]) -> float:
    """The log-odds of the prompt's positive options."""
    sides = [_LEAST_SHARE, _LEAST_SHARE]
    for option, share in zip(prompt.options, probabilities, strict=True):
        sides[option in prompt.positive] += share
    # Not from one side alone: subtracting it from 1 would make all very sure answers equal.
    return math.log(sides[True] / sides[False])


def pick(prompt: Prompt, probabilities: Sequence[float], threshold: float) -> str:
    """The likeliest option on the side of the threshold that the answer falls on."""
    is_positive = leaning(prompt, probabilities) > threshold
    pairs = zip(probabilities, prompt.options, strict=True)
    return max(pair for pair in pairs if (pair[1] in prompt.positive) == is_positive)[1]


def fits_key(engine: Engine, adapter: Adapter | None) -> str:
    """The checker's fits hold beside any model."""
    weights = checker_recipe().model if adapter == checker_adapter() else weights_of(engine)
    return weights + (adapter.checksum if adapter else "")


def shipped_threshold(engine: Engine, prompt: Prompt, adapter: Adapter | None) -> float | None:
    fits: dict[str, dict[str, float]] = json.loads(FITS.read_text("utf-8"))
    return fits.get(fits_key(engine, adapter), {}).get(prompt.hash)


def fit_threshold(scores: Sequence[float], labels: Sequence[bool], miss_cost: float) -> float:
    """The middle of the gap with the least costly errors; of equal gaps, the widest."""

    def badness(gap: tuple[float, float]) -> tuple[float, float]:
        low, high = gap
        wrong = [yes for score, yes in zip(scores, labels, strict=True) if (score > low) != yes]
        return sum(miss_cost if yes else 1.0 for yes in wrong), low - high

    gaps = list(pairwise(sorted(set(scores))))
    return sum(min(gaps, key=badness)) / 2 if gaps else 0.0


def fit_bias(scores: Sequence[float], labels: Sequence[bool], miss_cost: float) -> float:
    """For trained log-odds, which are true but for a shift. It is steadier than the best gap."""

    def surplus(shift: float) -> float:
        return abs(sum(1 / (1 + math.exp(shift - score)) for score in scores) - sum(labels))

    return min((step / 20 for step in range(-200, 201)), key=surplus) - math.log(miss_cost)


def calibrate(
    engine: Engine, prompt: Prompt, adapter: Adapter | None = None
) -> tuple[float, Usage]:
    """The threshold, in log-odds, that does best on the prompt's labelled cases."""
    answers = engine.classify(
        [Classify(prompt.chat(case), prompt.options, adapter) for case in prompt.cases]
    )
    asked = list(zip(answers, prompt.cases, strict=True))
    # A few cases that the model talks past must not fail every job that needs the threshold.
    answered = [pair for pair in asked if pair[0].coverage >= LEAST_COVERAGE]
    asked = answered if 2 * len(answered) > len(asked) else asked
    scores = [leaning(prompt, trusted(answer, engine.name)) for answer, _ in asked]
    labels = [case["answer"] in prompt.positive for _, case in asked]
    fit = fit_bias if adapter else fit_threshold
    return fit(scores, labels, prompt.miss_cost), sum((a.usage for a in answers), Usage())
