"""The model-labelled cases in `cases/`: one file for each question that the reader asks."""

import json
from importlib.resources import files
from typing import Literal

# The shipped adapter learns from `train`. Thresholds are fitted on `dev`. `held` is only scored.
Split = Literal["train", "dev", "held"]

_FOLDER = files("wikiwright") / "cases"


def case_sets() -> list[str]:
    return sorted(file.name.removesuffix(".jsonl") for file in _FOLDER.iterdir())


def load_cases(prompt: str, split: Split) -> list[dict[str, str]]:
    """Each case is the prompt's fields and its `answer`."""
    if prompt not in case_sets():
        return []
    lines = (_FOLDER / f"{prompt}.jsonl").read_text("utf-8").splitlines()
    return [case for case in map(json.loads, lines) if case.pop("split") == split]
