"""Patch verdicts: whether two claims about one thing say the same, conflict or are unrelated."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from wikiwright.stages.grounding import keeps_to
from wikiwright.stages.model import Model
from wikiwright.stages.words import content, negated
from wikiwright.vault.edits import Claim, Repeat, Supersede

_MOST_RIVALS = 6
# Small models miss that a move, a sale or a change of heart ends what was said. In log-odds.
_PLAIN_ENDING_BIAS = 2.5
_AS_OF = re.compile(r" \(as of \d{4}-\d\d\)")
_PASSING = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|lately|recently|currently|these days|right now|ago"
    r"|(?:last|this|next) (?:morning|evening|night|week|weekend|month|year|spring|summer|autumn"
    r"|fall|winter)|plans?|planning|going to|will|wants? to|considering|budget"
    r"|(?:weeks|months|years?) old)\b"
)
_CHANGE = re.compile(
    r"\b(?:no longer|any ?more|now|instead|used to|sold|gave|given|returned|lost|broke|died|left"
    r"|quit|stopped|dropped|cancell?ed|finished|moved|migrated|switched|ported|replaced|traded"
    r"|swapped|got rid|changed|upgraded|renamed|raised|lowered|shifted|tired|gone off|less"
    r"|dislik\w+|hates?)\b"
)
_TASTE = re.compile(
    r"\b(?:(?:dis)?lik(?:es?|ed|ing)|lov(?:es?|ed|ing)|hates?|enjoy\w*|prefer\w*|into|fan of"
    r"|keen on|drawn|all about|finds .+ too \w+)\b"
)
_COMPLAINT = re.compile(r"\b(?:hat(?:es?|ed|ing)|finds .+ too \w+)\b")
_PARTED = r"(?:sold|gave away|traded in|returned|got rid of)"
_KEEPS = re.compile(r"user (?:owns|has an?|uses|rides|drives)\b")
_OVER = re.compile(r"\b(?:used to|no longer|any ?more|tired of|gone off|lost interest)\b")
_MOVED_FROM = re.compile(r"\bfrom (.+?) to (.+)")
_PAST_EVENT = re.compile(r"\b(?:used to|bought|buying|paid|purchased|picked|chose|sold|visited)\b")


def dated(text: str, date: datetime | None) -> str:
    """A plan or a passing state says when it held."""
    if date is None or not _PASSING.search(text):
        return text
    return f"{text.removesuffix('.')} (as of {date:%Y-%m})."


def undated(text: str) -> str:
    return _AS_OF.sub("", text)


def is_change(text: str) -> bool:
    return _CHANGE.search(text) is not None


def time_order(claim: Claim) -> tuple[datetime, str, int, int, str]:
    """Undated claims sort first, so that one never displaces a dated claim."""
    date = claim.date or datetime.min.replace(tzinfo=UTC)
    return date, claim.source.id, claim.position, claim.offset, claim.id


def rivals(claim: Claim, others: Sequence[Claim]) -> list[Claim]:
    """The claims close enough to be worth a call, the closest first."""
    close = [
        other
        for other in others
        if other.id != claim.id
        and other.role == claim.role
        and (_may_repeat(*_in_order(claim, other)) or _may_conflict(*_in_order(claim, other)))
    ]
    return sorted(close, key=lambda other: (-overlap(claim, other), other.id))[:_MOST_RIVALS]


def judge(model: Model, first: Claim, second: Claim) -> Repeat | Supersede | None:
    old, new = _in_order(first, second)
    old_text, new_text = undated(old.text), undated(new.text)
    if _may_repeat(old, new):
        fuller, lesser = (new, old) if _said(old) < _said(new) else (old, new)
        source, claim = undated(fuller.text), undated(lesser.text)
        if source == claim or model.lean("support", source=source, claim=claim) > 0:
            return Repeat(claim=lesser.id, kept=fuller.id)
    if _may_conflict(old, new):
        still_true = model.lean("outdated", old=old_text, new=new_text)
        if still_true < (_PLAIN_ENDING_BIAS if _plainly_ends(old, new) else 0):
            return Supersede(claim=old.id, by=new.id, until=new.date)
    return None


def _in_order(first: Claim, second: Claim) -> tuple[Claim, Claim]:
    old, new = sorted((first, second), key=time_order)
    return old, new


def _said(claim: Claim) -> set[str]:
    return content(undated(claim.text)) - content(claim.subject)


def overlap(first: Claim, second: Claim) -> float:
    one, other = _said(first), _said(second)
    return len(one & other) / max(min(len(one), len(other)), 1)


def _plainly_ends(old: Claim, new: Claim) -> bool:
    if _TASTE.search(old.text) and _TASTE.search(new.text) and not _OVER.search(old.text):
        if re.search(r"no longer|any ?more", new.text) and _is_against(old):
            return False
        if "used to" in new.text:
            # "Used to like" ends a liking, and agrees with a dislike.
            return _is_against(old) == _is_against(new)
        return bool(_OVER.search(new.text)) or _is_against(old) != _is_against(new)
    if stopped := re.search(r"user no longer (\w+)", new.text):
        return f"user {stopped[1]} " in old.text
    parted = re.search(rf"user {_PARTED} (?:\w+ )?{re.escape(new.subject)}(?!'s)", new.text)
    return bool(_left_behind(new) or (parted and _KEEPS.search(old.text)))


def _is_against(claim: Claim) -> bool:
    first_clause = claim.text.partition(";")[0]
    return negated(first_clause) or _COMPLAINT.search(first_clause) is not None


def _left_behind(claim: Claim) -> set[str]:
    moved = _MOVED_FROM.search(claim.text)
    return content(moved[1]) if moved and _CHANGE.search(claim.text) else set()


def _may_repeat(old: Claim, new: Claim) -> bool:
    # One sentence will carry both citations, so neither claim may say much more than the other.
    one, other = undated(old.text), undated(new.text)
    same_time = _AS_OF.findall(old.text) == _AS_OF.findall(new.text)
    return same_time and overlap(old, new) == 1 and keeps_to(one, other) and keeps_to(other, one)


def _may_conflict(old: Claim, new: Claim) -> bool:
    unordered = new.date is None and old.source.id != new.source.id
    if (
        unordered
        or old.message == new.message
        or (_said(old) == _said(new) and (negated(old.text) == negated(new.text)))
    ):
        return False
    if left := _left_behind(new):
        # A move from one thing to another outdates only what spoke of the first.
        return left <= content(old.text) and not _left_behind(old) & left
    if _PAST_EVENT.search(old.text):
        # What happened stays true, unless it is told again differently.
        return overlap(old, new) >= 0.6
    changes = bool(_CHANGE.search(new.text)) or negated(old.text) != negated(new.text)
    return changes or bool(_CHANGE.search(old.text)) or overlap(old, new) >= 0.6
