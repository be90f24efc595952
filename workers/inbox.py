"""The few questions that are worth the owner's time: the librarian's, and the likeliest drafts."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wikiwright.ledger.knowledge.statements import Draft
from wikiwright.stages.grounding import Reason
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.records import Record
from wikiwright.vault.write import talk_pages

MOST_QUESTIONS = 7
# In log-odds. A draft that missed by more is seldom true.
_NEAR_MISS = -2.0
DRAFT = "DRAFT"
# What may be false comes before what may be missing, and that before what is untidy.
_URGENCY = ("CONTRADICTION", "MERGE", DRAFT, "MISFILED", "SPLIT", "STRAY")


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    article: str
    summary: str
    evidence: list[str]
    commands: list[str]


def open_signals(vault: Path) -> list[tuple[Record, Signal]]:
    """The most urgent first."""
    pages = (record for record in read_records(vault) if record.has_page)
    found = [(record, signal) for record in pages for signal in record.signals]
    return sorted(found, key=lambda pair: (_URGENCY.index(pair[1].kind), pair[0].stem))


def librarians_questions(vault: Path) -> list[Question]:
    return [
        Question(
            signal.id,
            signal.kind,
            record.stem,
            talk_pages.summary(record, signal),
            [text for text, _ in talk_pages.evidence(record, signal)],
            talk_pages.commands(record, signal),
        )
        for record, signal in open_signals(vault)
    ]


def questions(vault: Path, drafts: Iterable[Draft]) -> list[Question]:
    """Best first. `drafts` come with the likeliest first."""
    likely: dict[str, Draft] = {}
    for draft in drafts:
        # An earlier release kept no margin.
        is_near = (
            draft.reason == Reason.UNSUPPORTED
            if draft.margin is None
            else draft.margin > _NEAR_MISS
        )
        if is_near and not draft.is_known:
            likely.setdefault(draft.text.casefold(), draft)
    asked = [*librarians_questions(vault), *map(_about, likely.values())]
    return sorted(asked, key=lambda question: _URGENCY.index(question.kind))


def _about(draft: Draft) -> Question:
    said = [f"You said: “{' '.join(quote.split())}”" for quote in draft.quotes]
    commands = [f"wikiwright review {verdict} {draft.id}" for verdict in ("promote", "reject")]
    return Question(draft.id, DRAFT, "", f"Is this true? {draft.text}", said, commands)
