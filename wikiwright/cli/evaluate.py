"""`wikiwright eval`."""

from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import click

from wikiwright.amounts import counted, duration
from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.cli.reading import budget_option, show
from wikiwright.errors import ModelLoadError, WikiwrightError
from wikiwright.evaluation.by_stage import score_stages
from wikiwright.evaluation.by_step import score_step
from wikiwright.evaluation.gold import load_gold
from wikiwright.evaluation.pages import score_pages
from wikiwright.evaluation.questions import (
    METHODS,
    Scored,
    load_questions,
    score_questions,
    summarize,
)
from wikiwright.inference.embedding import Encoder
from wikiwright.inference.loading import load_engine
from wikiwright.inference.prompting.cases import Split, case_sets, load_cases
from wikiwright.inference.weights.download import model_folder
from wikiwright.servers import open_ledger
from wikiwright.settings import Settings, load_settings
from wikiwright.tasks.serving import usual_voices
from wikiwright.transcripts.reader import Reader, Selection
from wikiwright.vault.git.repository import require_vault


@click.command("eval")
@click.argument("data", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--questions",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Score context packs on these questions instead. DATA is then the vault's transcripts.",
)
@click.option(
    "--step",
    "steps",
    multiple=True,
    type=click.Choice(case_sets()),
    help="Score the model on this prompt's labelled cases instead. May be repeated.",
)
@click.option(
    "--split", type=click.Choice(get_args(Split)), default="dev", help="Which cases. Default: dev."
)
@click.option("--limit", type=click.IntRange(1), default=48, help="Cases for each prompt: 48.")
@click.option("--model", help="The model that --step scores. Default: the workers'.")
@click.option(
    "--default-model", is_flag=True, help="With --step: score the default, whatever the settings."
)
@budget_option
@vault_option
@json_option
def eval_command(
    data: tuple[Path, ...],
    questions: Path | None,
    steps: tuple[str, ...],
    split: Split,
    limit: int,
    model: str | None,
    default_model: bool,
    budget: int,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Score the vault against the gold.json in DATA, or the model on one prompt's cases."""
    if bool(steps) == bool(data):
        raise click.UsageError("Give DATA to score a vault, or --step to score the model.")
    if steps:
        usual = {"engine": None, "engine_url": None, "model": None, "reader_adapter": True}
        settings = load_settings(model=model).model_copy(update=usual if default_model else {})
        _score_steps(settings, steps, split, limit, as_json)
        return
    if questions:
        _score_packs(data, questions, budget, vault, as_json)
        return
    if len(data) > 1:
        raise click.UsageError("Give one gold file, or the folder that holds it.")
    gold = load_gold(data[0])
    require_vault(folder := resolve_vault(vault))
    with open_ledger(load_settings(vault=folder)) as pool, pool.connection() as conn:
        scores = {**score_pages(folder, gold), **score_stages(conn, folder, gold.conversations)}
    lines = [f"{name:22}{'no cases' if score is None else score}" for name, score in scores.items()]
    show(scores, "\n".join(lines), as_json)


def _score_steps(
    settings: Settings, steps: tuple[str, ...], split: Split, limit: int, as_json: bool
) -> None:
    chosen = settings.engine, settings.model, settings.engine_url, settings.engine_key
    with closing(load_engine(*chosen)) as engine:
        voices = usual_voices(engine, settings.reader_adapter)
        scores = [score_step(engine, voices[s], load_cases(s, split)[:limit]) for s in steps]
    # Seeing the held cases that were missed would make them tuning cases.
    scores = [replace(score, misses=[]) if split == "held" else score for score in scores]
    lines = [
        f"{score.step}: gave {miss.given!r} for {dict(miss.case)}"
        for score in scores
        for miss in score.misses
    ]
    lines += [
        f"{s.step:12}{s.metric} {s.score} on {counted(s.cases, 'case')}, in {duration(s.seconds)}"
        for s in scores
    ]
    result = {
        "model": engine.name,
        "adapter": bool(voices[steps[0]].adapter),
        "steps": list(map(asdict, scores)),
    }
    show(result, "\n".join(lines), as_json)


def _score_packs(
    transcripts: tuple[Path, ...], questions: Path, budget: int, vault: Path | None, as_json: bool
) -> None:
    asked, reader = load_questions(questions), Reader(Selection())
    messages = [message.text for chat in reader.read(transcripts) for message in chat.messages]
    if not messages:
        raise reader.nothing_found()
    if reader.refused:
        raise WikiwrightError(f"The baseline needs every transcript. {' '.join(reader.refused)}")
    model, encoder = load_settings().embedder, None
    with suppress(OSError, ModelLoadError):
        encoder = Encoder(model_folder(model)) if model != "none" else None
    if encoder is None:
        click.echo("There is no embedding model, so that baseline finds nothing.", err=True)
    scored = score_questions(resolve_vault(vault), asked, messages, budget, encoder)
    result = {
        "budget": budget,
        "summary": summarize(scored),
        "questions": list(map(asdict, scored)),
    }
    show(result, _report(scored), as_json)


def _report(scored: list[Scored]) -> str:
    headings = ("Questions right", "Facts found", "Mean bytes")
    lines = [" " * 13 + "".join(f"{heading:>27}" for heading in headings)]
    lines.append(" " * 13 + f"{'wiki':>9}{'BM25':>9}{'embed.':>9}" * len(headings))
    for group, row in summarize(scored).items():
        cells = [f"{row[f'{by}_right']}/{row['questions']}" for by in METHODS]
        cells += [f"{row[f'{by}_facts']}/{row['facts']}" for by in METHODS]
        cells += [f"{row[f'{by}_mean_bytes']:,}" for by in METHODS]
        lines.append(f"{group:13}{''.join(f'{cell:>9}' for cell in cells)}")
    if missed := [f"- {one.question}" for one in scored if not one.wiki.right]:
        lines += ["", "The wiki's pack got these wrong:", *missed]
    return "\n".join(lines)
