"""The librarian's prose: one sentence that says all that a few claims say, and no more."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations, starmap, takewhile
from statistics import fmean

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.stages.model import Model
from wikiwright.stages.reconcile import gist
from wikiwright.stages.spelling import find_name, stems_in_order, vocabulary, words
from wikiwright.stages.support import says
from wikiwright.vault.record.edits import Style
from wikiwright.vault.record.librarians_prose import fault_in

_MOST_JOINED = 4
_LONGEST_WORDS = 48
_SHORTEST_WORD = 3
_PHRASE_WORDS = 5
# A claim is held against this many of the latest sentences, so a long section costs no more.
_OPEN_GROUPS = 60
# The least nearness in meaning at which claims share a sentence.
_NEAR_IN_A_LIST = 0.5
_NEAR_ON_ONE_SUBJECT = 0.15
_NEAR_ELSEWHERE = 0.4


def clusters(
    model: Model, claims: Sequence[Claim], style: Style | None, one_subject: bool
) -> list[list[Claim]]:
    """Groups of one section's claims, in the order given. A later claim changes only its own."""
    groups: list[list[Claim]] = []
    for claim in claims:
        open_groups = [g for g in groups[-_OPEN_GROUPS:] if _fits([*g, claim], style)]
        if repeated := next((g for g in open_groups if _overlaps(claim, g)), None):
            repeated.append(claim)
            continue
        margins = [_margin(model, claim, group, style, one_subject) for group in open_groups]
        if margins and max(margins) >= 0:
            open_groups[margins.index(max(margins))].append(claim)
        else:
            groups.append([claim])
    return groups


def echoes(lessers: Sequence[Claim], claims: Sequence[Claim]) -> dict[str, str]:
    """For each claim whose words another has too, with few more, the longest such other."""
    said = {claim.id: _content(claim.text) for claim in claims}
    longest_first, found = sorted(claims, key=lambda claim: -len(claim.text)), {}
    rank = {claim.id: place for place, claim in enumerate(longest_first)}
    for lesser in lessers:
        own = said[lesser.id]
        for other in longest_first[: rank[lesser.id]] if len(own) > 2 else ():
            if own <= said[other.id] and len(said[other.id]) <= 2 * len(own):
                found[lesser.id] = other.id
                break
    return {id: fuller for id, fuller in found.items() if fuller not in found}


def tighten(
    model: Model,
    claims: Sequence[Claim],
    *,
    grounded: bool,
    introducing: str = "",
    other_types: Collection[str] = (),
) -> str | None:
    """None unless it passes every check. `introducing` is the name that it is to open with.

    No claim may back the model's guess at what kind of thing that is, so the guess must not be
    one of `other_types`, which the page was found not to be.
    """
    texts = [undated(claim.text) for claim in claims]
    source = " ".join(texts)
    if introducing:
        text = model.write("intro", draft=source, text=source, name=introducing)
    elif len(fullest := _unrepeated(texts)) == 1:
        [text] = fullest
    else:
        told = " ".join(fullest)
        text = model.write("tighten", draft=told, text=told)
    if not _is_one_sentence(text, source) or fault_in(text, texts):
        return None
    if not _keeps_its_numbers(text, texts) or _stammers(text, source):
        return None
    is_of_one_chat = len({claim.source.id for claim in claims}) == 1
    if not (introducing or is_of_one_chat or _keeps_its_names(text, _unrepeated(texts))):
        return None
    gained = vocabulary(text) - vocabulary(source)
    if introducing and not (find_name(introducing, text) and gained.isdisjoint(other_types)):
        return None
    if grounded:
        if text not in texts and not says(model, source, text):
            return None
        if not all(claimed == text or says(model, text, claimed) for claimed in texts):
            return None
    return text.removesuffix(".") + f"{_as_of(claims[0])}." if _as_of(claims[0]) else text


def halves(claims: Sequence[Claim]) -> tuple[list[Claim], list[Claim]]:
    """Two smaller groups to try. A claim stays with a longer one that holds it, if it can."""
    texts = {claim.id: undated(claim.text) for claim in claims}
    fullest = _unrepeated(list(texts.values()))
    first = list(claims[: (len(claims) + 1) // 2])
    if len(fullest) > 1:
        leading = fullest[: (len(fullest) + 1) // 2]
        first = [c for c in claims if any(_holds(text, texts[c.id]) for text in leading)]
    return first, [claim for claim in claims if claim not in first]


def _holds(fuller: str, lesser: str) -> bool:
    """Only by its words. Whether it says the same is for the model's check."""
    return _content(lesser) <= _content(fuller)


def _content(text: str) -> set[str]:
    """Whole words, since two that only open alike may be all that sets two claims apart."""
    telling = (word for word in vocabulary(text) if len(word) >= _SHORTEST_WORD or word.isdigit())
    return set(telling) - {"the", "user"}


def _overlaps(claim: Claim, group: Sequence[Claim]) -> bool:
    own, *others = (undated(each.text) for each in (claim, *group))
    return any(_holds(own, other) or _holds(other, own) for other in others)


def _unrepeated(texts: Sequence[str]) -> list[str]:
    """Those that no other holds, in the order given."""
    kept: list[str] = []
    for text in sorted(texts, key=lambda text: (-len(_content(text)), -len(text))):
        if not any(_holds(fuller, text) for fuller in kept):
            kept.append(text)
    return sorted(kept, key=texts.index)


def _margin(
    model: Model, claim: Claim, group: Sequence[Claim], style: Style | None, one_subject: bool
) -> float:
    is_one_chat = all(other.source.id == claim.source.id for other in group)
    if style and not is_one_chat:
        # Two chats' items may share words and mean different things by them.
        return -1.0
    is_one_story = one_subject or is_one_chat
    least = _NEAR_IN_A_LIST if style else _NEAR_ON_ONE_SUBJECT if is_one_story else _NEAR_ELSEWHERE
    own, *others = (_beyond_subject(c) if style else gist(c) for c in (claim, *group))
    return fmean(model.nearness(own, others)) - least


def _beyond_subject(claim: Claim) -> str:
    """The items of a list all name their page, which would make them seem near."""
    found = find_name(claim.subject, text := gist(claim))
    return text[: found.start()] + text[found.end() :] if found else text


def _fits(group: Sequence[Claim], style: Style | None) -> bool:
    """A speaker, an "as of" or a list's month would seem to cover the whole sentence."""
    months = {c.date and (c.date.year, c.date.month) for c in group} if style == "dated" else ()
    told = _unrepeated([undated(claim.text) for claim in group])
    return (
        len(told) <= _MOST_JOINED
        and not any(starmap(_are_two_occasions, combinations(group, 2)))
        and len({(claim.role, claim.speaker, _as_of(claim)) for claim in group}) == 1
        and len(months) <= 1
        and sum(len(text.split()) for text in told) <= _LONGEST_WORDS
    )


def _are_two_occasions(first: Claim, second: Claim) -> bool:
    """Two conversations' figures for the same measure would read as one, or as a contradiction."""
    own, other = (_beside_numbers(undated(claim.text)) for claim in (first, second))
    return first.source.id != second.source.id and any(
        own[a] & other[b] for a in own.keys() - other.keys() for b in other.keys() - own.keys()
    )


def _keeps_its_numbers(text: str, claims: Sequence[str]) -> bool:
    """A model's check often lets swapped numbers by."""
    own = _beside_numbers(text)
    return all(
        not beside or beside & own.get(number, set())
        for claim in claims
        for number, beside in _beside_numbers(claim).items()
    )


def _keeps_its_names(text: str, claims: Sequence[str]) -> bool:
    """Past the opening that they share. An "it" for a name may be read as another thing."""
    told = [words(claim) for claim in claims]
    shared = len(list(takewhile(lambda alike: len(set(alike)) == 1, zip(*told, strict=False))))
    names = Counter(word for one in told for word in one[max(shared, 1) :] if not word.islower())
    return names <= Counter(words(text))


def _beside_numbers(text: str) -> dict[str, set[str]]:
    found = stems_in_order(text, _SHORTEST_WORD)
    beside: dict[str, set[str]] = defaultdict(set)
    for place, word in enumerate(found):
        if word[0].isdigit():
            beside[word].update(found[max(place - 1, 0) : place], found[place + 1 : place + 2])
    return beside


def _is_one_sentence(text: str, source: str) -> bool:
    """A cut answer has no closing mark. A full stop inside must be one that the claims have."""
    stops = re.findall(r"\S+[.!?] [A-Z]\S*", text)
    return text.rstrip('"”')[-1:] in (".", "!", "?") and all(
        stop in source and not stop.endswith((" The", " In")) for stop in stops
    )


def _stammers(text: str, source: str) -> bool:
    """Whether it repeats a phrase that the claims say only once."""
    own, theirs = _phrases(text), _phrases(source)
    return any(times > max(theirs[phrase], 1) for phrase, times in own.items())


def _phrases(text: str) -> Counter[tuple[str, ...]]:
    said = re.findall(r"\w+", text.casefold())
    return Counter(zip(*(said[start:] for start in range(_PHRASE_WORDS)), strict=False))


def _as_of(claim: Claim) -> str:
    return claim.text.removesuffix(".").removeprefix(undated(claim.text).removesuffix("."))
