"""Route: which known thing, if any, a name stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from rapidfuzz import fuzz, process

from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import is_proper
from wikiwright.stages.subjects import without_relation

_SHORTLIST = 3
_NEAR_SPELLING = 86
_NEAR_MEANING = 0.7
# Each new name is embedded against this many of the latest ones, and no more.
_MOST_EMBEDDED = 2000
# In log-odds. A name that holds another whole, model number and all, seldom names another thing.
_ONE_NUMBER_BIAS = 0.75
_SUFFIX = re.compile(r"[ivx]+|[a-z]{1,2}\+*|pro|max|plus|mini|air|ultra|lite|mark|mk\w*|jr|sr")


def designation(name: str) -> str:
    """The model number and suffix: from the first word with a digit on, or a closing suffix."""
    # A lone letter before a number belongs to it: "K 200" is "K200".
    parts = re.sub(r"(?<!\S)([a-z]) (?=\d)", r"\1", name.casefold()).split()
    numbered = [index for index, part in enumerate(parts) if any(map(str.isdigit, part))]
    if numbered:
        marks = [
            p for p in parts[numbered[0] :] if any(map(str.isdigit, p)) or _SUFFIX.fullmatch(p)
        ]
        return fold(" ".join(marks))
    return parts[-1] if len(parts) > 1 and _SUFFIX.fullmatch(parts[-1]) else ""


def are_one_model(name: str, other: str) -> bool:
    return designation(name) == designation(other) and _are_one_make(name, other)


def are_sisters(name: str, other: str) -> bool:
    return designation(name) != designation(other) and _are_one_make(name, other)


def _are_one_make(*names: str) -> bool:
    """One may go on to say what it is, as in "Osk 70 chuck"."""
    shorter, longer = sorted((fold(n).replace(designation(n), "") for n in names), key=len)
    is_alike = longer.startswith(shorter) if shorter else not longer
    return is_alike and all(map(designation, names))


class NameIndex:
    """Known names, arranged so that a shortlist looks only at those that could match."""

    def __init__(self) -> None:
        # Names that differ in their designation are different things, so are never compared.
        self._keys: dict[str, list[str]] = defaultdict(list)
        self._by_word: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._names: dict[str, str] = {}
        self._namesakes: dict[str, set[str]] = defaultdict(set)

    def add(self, name: str) -> None:
        key, marks = fold(name), designation(name)
        self._namesakes[fold(without_relation(name))].add(name)
        if key not in self._names and name == without_relation(name):
            self._names[key] = name
            self._keys[marks].append(key)
            for word in _words(name):
                self._by_word[marks, word].append(key)

    def shortlist(self, name: str) -> list[str]:
        """The closest names: near spellings, longer or shorter forms, and same model numbers."""
        key, marks = fold(name), designation(name)
        rivals = self._keys.get(marks, [])
        if _is_distinctive(marks):
            near = set(rivals)
        else:
            spellings = process.extract(key, rivals, scorer=fuzz.ratio, score_cutoff=_NEAR_SPELLING)
            near = {found for found, _, _ in spellings}
            # One letter is much of a short name.
            near |= {key.removesuffix("s"), f"{key}s"} & self._names.keys() - {key}
            if is_proper(name):
                near |= self._longer_or_shorter(name, marks)
        ranked = sorted(near, key=lambda other: (-fuzz.ratio(key, other), other))
        return [self._names[other] for other in ranked[:_SHORTLIST]]

    def namesakes(self, name: str) -> list[str]:
        """The name itself if it is known, and the same with any relation."""
        return sorted(self._namesakes.get(fold(without_relation(name)), ()))

    def abbreviations(self, name: str) -> list[str]:
        """Names that abbreviate it, or that it abbreviates."""
        names = self._names.values()
        return [o for o in names if _abbreviates(name, o) or _abbreviates(o, name)][:_SHORTLIST]

    def widened(self, model: Model, name: str) -> list[str]:
        """Other names, which share no word with this one: abbreviations, then near meanings."""
        own, marks = set(_words(name)), designation(name)
        latest = islice(reversed(self._names.values()), _MOST_EMBEDDED)
        others = [
            other
            for other in latest
            if own.isdisjoint(_words(other)) and not (marks and designation(other))
        ]
        ranked = sorted(zip(model.nearness(name, others), others, strict=True), reverse=True)
        short = [o for _, o in ranked if _abbreviates(name, o) or _abbreviates(o, name)]
        near = [other for nearness, other in ranked if nearness >= _NEAR_MEANING]
        return list(dict.fromkeys([*short, *near]))[:_SHORTLIST]

    def _longer_or_shorter(self, name: str, marks: str) -> set[str]:
        own = _words(name)
        sharing = {key for word in own for key in self._by_word.get((marks, word), ())}
        return {
            key
            for key in sharing
            if is_proper(self._names[key]) and _shortens(own, _words(self._names[key]))
        }


def is_same(model: Model, name: str, known: str) -> bool:
    first, second = sorted((name, known), key=lambda text: (-len(text), text))
    has_its_number = any(map(str.isdigit, second)) and fold(second) in fold(first)
    bias = _ONE_NUMBER_BIAS if has_its_number and designation(first) == designation(second) else 0
    return first == second or model.lean("same", first=first, second=second) > -bias


def choose_title(surfaces: Sequence[str]) -> str:
    """Of names in the order that the user gave them, the earliest that is not part of another."""
    keys = [fold(surface) for surface in surfaces]
    full = next(
        surface
        for surface, key in zip(surfaces, keys, strict=True)
        if not any(key != other and key in other for other in keys)
    )
    # An article that the user capitalized belongs to the title.
    full = f"The {full}" if f"The {full}" in surfaces else full
    first, space, rest = " ".join(full.split()).partition(" ")
    return (first[0].upper() + first[1:] if first.islower() else first) + space + rest


def _abbreviates(short: str, long: str) -> bool:
    """By its initials, or by the count of its inner letters, as in "i18n". Encoders miss both.

    In capitals it may keep more of each word, as "HAZMAT" does.
    """
    letters, words = fold(long), re.findall(r"\w+", long.casefold())
    initials = "".join(word[0] for word in words)
    forms = initials, f"{letters[:1]}{len(letters) - 2}{letters[-1:]}"
    is_plural = short[:-1].isupper() and fold(short) == f"{initials}s"
    is_clipped = short.isupper() and len(words) > 1 and _joins_openings(fold(short), words)
    return len(short) > 1 and (is_plural or is_clipped or fold(short) in forms)


def _joins_openings(letters: str, words: list[str]) -> bool:
    if not words:
        return not letters
    cuts = (n for n in range(1, len(letters) + 1) if words[0].startswith(letters[:n]))
    return any(_joins_openings(letters[n:], words[1:]) for n in cuts)


def _is_distinctive(marks: str) -> bool:
    """A model code, which two makers are unlikely to share, and not a measurement."""
    mixed = any(map(str.isdigit, marks)) and any(map(str.isalpha, marks))
    return len(marks) >= 3 and mixed and not re.fullmatch(r"[\d.-]+[a-z]{1,3}", marks)


def _shortens(one: list[str], other: list[str]) -> bool:
    """People drop a maker or a first name, or one last word that says what kind of thing it is."""
    short, long = sorted((one, other), key=len)
    return short == long[:-1] or (set(short) <= set(long) and short[-1] == long[-1])


def _words(name: str) -> list[str]:
    return [fold(word) for word in name.split()]
