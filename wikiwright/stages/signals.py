"""What only the owner can settle: two pages for one thing, and statements that conflict."""

from collections.abc import Sequence
from itertools import combinations, islice

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.stages.english import content, negated, overlap, particulars, stems
from wikiwright.stages.model import Model
from wikiwright.stages.route import designation

_MOST_PAIRS = 12
_CLOSE = 0.5
# A signal costs the owner a glance, so it takes less certainty than routing does. In log-odds.
_SAME_BIAS = 2.0


def may_be_one(title: str, other: str) -> bool:
    """The same words in another form, a name and its initials, or a name with a common word."""
    if _abbreviates(title, other) or _abbreviates(other, title):
        return True
    short, long = sorted((title, other), key=lambda name: len(stems(name)))
    added = [word for word in long.split() if not content(word) <= content(short)]
    return (
        designation(title) == designation(other)
        and bool(content(short))
        and content(short) <= content(long)
        and len(added) <= 1
        and all(word.islower() or long.startswith(word) for word in added)
    )


def seem_one(model: Model, title: str, other: str) -> bool:
    if content(title) == content(other) or _abbreviates(*sorted((title, other), key=len)):
        return True
    first, second = sorted((title, other), key=lambda text: (-len(text), text))
    return model.lean("same", first=first, second=second) > -_SAME_BIAS


def unsettled_pairs(claims: Sequence[Claim]) -> list[tuple[Claim, Claim]]:
    """Close statements that differ in a name, a number or a "not", where none is the later."""
    pairs = (pair for pair in combinations(claims, 2) if is_unordered(*pair) and _differ(*pair))
    return list(islice(pairs, _MOST_PAIRS))


def newly_met_pairs(
    arrivals: Sequence[Claim], claims: Sequence[Claim]
) -> list[tuple[Claim, Claim]]:
    """Close statements that differ, one of them from another page, where one is the later."""
    pairs = (
        (arrival, other)
        for arrival in arrivals
        for other in claims
        if other not in arrivals and arrival.message != other.message
    )
    dated = (pair for pair in pairs if not is_unordered(*pair) and _differ(*pair))
    return list(islice(dated, _MOST_PAIRS))


def conflict(model: Model, first: Claim, second: Claim) -> bool:
    one, other = undated(first.text), undated(second.text)
    return any(
        model.lean("reconcile", old=old, new=new) > 0 for old, new in ((one, other), (other, one))
    )


def _abbreviates(short: str, long: str) -> bool:
    return len(short) > 1 and short == "".join(word[0] for word in long.split()).upper()


def is_unordered(first: Claim, second: Claim) -> bool:
    if (first.role, first.speaker) != (second.role, second.speaker):
        return True
    return first.source.id != second.source.id and first.date == second.date


def _differ(first: Claim, second: Claim) -> bool:
    one, other = undated(first.text), undated(second.text)
    ours, theirs = particulars(one) - content(other), particulars(other) - content(one)
    is_opposed = negated(one) != negated(other) or bool(ours and theirs)
    return is_opposed and overlap(first, second) >= _CLOSE
