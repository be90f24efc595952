"""For an undo: takes off a page the owner's words and properties that came from another."""

import re
from collections import Counter

from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.markdown.page import unmask
from wikiwright.vault.markdown.slots import SLOT
from wikiwright.vault.write.change import Draft
from wikiwright.vault.write.reading_back import Frame

# The owner's words, between two of our sentences or line ends.
_PIECE = re.compile(rf"{SLOT.pattern}|(?P<own>[^\n\x02]+)")


def pieces(frame: Frame) -> Counter[str]:
    text = "\n".join([frame.page.preamble, *(section.body for section in frame.page.sections)])
    return Counter(filter(None, map(_words, _PIECE.finditer(text))))


def take_back(now: Frame, before: Draft | None, after: Draft, kept_elsewhere: Counter[str]) -> None:
    """What they have changed since stays."""
    own, given = now.page.properties, after.frame.page.properties
    for name in {*after.sheet.owner.properties} - {
        *(before.sheet.owner.properties if before else ())
    }:
        if own.values.get(name) == given.values.get(name):
            own.remove(name)
    brought = (pieces(after.frame) - pieces(before.frame if before else Frame())) & kept_elsewhere

    def keep(piece: re.Match[str]) -> str:
        if not brought[words := _words(piece)]:
            return piece[0]
        brought[words] -= 1
        return ""

    def without(body: str) -> str:
        left = _PIECE.sub(keep, body)
        return body if left == body else re.sub(r"\n{3,}", "\n\n", left).strip("\n")

    now.page.preamble = without(now.page.preamble)
    for section in now.page.sections:
        section.body = without(section.body)


def _words(piece: re.Match[str]) -> str:
    """Without the targets of links, which a merge mends."""
    return plain(unmask(piece["own"] or ""))
