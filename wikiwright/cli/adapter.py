"""`wikiwright adapter`: make, measure and choose LoRA adapters."""

import json
import re
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from shutil import rmtree
from typing import Any

import click

from wikiwright.amounts import counted, duration
from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.cli.terminal import printable
from wikiwright.cli.writing import ledger_to_steer
from wikiwright.errors import WikiwrightError
from wikiwright.inference.loading import choose_engine, load_engine
from wikiwright.inference.prompting.recipes import load_recipe, recipe_names
from wikiwright.inference.weights.cache import known_weights
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import adapters
from wikiwright.ledger.knowledge.adapters import Score, StoredAdapter
from wikiwright.reading.forget_list import honour_forget_list
from wikiwright.reading.scope import Scope
from wikiwright.reading.wiki import open_wiki
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.tasks.serving import AdapterShelf, cached_folder, check_base
from wikiwright.training.tuning import folders
from wikiwright.training.tuning.choosing import check_fit, chosen, learnable, models_at_work
from wikiwright.training.tuning.comparing import FEWEST_QUESTIONS, compare
from wikiwright.training.tuning.folders import CASES, Dataset
from wikiwright.training.tuning.rows import SOURCES, read_rows
from wikiwright.training.tuning.teaching import consult_teacher
from wikiwright.vault.git.copies_made import note_copy

_FOLDER = click.Path(file_okay=False, path_type=Path)
_SOURCES = (*SOURCES, CASES)
# By engine. Each is imported only when it is needed.
_TRAINERS = {"mlx": "wikiwright.training.mlx_lora", "transformers": "wikiwright.training.cpu_lora"}
_prompt_option = click.option(
    "--prompt", "only", multiple=True, metavar="NAME", help="Only this prompt. May be repeated."
)


@click.group("adapter")
def adapter_command() -> None:
    """Train, measure and use LoRA adapters. None is needed to run."""


@adapter_command.command("data")
@click.argument("recipe_name", metavar="RECIPE")
@click.argument("folder", type=_FOLDER)
@_prompt_option
@click.option("--teacher", metavar="MODEL", help="Have this model answer the questions too.")
@click.option("--teacher-url", metavar="URL", help="Its OpenAI-compatible server.")
@click.option("--teacher-key", envvar="WIKIWRIGHT_TEACHER_KEY", show_envvar=True, metavar="KEY")
@click.option(
    "--limit", type=click.IntRange(1), default=2000, help="Teacher's questions per prompt: 2,000."
)
@vault_option
@json_option
def data(
    recipe_name: str,
    folder: Path,
    only: tuple[str, ...],
    teacher: str | None,
    teacher_url: str | None,
    teacher_key: str | None,
    limit: int,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Export a RECIPE's training and validation rows from the ledger into FOLDER."""
    if bool(teacher) != bool(teacher_url):
        raise click.UsageError("--teacher and --teacher-url go together.")
    if (recipe := load_recipe(recipe_name)).is_shipped:
        raise WikiwrightError(f"{recipe_name} learns from no chats. `adapter train` needs no rows.")
    prompts = chosen(recipe.prompts, only)
    folders.claim_folder(folder)
    settings = load_settings(vault=vault)
    with open_ledger(settings) as pool:
        with pool.connection() as conn:
            honour_forget_list(settings.vault, conn)
        if teacher:
            with (
                open_wiki(resolve_vault(vault), Scope()) as wiki,
                closing(load_engine("http", teacher, teacher_url, teacher_key)) as engine,
            ):
                consult_teacher(pool, engine, prompts, limit, wiki)
        with pool.connection() as conn:
            dataset = Dataset.of(read_rows(conn, prompts), prompts)
    if all(example.source == CASES for example in (*dataset.train, *dataset.valid)):
        raise WikiwrightError(
            "The ledger has no answers to learn from. `wikiwright run` makes them."
        )
    folders.write_dataset(folder, dataset)
    if settings.vault:
        note_copy(settings.vault, folder)
    counts = {prompt: dict.fromkeys(("train", "valid", *_SOURCES), 0) for prompt in prompts}
    for side, examples in (("train", dataset.train), ("valid", dataset.valid)):
        for example in examples:
            counts[example.prompt][side] += 1
            counts[example.prompt][example.source] += 1
    if as_json:
        click.echo(json.dumps({"folder": str(folder), "rows": counts}))
        return
    for prompt, count in counts.items():
        sources = ", ".join(f"{count[source]:,} {source}" for source in _SOURCES)
        click.echo(
            f"{prompt:10}{count['train']:,} to train, {count['valid']:,} reserved ({sources})"
        )
    click.echo(f"{folder} holds words from your chats, so delete it when you are done.")


@adapter_command.command("train")
@click.argument("recipe_name", metavar="RECIPE")
@_prompt_option
@click.option("--model", help="The base model. Default: the one in your settings.")
@click.option("--name", help="Default: the recipe's.")
@click.option("--data", type=_FOLDER, help="Rows that `adapter data` wrote. Default: the ledger's.")
@click.option("--engine", type=click.Choice(list(_TRAINERS)), help="Default: this machine's.")
@click.option("--out", type=_FOLDER, help="Write the adapter here, and not to the ledger.")
@click.option("--steps", type=click.IntRange(1), help="Default: the recipe's epochs.")
@click.option(
    "--learning-rate", help="Default: the recipe's.", type=click.FloatRange(0, 1, min_open=True)
)
@vault_option
@json_option
def train(
    recipe_name: str,
    only: tuple[str, ...],
    model: str | None,
    name: str | None,
    data: Path | None,
    engine: str | None,
    out: Path | None,
    steps: int | None,
    learning_rate: float | None,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Train an adapter from a RECIPE, on wikiwright's own cases and the answers in the ledger."""
    recipe, settings = load_recipe(recipe_name), load_settings(vault=vault, model=model)
    recipe.learning_rate = learning_rate or recipe.learning_rate
    name, (engine, base) = (
        _valid_name(name or recipe_name),
        choose_engine(engine, settings.model, None),
    )
    try:
        trainer = import_module(_TRAINERS[engine])
    except ImportError as error:
        raise WikiwrightError(f"The engine {engine} can't train here ({error}).") from error
    if out:
        folders.claim_folder(out)
    else:
        with _ledger(vault) as conn:
            adapters.check_name_is_free(conn, name)
    if data:
        dataset = folders.read_dataset(data)
    elif recipe.is_shipped:
        dataset = Dataset.of([], recipe.prompts)
    else:
        with _ledger(vault) as conn:
            honour_forget_list(settings.vault, conn)
            dataset = Dataset.of(read_rows(conn, recipe.prompts), recipe.prompts)
    dataset, started = learnable(dataset, only), time.monotonic()
    trained = trainer.train_adapter(base, dataset, recipe, steps)
    seconds = time.monotonic() - started
    report = {"base_model": base, "prompts": list(dataset.prompts), "rows": trained.rows}
    if out:
        folders.write_adapter(out, trained.files, dataset.prompts)
        report["folder"], following = str(out), f"add {out}"
    else:
        with _ledger(vault) as conn:
            stored = adapters.add_adapter(
                conn, name, base, dataset.prompts, trained.files, known_weights(base)
            )
        report["name"], report["checksum"], following = name, stored.checksum, f"eval {name}"
    if as_json:
        click.echo(json.dumps(report | {"steps": trained.steps, "seconds": round(seconds)}))
    else:
        click.echo(
            f"Trained on {counted(trained.rows, 'row')} of {', '.join(dataset.prompts)} in "
            f"{duration(seconds)}. Next: `wikiwright adapter {following}`."
        )


@adapter_command.command("add")
@click.argument("folder", type=_FOLDER)
@click.option("--base", metavar="MODEL", help="Default: the one in adapter_config.json.")
@click.option(
    "--prompts",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"The prompts that it was trained on. Default: {folders.PROMPTS_FILE} in FOLDER.",
)
@click.option("--name", help="Default: the folder's.")
@vault_option
@json_option
def add(
    folder: Path,
    base: str | None,
    prompts: Path | None,
    name: str | None,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Take in the mlx-lm adapter in FOLDER, trained elsewhere."""
    name = _valid_name(name or folder.resolve().name)
    files, named_base = folders.read_adapter(folder)
    wordings = folders.read_prompts(prompts or folder / folders.PROMPTS_FILE)
    if not (base := base or named_base):
        raise click.UsageError("The adapter doesn't name its base model. Give it with --base.")
    with ledger_to_steer(vault) as conn:
        stored = adapters.add_adapter(conn, name, base, wordings, files, known_weights(base))
        report = _describe(conn, stored)
    said = f"Added {name}, for {printable(base)}. Next: `wikiwright adapter eval {name}`."
    click.echo(json.dumps(report) if as_json else said)


@adapter_command.command("eval")
@click.argument("name")
@_prompt_option
@click.option(
    "--limit", type=click.IntRange(FEWEST_QUESTIONS), default=300, help="Per prompt: 300."
)
@click.option("--engine", help="One that serves adapters. Default: this machine's.")
@vault_option
@json_option
def evaluate(
    name: str,
    only: tuple[str, ...],
    limit: int,
    engine: str | None,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Compare an adapter with its base model on reserved conversations."""
    settings = load_settings(vault=vault)
    with open_ledger(settings) as pool:
        with pool.connection() as conn:
            stored = adapters.find_adapter(conn, name)
        prompts = chosen(stored.prompts, only)
        with closing(load_engine(engine, stored.base_model)) as loaded:
            if not loaded.serves_adapters:
                raise WikiwrightError(
                    f"The engine {engine} serves no adapters. Use mlx or transformers."
                )
            check_base(stored, stored.base_weights, loaded)
            voices = AdapterShelf(pool, loaded, settings.home).load(stored)
            results = list(
                compare(pool, loaded, {p: voices[p] for p in prompts if p in voices}, limit)
            )
        with pool.connection() as conn:
            adapters.set_base_weights(conn, stored.checksum, loaded.weights)
            adapters.store_scores(conn, stored.checksum, [result.score for result in results])
    unmeasured = [p for p in prompts if all(result.score.prompt != p for result in results)]
    too_few = (
        f"Not measured: {', '.join(unmeasured)}. A prompt needs {FEWEST_QUESTIONS} reserved "
        "questions, and a yes/no prompt needs both answers among them."
    )
    if not results:
        raise WikiwrightError(too_few)
    if as_json:
        scores = [asdict(r.score) | {"own_references": r.own_references} for r in results]
        click.echo(json.dumps({"name": name, "scores": scores, "unmeasured": unmeasured}))
        return
    for result in results:
        click.echo(f"{result.score.prompt:10}{_said(result.score)}")
        if result.own_references:
            click.echo(
                f"{'':10}{result.own_references:,} of the references are the base model's own "
                "answers, which favours it. `adapter data --teacher` gives better ones."
            )
    if unmeasured:
        click.echo(too_few)


@adapter_command.command("use")
@click.argument("name")
@_prompt_option
@click.option("--model", help="The workers' model. Default: a live worker's, or this machine's.")
@click.option("--force", is_flag=True, help="Even if worse, unmeasured or for another model.")
@vault_option
def use(
    name: str, only: tuple[str, ...], model: str | None, force: bool, vault: Path | None
) -> None:
    """Have the workers answer with an adapter, from their next job on."""
    with ledger_to_steer(vault) as conn:
        stored = adapters.find_adapter(conn, name)
        prompts = chosen(stored.prompts, only)
        models = {model} if model else models_at_work(conn, load_settings(vault=vault))
        if not force:
            check_fit(conn, stored, prompts, models)
        models = {stored.base_model} & models or models
        for target in models:
            adapters.start_using(conn, stored.checksum, target, prompts)
    click.echo(f"{name} now answers {', '.join(prompts)} on workers with {_listed(models)}.")


@adapter_command.command("stop")
@click.argument("name")
@_prompt_option
@vault_option
def stop(name: str, only: tuple[str, ...], vault: Path | None) -> None:
    """Go back to the usual answers. The adapter is kept."""
    with ledger_to_steer(vault) as conn:
        stored = adapters.find_adapter(conn, name)
        stopped = adapters.stop_using(conn, stored.checksum, chosen(stored.prompts, only))
    again = f"{name} no longer answers {', '.join(stopped)}."
    click.echo(again if stopped else f"{name} was not in use.")


@adapter_command.command("remove")
@click.argument("name")
@vault_option
def remove(name: str, vault: Path | None) -> None:
    """Delete an adapter from the ledger and this machine, with its stored answers."""
    with ledger_to_steer(vault) as conn:
        stored = adapters.find_adapter(conn, name)
        adapters.remove_adapter(conn, stored.checksum)
    rmtree(cached_folder(load_settings().home, stored.checksum), ignore_errors=True)
    click.echo(f"Removed {name}. Other machines keep a copy in adapters/{stored.checksum}.")


@adapter_command.command("list")
@vault_option
@json_option
def list_(vault: Path | None, as_json: bool) -> None:
    """List the recipes, and the adapters with their scores and uses."""
    recipes = {name: load_recipe(name) for name in recipe_names()}
    with _ledger(vault) as conn:
        described = [_describe(conn, stored) for stored in adapters.list_adapters(conn)]
    if as_json:
        plain = [
            {"name": name, "stage": recipe.teaches, "prompts": list(recipe.questions)}
            for name, recipe in recipes.items()
        ]
        click.echo(json.dumps({"recipes": plain, "adapters": described}))
        return
    click.echo("Recipes:")
    for name, recipe in recipes.items():
        click.echo(f"  {name:18}{recipe.teaches or 'shipped'}: {', '.join(recipe.questions)}")
    click.echo("Adapters:" if described else "No adapters yet.")
    for one in described:
        click.echo(printable(f"  {one['name']} ({one['checksum'][:12]}), for {one['base_model']}"))
        for prompt, about in one["prompts"].items():
            score = _said(Score(**about["score"])) if about["score"] else "not measured"
            state = f"in use with {_listed(about['in_use'])}" if about["in_use"] else "not in use"
            click.echo(f"    {prompt:10}{score}; {state}")


@contextmanager
def _ledger(vault: Path | None) -> Iterator[Connection]:
    with open_ledger(load_settings(vault=vault)) as pool, pool.connection() as conn:
        yield conn


def _valid_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise click.UsageError(
            f"{name!r} can't name an adapter. Give a --name of letters, digits, dots and hyphens."
        )
    return name


def _describe(conn: Connection, stored: StoredAdapter) -> dict[str, Any]:
    scores = {score.prompt: asdict(score) for score in adapters.read_scores(conn, stored.checksum)}
    uses = [use for use in adapters.read_uses(conn) if use.checksum == stored.checksum]
    prompts = {
        prompt: {
            "score": scores.get(prompt),
            "in_use": [use.model for use in uses if use.prompt == prompt],
        }
        for prompt in stored.prompts
    }
    return {**vars(stored), "prompts": prompts}


def _said(score: Score) -> str:
    return (
        f"{score.metric} {score.base:.3f} base, {score.adapted:.3f} adapter, "
        f"on {counted(score.questions, 'question')}"
    )


def _listed(models: Collection[str]) -> str:
    return printable(" or ".join(sorted(models)))
