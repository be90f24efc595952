"""Which prompts an adapter is trained for, and whether it may be put to use."""

from collections import Counter
from collections.abc import Collection, Mapping

from wikiwright.errors import WikiwrightError
from wikiwright.inference.loading import choose_engine
from wikiwright.inference.prompting.adapter_prompts import Wording, asked_by_stages
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import adapters
from wikiwright.ledger.knowledge.adapters import StoredAdapter
from wikiwright.settings import Settings
from wikiwright.training.tuning.folders import Dataset

_FEWEST_ROWS = 16


def chosen(prompts: Mapping[str, Wording], only: Collection[str]) -> dict[str, Wording]:
    asked = asked_by_stages(prompts)
    if unknown := sorted(set(only) - set(asked)):
        raise WikiwrightError(f"{unknown[0]!r} is not among its prompts: {', '.join(asked)}.")
    return {name: wording for name, wording in prompts.items() if name in only or not only}


def learnable(dataset: Dataset, only: Collection[str]) -> Dataset:
    """Without the prompts that have too few rows: the base model's examples serve those better."""
    wanted, counts = chosen(dataset.prompts, only), Counter(row.prompt for row in dataset.train)
    prompts = {name: wording for name, wording in wanted.items() if counts[name] >= _FEWEST_ROWS}
    if not prompts:
        found = ", ".join(f"{name} has {counts[name]}" for name in wanted)
        raise WikiwrightError(
            f"A prompt needs {_FEWEST_ROWS} training rows: {found}. Run more conversations first."
        )
    train, valid = (
        [row for row in side if row.prompt in prompts] for side in (dataset.train, dataset.valid)
    )
    return Dataset(prompts, train, valid)


def models_at_work(conn: Connection, settings: Settings) -> set[str]:
    """The live workers' models, or else the one that this machine would give a vault."""
    _, own = choose_engine(settings.engine, settings.model, settings.engine_url)
    return adapters.worker_models(conn) or {own}


def check_fit(
    conn: Connection, stored: StoredAdapter, prompts: Collection[str], models: Collection[str]
) -> None:
    if stored.base_model not in models:
        raise WikiwrightError(
            f"{stored.name} was made for {stored.base_model}, and the model in use is "
            f"{' or '.join(sorted(models))}. Name the workers' model with --model, or give --force."
        )
    scores = {score.prompt: score for score in adapters.read_scores(conn, stored.checksum)}
    prompts = [prompt for prompt in asked_by_stages(stored.prompts) if prompt in prompts]
    if unmeasured := [prompt for prompt in prompts if prompt not in scores]:
        raise WikiwrightError(
            f"{stored.name} has not been measured on {', '.join(unmeasured)}. Run `wikiwright "
            f"adapter eval {stored.name}`, choose other prompts with --prompt, or give --force."
        )
    if worse := [s for s in map(scores.__getitem__, prompts) if s.adapted < s.base]:
        figures = "; ".join(
            f"{s.prompt}: {s.metric} {s.adapted:.3f} against {s.base:.3f}" for s in worse
        )
        raise WikiwrightError(
            f"{stored.name} is worse than its base model ({figures}). "
            "Choose other prompts with --prompt, or give --force."
        )
