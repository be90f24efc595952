"""Scoring context packs against gold facts, beside two plain searches at the same budget."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wikiwright.errors import WikiwrightError
from wikiwright.evaluation.plain_search import TranscriptSearch
from wikiwright.inference.embedding import Encoder
from wikiwright.reading.context import DEFAULT_BUDGET, build_context
from wikiwright.reading.wiki import open_wiki

METHODS = ("wiki", "bm25", "embeddings")


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str
    # A fact is the terms that one passage must all hold; `a|b` accepts either. A question
    # without facts has no answer on file, and is right only when nothing is returned.
    facts: list[Annotated[list[str], Field(min_length=1)]]
    hops: int = 1


class _QuestionFile(BaseModel):
    version: Literal["1"]
    questions: Annotated[list[Question], Field(min_length=1)]


@dataclass(frozen=True)
class Outcome:
    found: int
    right: bool
    size: int


@dataclass(frozen=True)
class Scored:
    question: str
    group: str
    facts: int
    wiki: Outcome
    bm25: Outcome
    embeddings: Outcome


def load_questions(path: Path) -> list[Question]:
    try:
        # BaseLoader keeps a term such as 1.10 or "no" as it was written.
        body = yaml.load(path.read_bytes(), yaml.BaseLoader)
        return _QuestionFile.model_validate(body).questions
    except OSError as error:
        problem = str(error.strerror)
    except yaml.YAMLError:
        problem = "it isn't YAML or JSON"
    except ValidationError as error:
        fault = error.errors()[0]
        problem = f"{'.'.join(map(str, fault['loc'])) or 'its top level'}: {fault['msg']}"
    raise WikiwrightError(f"Can't use {path} ({problem}). See docs/reference/scoring.md.")


def score_questions(
    vault: Path,
    questions: Sequence[Question],
    messages: Iterable[str],
    budget: int = DEFAULT_BUDGET,
    encoder: Encoder | None = None,
) -> list[Scored]:
    baseline = TranscriptSearch(messages, encoder)
    scored = []
    with open_wiki(vault) as wiki:
        for asked in questions:
            pack = build_context(wiki, asked.question, budget)
            # In the pack, each fact stands under its article's title.
            lines = [f"{fact.stem.replace('_', ' ')}: {fact.text}" for fact in pack.facts]
            passages = baseline.passages(asked.question, budget)
            nearest = baseline.nearest(asked.question, budget)
            group = (
                "unanswerable" if not asked.facts else "multi-hop" if asked.hops > 1 else "direct"
            )
            scored.append(
                Scored(
                    asked.question,
                    group,
                    len(asked.facts),
                    wiki=_outcome(asked, lines, pack.text),
                    bm25=_outcome(asked, passages, "\n".join(passages)),
                    embeddings=_outcome(asked, nearest, "\n".join(nearest)),
                )
            )
    return scored


def summarize(scored: Sequence[Scored]) -> dict[str, dict[str, int]]:
    """For each group of questions, and for all: how many each method got wholly right."""
    groups = {name: [s for s in scored if s.group == name] for name in (s.group for s in scored)}
    return {name: _totals(group) for name, group in (groups | {"all": list(scored)}).items()}


def _totals(group: Sequence[Scored]) -> dict[str, int]:
    totals = {"questions": len(group), "facts": sum(scored.facts for scored in group)}
    for method in METHODS:
        outcomes: list[Outcome] = [getattr(scored, method) for scored in group]
        totals[f"{method}_right"] = sum(outcome.right for outcome in outcomes)
        totals[f"{method}_facts"] = sum(outcome.found for outcome in outcomes)
        totals[f"{method}_mean_bytes"] = sum(outcome.size for outcome in outcomes) // len(group)
    return totals


def _outcome(asked: Question, passages: list[str], text: str) -> Outcome:
    found = sum(
        any(all(_holds(passage, term) for term in fact) for passage in passages)
        for fact in asked.facts
    )
    right = found == len(asked.facts) if asked.facts else not passages
    return Outcome(found, right, len(text.encode()))


def _holds(passage: str, term: str) -> bool:
    """A term matches from the start of a word, so `adapt` accepts "adapter"."""
    choices = "|".join(re.escape(choice.strip()) for choice in term.split("|"))
    return re.search(rf"(?<!\w)(?:{choices})", passage, re.IGNORECASE) is not None
