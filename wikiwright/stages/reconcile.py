"""Reconcile: whether a claim repeats or outdates another, or both stand."""

from collections.abc import Sequence

from wikiwright.domain.claims import Claim, time_order
from wikiwright.domain.dates import undated
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name, names_and_numbers, stems, vocabulary, words
from wikiwright.stages.state import as_said
from wikiwright.stages.support import says
from wikiwright.stages.timing import are_two_events
from wikiwright.vault.record.edits import Repeat, Supersede

_MOST_RIVALS = 3
# The least nearness that is worth a call. Asked about two things, the model may take the later
# for the earlier one's successor. On one subject any will do: "lives alone" is far from "shares a
# flat".
_NEAR_ON_ONE_SUBJECT, _NEAR_IF_RELATED, _NEAR_ELSEWHERE = -1.0, 0.4, 0.65
_NEARLY_ALIKE = 0.75


def rivals(model: Model, claim: Claim, others: Sequence[tuple[Claim, bool]]) -> list[Claim]:
    """The claims nearest in meaning. Each of `others` says whether it shares a subject."""
    others = [(other, is_related) for other, is_related in others if other.role == claim.role]
    nearness = model.nearness(gist(claim), [gist(other) for other, _ in others])
    # A move or a switch changes the names, which weigh most in an embedding.
    in_form = model.nearness(_nameless(claim), [_nameless(other) for other, _ in others])
    close = [
        (near, other)
        for near, alike, (other, is_related) in zip(nearness, in_form, others, strict=True)
        if max(near, alike if is_related else 0) >= _least_nearness(claim, other, is_related)
        and (other.message != claim.message or near >= _NEARLY_ALIKE)
    ]
    close.sort(key=lambda pair: (-pair[0], pair[1].id))
    return [other for _, other in close[:_MOST_RIVALS]]


def _nameless(claim: Claim) -> str:
    named = names_and_numbers(as_said(undated(claim.text)))
    return " ".join(word for word in words(gist(claim)) if word not in named)


def _least_nearness(claim: Claim, other: Claim, is_related: bool) -> float:
    if not is_related:
        return _NEAR_ELSEWHERE
    is_one = find_name(*sorted((claim.subject, other.subject), key=len))
    return _NEAR_ON_ONE_SUBJECT if is_one else _NEAR_IF_RELATED


def judge(model: Model, first: Claim, second: Claim) -> Repeat | Supersede | None:
    old, new = sorted((first, second), key=time_order)
    verdict = _compare(model, old, new)
    return None if verdict and are_two_events(model, old, new) else verdict


def _compare(model: Model, old: Claim, new: Claim) -> Repeat | Supersede | None:
    old_text, new_text = as_said(undated(old.text)), as_said(undated(new.text))
    if old_text == new_text:
        return Repeat(claim=old.id, kept=new.id) if old.text != new.text else None
    is_one_message = old.message == new.message
    verdict = "" if is_one_message else model.choose("reconcile", old=old_text, new=new_text)
    is_ordered = new.date is not None or old.source.id == new.source.id
    if verdict == "outdated" and is_ordered and _may_end(model, old, new):
        return Supersede(claim=old.id, by=new.id, until=new.date)
    kept, lesser = (new, old) if len(new_text) > len(old_text) else (old, new)
    more, less = undated(kept.text), undated(lesser.text)
    # One sentence will carry both citations, so each chat must bear out all that it names.
    may_repeat = verdict == "same" and _names_all(more, less) and _names_all(less, more)
    if not may_repeat and old.source.id == new.source.id:
        [near] = model.nearness(gist(kept), [gist(lesser)])
        may_repeat = near >= _NEARLY_ALIKE and _names_all(more, less)
    return Repeat(claim=lesser.id, kept=kept.id) if may_repeat and says(model, more, less) else None


def _may_end(model: Model, old: Claim, new: Claim) -> bool:
    """A wish ends no fact, and neither does a statement that says the old one again and more."""
    if new.kind == "plan" and old.kind != "plan":
        return False
    before, after = undated(old.text), undated(new.text)
    is_within = stems(before) <= stems(after) and _names_all(after, before)
    return not (is_within and says(model, after, before))


def gist(claim: Claim) -> str:
    """Nearly every claim opens alike, which would make them all seem near."""
    return as_said(undated(claim.text)).removeprefix("The user's ").removeprefix("The user ")


def _names_all(text: str, other: str) -> bool:
    """In any case. Statements open with "The user" or "In" a project, which name nothing."""
    named = {word.casefold() for word in names_and_numbers(f"x {other}")} - {"the", "in"}
    return named <= vocabulary(text)
