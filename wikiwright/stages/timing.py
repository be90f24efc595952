"""Time: keeps a statement true when it is read long after it was said."""

from collections.abc import Sequence
from datetime import datetime

from wikiwright.domain.claims import Claim, Statement
from wikiwright.domain.dates import as_of, said_on, undated, with_known_markers, without_markers
from wikiwright.stages.model import Model
from wikiwright.transcripts.secrets import MASK


def without_invented_times(model: Model, wording: str, shown: Sequence[str]) -> str:
    """A marker counts from the day of the chat, so one of the turns that were shown must too."""
    wording = with_known_markers(wording, " ".join([*shown, MASK]))
    bare = without_markers(wording)
    is_told = bare == wording or any(model.lean("when", text=turn) > 0 for turn in shown)
    return wording if is_told else bare


def anchored(model: Model, statement: Statement, text: str, said: datetime | None) -> str:
    """With the day that a "today" in it counts from, or the month in which a plan held."""
    if said is None or statement.wording not in (None, statement.text):
        return text
    if statement.kind != "learned" and model.lean("when", text=text) > 0:
        return said_on(text, said)
    return as_of(text, said) if statement.kind == "plan" else text


def are_two_events(model: Model, old: Claim, new: Claim) -> bool:
    """Both happened, however alike they sound. In one sitting, the later may be a correction."""
    days = {claim.date and claim.date.date() for claim in (old, new)}
    if old.source.id == new.source.id and len(days) == 1:
        return False
    return all(model.lean("once", text=undated(claim.text)) > 0 for claim in (old, new))
