"""A page calls its owner by name once they have given one. The claims still say "the user"."""

import re
from collections.abc import Iterable

from wikiwright.domain.claims import Claim

_THE_USER = re.compile(r"\b[Tt]he user\b(?!-)")
# The wording that `state` is taught for it.
_NAMED = re.compile(r"The user's name is (\S+(?: \S+){0,3})\.")


def name_stated(statement: str) -> str:
    found = _NAMED.fullmatch(statement)
    words = found[1].split() if found else []
    is_a_name = words and not any(word.islower() for word in (words[0], words[-1]))
    return " ".join(words) if is_a_name and not {"and", ","} & {*words, *statement} else ""


def by_name(text: str, name: str, claims: Iterable[Claim]) -> str:
    """Where the chat itself has that word, it may mean a program's user."""
    quotes = (piece.quote for claim in claims for piece in claim.evidence)
    if not name or "user's name" in text or any("user" in quote.casefold() for quote in quotes):
        return text
    return _THE_USER.sub(lambda _: name, text)
