"""A wallet's seed phrase, by BIP-39's word lists and checksum."""

import re
import string
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from unicodedata import normalize

from mnemonic import Mnemonic

_LENGTHS = (12, 15, 18, 21, 24)
_STRIDE = 2
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u3099\u309a])+")
_NO_LETTERS = (string.punctuation + string.digits).encode()
_AS_SPACES = bytes.maketrans(_NO_LETTERS, b" " * len(_NO_LETTERS))


def find_seed_phrases(text: str) -> Iterator[tuple[int, int]]:
    if not _may_hold_one(text):
        return
    words = list(_WORD.finditer(text))
    spelled = [normalize("NFKD", word[0].lower()) for word in words]
    for language, listed in _languages():
        for is_listed, run in groupby(range(len(words)), key=lambda n: spelled[n] in listed):
            if is_listed and len(places := list(run)) >= _LENGTHS[0]:
                first, end = places[0], places[-1] + 1
                yield from _within(words[first:end], spelled[first:end], language)


def _within(
    words: Sequence[re.Match[str]], spelled: Sequence[str], language: Mnemonic
) -> Iterator[tuple[int, int]]:
    """It takes two signs of three: bare words, varied words and the checksum.

    A list of groceries has one. A phrase with another wallet's checksum, or a slip, has two.
    """
    for length in _LENGTHS:
        for first in range(len(words) - length + 1):
            start, end = words[first].start(), words[first + length - 1].end()
            phrase = spelled[first : first + length]
            is_bare = words[0].string[start:end].split(" ") == [
                word[0] for word in words[first : first + length]
            ]
            is_varied = len({word for word in phrase if len(word) > 1}) > length // 2
            if (is_bare and is_varied) or (
                (is_bare or is_varied) and language.check(" ".join(phrase))
            ):
                yield start, end


def _may_hold_one(text: str) -> bool:
    """Every imported message passes here, so no Python runs for each word."""
    plain = text if text.isascii() else normalize("NFKD", text)
    sample = plain.lower().encode().translate(_AS_SPACES).split()[::_STRIDE]
    # Less one, since a curly quote may cling to the first word or the last.
    return b"\1" * (_LENGTHS[0] // _STRIDE - 1) in bytes(map(_all_words().__contains__, sample))


@cache
def _languages() -> list[tuple[Mnemonic, frozenset[str]]]:
    languages = map(Mnemonic, Mnemonic.list_languages())
    return [(each, frozenset(_spelled(each).split())) for each in languages]


@cache
def _all_words() -> frozenset[bytes]:
    languages = map(Mnemonic, Mnemonic.list_languages())
    return frozenset(" ".join(map(_spelled, languages)).encode().split())


def _spelled(language: Mnemonic) -> str:
    """Its words as one text, which is much faster to normalize."""
    return normalize("NFKD", " ".join(language.wordlist))
