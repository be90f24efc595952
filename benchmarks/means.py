"""Compares ways to answer the reader's choice steps, on held cases. It prints each way's AUC."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

import click
import torch
from transformers import pipeline

from wikiwright.inference.embedding import load_embedder
from wikiwright.inference.engine import Classify, Engine
from wikiwright.inference.loading import load_engine
from wikiwright.inference.prompting.calibration import leaning
from wikiwright.inference.prompting.cases import load_cases
from wikiwright.inference.prompting.prompts import load_prompt
from wikiwright.settings import Settings
from wikiwright.tasks.serving import Voice, shipped_voices

Case = Mapping[str, str]

NLI_MODEL = "cross-encoder/nli-deberta-v3-small"
# What an encoder is shown of each step's case.
TEXTS: dict[str, Callable[[Case], tuple[str, ...]]] = {
    "triage": lambda case: (case["message"],),
    "frame": lambda case: (case["text"],),
    "verify": lambda case: (case["context"] + case["message"], case["claim"]),
    "reconcile": lambda case: (case["new"], case["old"]),
    "when": lambda case: (case["text"],),
    "once": lambda case: (case["text"],),
}
NLI_LABELS = {"verify": "entailment", "reconcile": "contradiction"}


def labels_of(step: str, cases: Sequence[Case]) -> list[bool]:
    return [case["answer"] in load_prompt(step).positive for case in cases]


def auc(scores: Sequence[float], labels: Sequence[bool]) -> float:
    sides = [
        [s for s, y in zip(scores, labels, strict=True) if y == side] for side in (True, False)
    ]
    return round(fmean((yes > no) + (yes == no) / 2 for yes in sides[0] for no in sides[1]), 2)


def by_head(step: str, cases: Sequence[Case]) -> list[float]:
    """Logistic regression on the embedder's vectors, fitted on the adapter's training cases."""
    embedder = load_embedder(Settings().embedder)

    def features(case: Case) -> torch.Tensor:
        first, *others = (torch.tensor(embedder.vector(text)) for text in TEXTS[step](case))
        return torch.cat([first, *(torch.cat([o, (first - o).abs(), first * o]) for o in others)])

    taught = load_cases(step, "train")
    rows, wanted = torch.stack([*map(features, taught)]), torch.tensor(labels_of(step, taught))
    head = torch.nn.Linear(rows.shape[1], 1)
    optimizer = torch.optim.Adam(head.parameters(), lr=0.05, weight_decay=1e-3)
    for _ in range(300):
        optimizer.zero_grad()
        torch.nn.BCEWithLogitsLoss()(head(rows)[:, 0], wanted.float()).backward()
        optimizer.step()
    return [head(features(case)).item() for case in cases]


def by_nli(step: str, cases: Sequence[Case]) -> list[float]:
    judge = pipeline("text-classification", NLI_MODEL, top_k=None)
    pairs = [dict(zip(("text", "text_pair"), TEXTS[step](case), strict=True)) for case in cases]
    return [next(s["score"] for s in row if s["label"] == NLI_LABELS[step]) for row in judge(pairs)]


def by_model(engine: Engine, voice: Voice, cases: Sequence[Case]) -> list[float]:
    prompt = voice.template
    asked = [Classify(prompt.chat(case), prompt.options, voice.adapter) for case in cases]
    return [leaning(prompt, answer.probabilities) for answer in engine.classify(asked)]


def ways(
    engine: Engine, step: str, cases: Sequence[Case], encoders: bool
) -> Iterator[tuple[str, list[float]]]:
    prompted = by_model(engine, Voice(load_prompt(step)), cases)
    yield "literal answer", [float(score > 0) for score in prompted]
    yield "probabilities", prompted
    if voice := shipped_voices(engine).get(step):
        yield "adapter", by_model(engine, voice, cases)
    if encoders:
        yield "encoder head", by_head(step, cases)
    if encoders and step in NLI_LABELS:
        yield "NLI", by_nli(step, cases)


@click.command(help=__doc__)
@click.option("--engine", "engine_name")
@click.option("--model")
@click.option("--limit", default=50, help="Cases for each step.")
@click.option("--encoders/--no-encoders", default=True)
def main(engine_name: str | None, model: str | None, limit: int, encoders: bool) -> None:
    engine = load_engine(engine_name, model)
    for step in TEXTS:
        cases = load_cases(step, "held")[:limit]
        labels = labels_of(step, cases)
        scores = {way: auc(given, labels) for way, given in ways(engine, step, cases, encoders)}
        click.echo(json.dumps({"step": step, "cases": len(cases), "yes": sum(labels), **scores}))


if __name__ == "__main__":
    main()
