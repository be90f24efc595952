"""Tighten: one sentence for several that repeat each other, or repeat their subject."""

import re
from collections.abc import Sequence
from itertools import takewhile

from wikiwright.domain.dates import undated
from wikiwright.stages.english import content, is_english, is_hedged, negated, stems
from wikiwright.stages.model import Model
from wikiwright.stages.words import find_name, words
from wikiwright.vault.edits import Claim
from wikiwright.vault.rewording import fault_in

_MOST_JOINED = 3
_LONGEST_WORDS = 32
_SHARED_OPENING_WORDS = 3
_JOINERS = {"and", "also"}
# Joined to another sentence, these would seem to cover that one too.
_REACHES_FURTHER = re.compile(
    r"[;:“\"?]|\b(?:used to|if|unless|because|but|when|that|whether|might|may|maybe|probably"
    r"|plans?|wants?|hopes?|thinks?|says?|said|considering|only|or)\b"
)


def clusters(claims: Sequence[Claim]) -> list[list[Claim]]:
    """Groups of one section's claims that are worth a call, each in the order given."""
    groups: list[list[Claim]] = []
    for claim in claims:
        if not is_english(claim.text):
            continue
        home = next((group for group in groups if _fits([*group, claim])), None)
        if home is None:
            groups.append([claim])
        else:
            home.append(claim)
    return [group for group in groups if len(group) > 1]


def tighten(model: Model, claims: Sequence[Claim], *, grounded: bool) -> str | None:
    """None unless the shorter wording says all that the claims say, and no more."""
    texts = [undated(claim.text) for claim in claims]
    distinct = _distinct(texts)
    if len(distinct) == 1:
        text = distinct[0]
    else:
        text = model.write("tighten", draft=" ".join(distinct), text=" ".join(distinct))
        if not _joins(text, distinct):
            return None
    if fault_in(text, texts):
        return None
    if grounded:
        checks = [(text, lesser) for lesser in texts if lesser not in distinct]
        checks += [(" ".join(distinct), text)] if len(distinct) > 1 else []
        if any(model.lean("support", source=source, claim=said) <= 0 for source, said in checks):
            return None
    return text.removesuffix(".") + f"{_as_of(claims[0])}."


def _fits(group: Sequence[Claim]) -> bool:
    if len({(claim.role, claim.speaker, _as_of(claim)) for claim in group}) > 1:
        return False
    distinct = _distinct([undated(claim.text) for claim in group])
    if len(distinct) == 1:
        return True
    opening = _opening(distinct)
    return (
        len(distinct) <= _MOST_JOINED
        and len(" ".join(distinct).split()) <= _LONGEST_WORDS
        and not any(negated(text) or _REACHES_FURTHER.search(text) for text in distinct)
        and (
            find_name(group[0].subject, " ".join(opening)) is not None
            or (opening[:2] == ["The", "user"] and len(opening) >= _SHARED_OPENING_WORDS)
        )
    )


def _distinct(texts: Sequence[str]) -> list[str]:
    """Without those that a fuller one says already."""
    kept: list[str] = []
    for text in sorted(texts, key=len, reverse=True):
        if not any(_says(fuller, text) for fuller in kept):
            kept.append(text)
    return sorted(kept, key=texts.index)


def _says(fuller: str, lesser: str) -> bool:
    return (
        content(lesser) <= content(fuller)
        and len(_opening([fuller, lesser])) >= _SHARED_OPENING_WORDS
        and negated(fuller) == negated(lesser)
        and (not negated(fuller) or content(fuller) == content(lesser))
        and is_hedged(fuller) == is_hedged(lesser)
    )


def _joins(text: str, originals: Sequence[str]) -> bool:
    """Each original is there in its own order, so no name or number has changed places."""
    source, own = " ".join(originals), stems(text)
    shared = len(_opening(originals))
    return (
        len(text) < len(source)
        and not re.search(r"[.!?] [A-Z]", text)
        and "and" in words(text)
        and {word.casefold() for word in words(text)} <= {*words(source.casefold()), *_JOINERS}
        and all(_is_within(stems(original), own) for original in originals)
        and all(
            " ".join(original.removesuffix(".").split()[shared:]) in text for original in originals
        )
    )


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(stem in remaining for stem in part)


def _opening(texts: Sequence[str]) -> list[str]:
    columns = zip(*(text.removesuffix(".").split() for text in texts), strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _as_of(claim: Claim) -> str:
    return claim.text.removesuffix(".").removeprefix(undated(claim.text).removesuffix("."))
