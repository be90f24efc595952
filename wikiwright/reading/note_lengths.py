"""A note at the lengths that a pack may have room for. No table or code is ever cut."""

import re
from collections.abc import Iterator

from wikiwright.reading.index.page_index import Fact
from wikiwright.reading.search_terms import content_words, keywords, porter_stem
from wikiwright.vault.markdown.notes import MORE_IN_THE_CHAT

_MORE = "(The page has the rest.)"
_FURTHER = "(Also in that reply:)"
# Before a paragraph, or an item of an outermost list.
_BREAK = re.compile(r"\n\n(?=\S)|\n(?=\d+\. |- )")


def shorter(note: Fact) -> Iterator[Fact]:
    """The whole of it, then ever less."""
    yield note
    blocks = note.text.split("\n\n")
    for end in range(len(blocks) - 1, 0, -1):
        text = "\n\n".join(blocks[:end])
        if text.count("```") % 2 == 0:
            yield note._replace(text=f"{text}\n{_MORE}")


def longer(note: Fact, in_full: str, question: str, room: int) -> Fact:
    """With up to `room` bytes more of its reply: all of it, or first what has the asked words."""
    opening, shown = note.text.partition("\n")[0], note.text.removesuffix(MORE_IN_THE_CHAT).rstrip()
    if _size(whole := f"{opening}\n{in_full}") <= _size(note.text) + room:
        return note._replace(text=whole)
    asked, told = set(map(porter_stem, keywords(question))), _stems(shown)
    parts = [part for part in _parts(in_full) if _stems(part) - told]
    room, taken = room - _size(_FURTHER), set()
    for part in sorted(
        parts, key=lambda p: (-len(asked & _stems(p) - told), -len(asked & _stems(p)))
    ):
        if _size(part) <= room:
            taken.add(part)
            room -= _size(part)
    further = [part for part in parts if part in taken]
    return note._replace(text="\n".join([shown, _FURTHER, *further])) if further else note


def _parts(text: str) -> list[str]:
    """A heading or a lead-in stays with what follows it."""
    parts: list[str] = []
    for piece in _BREAK.split(text):
        last = parts[-1] if parts else "."
        is_open = last.count("```") % 2 or last.endswith(":")
        if is_open or ("\n" not in last and last[-1:].isalnum() and last[:2] != "- "):
            piece = f"{parts.pop()}\n{piece}"
        parts.append(piece)
    return list(dict.fromkeys(parts))


def _stems(text: str) -> set[str]:
    return set(map(porter_stem, content_words(text)))


def _size(text: str) -> int:
    """With the marks that open each of its lines in a pack."""
    return len(text.encode()) + 5 * (text.count("\n") + 1)
