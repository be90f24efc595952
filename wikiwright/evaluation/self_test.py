"""Whether an engine's cached and batched answers are those of its library's plain path."""

import platform
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

import psutil

from wikiwright.inference.engine import Chat, Classify, Generate
from wikiwright.inference.loading import load_engine

PLAIN_ENGINES = {
    "mlx": "wikiwright.evaluation.bench.plain_mlx:PlainMlx",
    "transformers": "wikiwright.evaluation.bench.plain_transformers:PlainTransformers",
}
# Metal picks other kernels for one token than for many, and 16-bit sums then differ. A wrong mask
# or position moves a probability much further than this.
_LARGEST_GAP = 0.15
# A near tie between two tokens may fall either way.
_TEXTS_THAT_MAY_DIFFER = 1

_JUDGE = "Answer yes or no.", (("Is ice cold?", "yes"), ("Is a stone alive?", "no"))
_NAME = "Answer with one word.", (("The colour of grass?", "green"),)
_TOPICS = ("a lemon", "a ripe tomato", "fresh snow on a hill in the early morning", "coal")
_CLASSIFYING = [
    Classify(Chat(*_JUDGE, f"Is {topic} {word}?"), ("yes", "no"))
    for topic in _TOPICS
    for word in ("white", "good to eat")
]
_GENERATING = [Generate(Chat(*_NAME, f"The colour of {t}?"), 6, ("\n",)) for t in _TOPICS]


@dataclass(frozen=True)
class SelfTest:
    largest_gap: float
    texts_differing: int
    # For one round of the questions, by the engine with a warm cache and by the plain path.
    seconds: float
    plain_seconds: float

    @property
    def passed(self) -> bool:
        return self.largest_gap <= _LARGEST_GAP and self.texts_differing <= _TEXTS_THAT_MAY_DIFFER

    def __str__(self) -> str:
        advice = "" if self.passed else " Please report this, with all that `doctor` printed."
        return (
            f"Probabilities are within {self.largest_gap:.3f} of the plain path's (allowed: "
            f"{_LARGEST_GAP}), and {self.texts_differing} of {len(_GENERATING)} texts differ. "
            f"It took {self.seconds:.1f} s, against {self.plain_seconds:.1f} s.{advice}"
        )


def self_test(engine: str, model: str) -> SelfTest:
    """One engine is closed before the other loads: two copies of a model may not fit."""
    ours, seconds = _answers(engine, model, rounds=2)
    [(wanted_shares, wanted_texts)], plain_seconds = _answers(PLAIN_ENGINES[engine], model, 1)
    gaps = [abs(a - b) for shares, _ in ours for a, b in zip(shares, wanted_shares, strict=True)]
    differing = [sum(a != b for a, b in zip(t, wanted_texts, strict=True)) for _, t in ours]
    return SelfTest(max(gaps), max(differing), seconds, plain_seconds)


def machine_report() -> str:
    """Holds no name or path of the user's."""
    parts = [platform.platform(), f"{psutil.virtual_memory().total / 2**30:.0f} GiB"]
    parts.append(f"Python {platform.python_version()}")
    for package in ("wikiwright", "mlx", "mlx-lm", "torch", "transformers"):
        with suppress(PackageNotFoundError):
            parts.append(f"{package} {version(package)}")
    return ", ".join(parts)


def _answers(
    engine: str, model: str, rounds: int
) -> tuple[list[tuple[list[float], list[str]]], float]:
    results = []
    with closing(load_engine(engine, model)) as loaded:
        for _ in range(rounds):
            started = time.perf_counter()
            shares = [answer.probabilities[0] for answer in loaded.classify(_CLASSIFYING)]
            results.append((shares, [answer.text for answer in loaded.generate(_GENERATING)]))
            seconds = time.perf_counter() - started
    return results, seconds
