"""A page calls its owner by name once they have given one. The claims still say "the user"."""

import re
from collections.abc import Iterable

from wikiwright.domain.claims import Claim
from wikiwright.domain.pages import ABOUT_ME
from wikiwright.names import fold
from wikiwright.vault.record.records import Record

_THE_USER = re.compile(r"\b[Tt]he user\b(?!-)")


def name_given(about_me: Record) -> str:
    """The first alias that they typed there as a name. A private page tells none."""
    typed = about_me.owner.aliases if about_me.has_page and not about_me.is_private else ()
    return next((name for name in typed if not name.islower() and fold(name) != fold(ABOUT_ME)), "")


def by_name(text: str, name: str, claims: Iterable[Claim]) -> str:
    """Where the chat itself has that word, it may mean a program's user."""
    quotes = (piece.quote for claim in claims for piece in claim.evidence)
    if not name or any("user" in quote.casefold() for quote in quotes):
        return text
    return _THE_USER.sub(lambda _: name, text)
