"""File names for articles."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

from wikiwright.vault.markdown.markup import clean

# File systems allow 255 bytes; the rest is room for a number and the extension.
MAIN_PAGE, TIMELINE = FRONT_PAGES = ("Main_Page.md", "Timeline.md")

_MAX_BYTES = 200
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_STAND_INS = str.maketrans(
    {"/": "-", "\\": "-", "|": "-", ":": "-", "[": "(", "]": ")", "{": "(", "}": ")"}
    | dict.fromkeys('*"<>?^`#', " ")
)


def safe_title(name: str) -> str:
    """The nearest title that works as a file name and as a link target everywhere."""
    title = re.sub(r"(?<=\w)#", "♯", clean(name)).replace(": ", " - ").translate(_STAND_INS)
    title = clean(re.sub(r"%+", "%", title)).lstrip(".- ")[:_MAX_BYTES]
    while len(unicodedata.normalize("NFD", title).encode()) > _MAX_BYTES:
        title = title[:-1]
    title = title.rstrip(". ") or "Untitled"
    device = _WINDOWS_DEVICE.match(title)
    return f"{device[0]} (name){title[device.end() :]}" if device else title


def free_title(name: str, is_taken: Callable[[str], bool]) -> str:
    """A safe title whose stem no other article has."""
    title = candidate = safe_title(name)
    numbers = count(2)
    while is_taken(stem_of(candidate)):
        candidate = f"{title} ({next(numbers)})"
    return candidate


def stem_of(title: str) -> str:
    return title.replace(" ", "_")


def stem_key(stem: str) -> str:
    """Equal for stems that are one file where case is ignored or accents are decomposed."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", stem).casefold())
