"""What only the owner can settle: two pages for one thing, and statements that conflict."""

from collections.abc import Sequence
from itertools import combinations, islice

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.names import fold, plural
from wikiwright.stages.model import Model
from wikiwright.stages.route import designation
from wikiwright.stages.spelling import names_and_numbers, stems, vocabulary

_MOST_PAIRS = 12
_CLOSE = 0.5
# A denial differs from its statement in about this many words.
_FEW_WORDS = 4
# A signal costs the owner a glance, so it takes less certainty than routing does. In log-odds.
_SAME_BIAS = 2.0


def may_be_one(title: str, other: str) -> bool:
    """The same words in another form, a name and its initials, or a name with a common word."""
    if _are_forms_of_one(title, other):
        return True
    short, long = sorted((title, other), key=lambda name: len(stems(name)))
    added = [word for word in long.split() if not stems(word) <= stems(short)]
    return (
        designation(title) == designation(other)
        and bool(stems(short))
        and stems(short) <= stems(long)
        and len(added) <= 1
        and all(word.islower() or long.startswith(word) for word in added)
    )


def seem_one(model: Model, title: str, other: str) -> bool:
    if _are_forms_of_one(title, other):
        return True
    first, second = sorted((title, other), key=lambda text: (-len(text), text))
    return model.lean("same", first=first, second=second) > -_SAME_BIAS


def unsettled_pairs(claims: Sequence[Claim]) -> list[tuple[Claim, Claim]]:
    """Close statements that differ in a name, a number or a few words, where none is the later."""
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


def _are_forms_of_one(title: str, other: str) -> bool:
    """A name and its plural, or its initials."""
    short, long = sorted((title, other), key=len)
    initials = "".join(word[0] for word in long.split()).upper()
    return fold(plural(short.casefold())) == fold(long) or (len(short) > 1 and short == initials)


def is_unordered(first: Claim, second: Claim) -> bool:
    if (first.role, first.speaker) != (second.role, second.speaker):
        return True
    return first.source.id != second.source.id and first.date == second.date


def _differ(first: Claim, second: Claim) -> bool:
    one, other = undated(first.text), undated(second.text)
    ours, theirs = vocabulary(one), vocabulary(other)
    is_opposed = 0 < len(ours ^ theirs) <= _FEW_WORDS or all(
        any(name.casefold() not in rival for name in names_and_numbers(text))
        for text, rival in ((one, theirs), (other, ours))
    )
    return is_opposed and _overlap(first, second) >= _CLOSE


def _overlap(first: Claim, second: Claim) -> float:
    """The share of the shorter claim's words, its subject aside, that the other has too."""
    one, other = (stems(undated(c.text)) - stems(c.subject) for c in (first, second))
    return len(one & other) / max(min(len(one), len(other)), 1)
