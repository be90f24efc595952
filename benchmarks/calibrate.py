"""Fits every yes/no prompt to a model, shows how well it separates, and ships the fits."""

import json
from pathlib import Path

import click

from wikiwright.inference.calibration import FITS, fit_threshold, leaning
from wikiwright.inference.engine import Classify
from wikiwright.inference.loading import load_engine
from wikiwright.inference.prompts import load_prompt, prompt_names


@click.command(help=__doc__)
@click.option("--engine", "engine_name")
@click.option("--model")
def main(engine_name: str | None, model: str | None) -> None:
    engine = load_engine(engine_name, model, None, None)
    fits, right = {}, {}
    for prompt in (prompt for prompt in map(load_prompt, prompt_names()) if prompt.cases):
        answers = engine.classify([Classify(prompt.chat(case), YES_NO) for case in prompt.cases])
        scores = [log_odds(answer.probabilities[0]) for answer in answers]
        labels = [case["answer"] == "Yes" for case in prompt.cases]
        fits[prompt.hash] = threshold = round(fit_threshold(scores, labels, prompt.miss_cost), 3)
        wrong = [
            (case, score)
            for case, score, yes in zip(prompt.cases, scores, labels, strict=True)
            if (score > threshold) != yes
        ]
        for case, score in wrong:
            click.echo(f"{prompt.name}: {score - threshold:+.2f} {case}")
        right[prompt.name] = [len(labels) - len(wrong), len(labels)]
    path = Path(str(FITS))
    path.write_text(
        json.dumps({**json.loads(path.read_text()), engine.name: fits}, indent=2) + "\n"
    )
    click.echo(json.dumps({"model": engine.name, "right_on_fitted_cases": right}))


if __name__ == "__main__":
    main()
