"""The questions in the ledger, each with its best answer, split by conversation."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from wikiwright.evaluation.metrics import Fields, is_checked_here, is_choice, kept
from wikiwright.inference.prompting.calibration import pick
from wikiwright.inference.prompting.prompts import load_prompt
from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobspec import Job
from wikiwright.ledger.reports import lessons
from wikiwright.ledger.reports.lessons import PastAnswer, Verdict
from wikiwright.names import stable_id
from wikiwright.stages.grounding import Reason
from wikiwright.stages.state import read_stated
from wikiwright.tasks.serving import Voice
from wikiwright.tasks.work import answer_key

Source = Literal["owner", "teacher", "pipeline"]
SOURCES: tuple[Source, ...] = ("owner", "teacher", "pipeline")  # the most trusted first
_HELD_BACK_ONE_IN = 5


@dataclass(frozen=True)
class Row:
    prompt: str
    fields: Fields
    # None if no answer to the question passed.
    answer: str | None
    source: Source
    # The model that gave the answer. Empty for the owner's.
    model: str
    conversations: frozenset[str]
    job: Job

    @property
    def held_back(self) -> bool:
        return all(map(is_held_back, self.conversations))


def is_held_back(conversation_id: str) -> bool:
    """By its id alone, so that no later import moves a conversation into training."""
    return int(stable_id("held back", conversation_id), 16) % _HELD_BACK_ONE_IN == 0


def read_rows(conn: Connection, prompts: Collection[str]) -> list[Row]:
    """One per question. Left out are those with words from both sides of the split, or neither."""
    verdicts = lessons.read_verdicts(conn) if {"state", "verify"} & set(prompts) else []
    gate = _Gate(verdicts, lessons.read_base_thresholds(conn))
    candidates = [
        Row(
            past.prompt,
            past.fields,
            gate.passed(past),
            "teacher" if past.from_teacher else "pipeline",
            past.model,
            frozenset(past.conversations),
            past.job,
        )
        for past in lessons.read_past_answers(conn, prompts)
        if _fills_its_prompt(past)
    ]
    candidates += list(_reviews(candidates, verdicts))
    by_question = defaultdict(list)
    for row in candidates:
        by_question[row.prompt, *sorted(row.fields.items())].append(row)
    return [
        min(same, key=lambda row: (row.answer is None, SOURCES.index(row.source)))
        for same in by_question.values()
        if all(row.conversations for row in same)
        and len({is_held_back(id) for row in same for id in row.conversations}) == 1
    ]


class _Gate:
    def __init__(
        self, verdicts: list[Verdict], thresholds: Mapping[tuple[str, str], float]
    ) -> None:
        self._verdicts = {(verdict.reading, verdict.text): verdict for verdict in verdicts}
        self._thresholds = thresholds

    def passed(self, past: PastAnswer) -> str | None:
        # An adapter's own answers would teach the next one its faults.
        if past.adapter:
            return None
        if not past.from_teacher and (not past.job_is_done or "refused" in past.edits):
            return None
        if not isinstance(past.value, str):
            return self._choice(past, past.value) if is_choice(past.prompt) else None
        if not (past.from_teacher or is_checked_here(past.prompt) or "landed" in past.edits):
            return None
        answer = kept(past.prompt, past.fields, past.value)
        if answer and past.prompt == "state":
            stated = read_stated(answer, past.fields["message"]).statements
            return answer if all(self._stands(past, text) for _, text in stated) else None
        return answer

    def _choice(self, past: PastAnswer, probabilities: list[float]) -> str | None:
        template = load_prompt(past.prompt)
        # A prompt whose answers are only weighed against each other has none.
        threshold = self._thresholds.get((past.model, template.hash), 0.0)
        # A threshold says nothing of an answer to an older wording.
        if past.key != answer_key(past.model, Voice(template), past.fields, template.options):
            return None
        return pick(template, probabilities, threshold)

    def _stands(self, past: PastAnswer, statement: str) -> bool:
        verdict = self._verdicts.get((past.fields["message"], statement))
        if verdict and verdict.review:
            return verdict.review == "promoted"
        return past.from_teacher or bool(verdict and verdict.tier == "machine-confirmed")


def _reviews(rows: list[Row], verdicts: list[Verdict]) -> Iterator[Row]:
    """The `verify` questions that the owner has answered, by promoting or rejecting a draft."""
    answers = {
        (verdict.reading, verdict.text): "Yes" if verdict.review == "promoted" else "No"
        for verdict in verdicts
        # A draft rejected for its short quote may still be true.
        if verdict.review == "promoted"
        or (verdict.review == "rejected" and verdict.draft_reason == Reason.UNSUPPORTED)
    }
    for row in (row for row in rows if row.prompt == "verify"):
        if answer := answers.get((row.fields["message"], row.fields["claim"])):
            yield replace(row, answer=answer, source="owner", model="")


def _fills_its_prompt(past: PastAnswer) -> bool:
    """False for a question from before its prompt gained a field."""
    try:
        load_prompt(past.prompt).chat(past.fields)
    except KeyError:
        return False
    return True
