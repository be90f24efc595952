"""Fits each choice prompt's threshold to a model or its shipped adapter, and ships the fits."""

import json
from pathlib import Path

import click

from wikiwright.inference.loading import load_engine
from wikiwright.inference.prompting.calibration import FITS, calibrate, fits_key
from wikiwright.inference.prompting.shipped_adapters import checker_adapter, checker_recipe
from wikiwright.tasks.serving import Voice, usual_voices


@click.command(help=__doc__)
@click.option("--engine", "engine_name")
@click.option("--model")
def main(engine_name: str | None, model: str | None) -> None:
    engine = load_engine(engine_name, model, None, None)
    path = Path(str(FITS))
    old = json.loads(path.read_text())
    renewed = (engine.weights, checker_recipe().model)
    fits = {key: fit for key, fit in old.items() if not key.startswith(renewed)}
    # Beside any other model, the checker answers this alone.
    alone = Voice(checker_recipe().template("verify"), checker_adapter())
    for voice in (v for v in (*usual_voices(engine).values(), alone) if v.template.cases):
        key, prompt = fits_key(engine, voice.adapter), voice.template
        # A prompt's hash covers its words and its cases, so a fit under it still holds.
        threshold = old.get(key, {}).get(prompt.hash)
        if threshold is None:
            threshold = round(calibrate(engine, prompt, voice.adapter)[0], 3)
        fits.setdefault(key, {})[prompt.hash] = threshold
        click.echo(f"{prompt.name:12}{threshold:+.3f}")
    path.write_text(json.dumps(fits, indent=2) + "\n")


if __name__ == "__main__":
    main()
