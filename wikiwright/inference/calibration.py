"""Fits the point at which a model's leaning counts as a yes, for one prompt."""

import json
import math
from collections.abc import Sequence
from itertools import pairwise

from wikiwright.inference.engine import Adapter, Classify, Engine, Usage
from wikiwright.inference.prompts import FOLDER, Prompt

YES_NO = ("Yes", "No")
FITS = FOLDER / "fits.json"


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(bounded / (1 - bounded))


def shipped_threshold(model: str, prompt: Prompt) -> float | None:
    threshold: float | None = json.loads(FITS.read_text("utf-8")).get(model, {}).get(prompt.hash)
    return threshold


def calibrate(
    engine: Engine, prompt: Prompt, adapter: Adapter | None = None
) -> tuple[float, Usage]:
    """The threshold, in log-odds, that does best on the prompt's labelled cases."""
    answers = engine.classify(
        [Classify(prompt.chat(case), YES_NO, adapter) for case in prompt.cases]
    )
    scores = [log_odds(answer.probabilities[0]) for answer in answers]
    labels = [case["answer"] == "Yes" for case in prompt.cases]
    return fit_threshold(scores, labels, prompt.miss_cost), sum((a.usage for a in answers), Usage())


def fit_threshold(scores: Sequence[float], labels: Sequence[bool], miss_cost: float) -> float:
    """The middle of the gap with the least costly errors; of equal gaps, the widest."""

    def badness(gap: tuple[float, float]) -> tuple[float, float]:
        low, high = gap
        wrong = [yes for score, yes in zip(scores, labels, strict=True) if (score > low) != yes]
        return sum(miss_cost if yes else 1.0 for yes in wrong), low - high

    gaps = list(pairwise(sorted(set(scores))))
    return sum(min(gaps, key=badness)) / 2 if gaps else 0.0
