"""A message's text, with passages marked."""

import re
from collections.abc import Iterable

from markupsafe import Markup

Span = tuple[int, int]


def spans_of(text: str, quotes: Iterable[str], near: int = 0) -> list[Span]:
    """Each quote once, however it is spaced: where it stands closest to `near`."""
    spans = []
    for words in filter(None, (quote.split() for quote in quotes)):
        found = [match.span() for match in re.finditer(r"\s+".join(map(re.escape, words)), text)]
        spans += [min(found, key=lambda span: abs(span[0] - near))] if found else []
    return spans


def spans_of_words(text: str, words: Iterable[str]) -> list[Span]:
    pattern = "|".join(rf"{re.escape(word)}[a-z]*" for word in words)
    return [m.span() for m in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []


def marked(text: str, spans: Iterable[Span], chosen: Span | None = None) -> Markup:
    """The chosen one is where the page opens, and wins over those that overlap it."""
    first, last = chosen or (0, 0)
    others = (span for span in spans if span[1] <= first or span[0] >= last)
    pieces: list[str] = []
    cursor = 0
    for start, end in sorted({*others, *([chosen] if chosen else [])}):
        if end > cursor:
            tag = '<mark id="here" tabindex="-1">' if (start, end) == chosen else "<mark>"
            start = max(start, cursor)
            pieces += [text[cursor:start], Markup(tag + "{}</mark>").format(text[start:end])]
            cursor = end
    return Markup().join([*pieces, text[cursor:]])
