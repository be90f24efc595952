"""What the text formats share: lines, front matter and dates in file names."""

import re
from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from wikiwright.transcripts.fields import Record, as_time
from wikiwright.transcripts.prose import fenced_spans

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w-]+:)(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S
)
_PROPERTY = re.compile(r"^([\w-]+): +(.+)$", re.M)
_TURN = re.compile(r"(?:User|Human|You): ")
_DATE = re.compile(r"(?<![0-9a-f])(20\d\d)[-_]?([01]\d)[-_]?([0-3]\d)(?![0-9a-f])")


class Line(NamedTuple):
    text: str
    # It starts inside a code fence.
    fenced: bool


def lines_of(text: str) -> list[Line]:
    fences = fenced_spans(text)
    # A fence that never closes was cut off with its message, and must not hide the later turns.
    if fences and fences[-1][1] == len(text) and not text.endswith(("```", "~~~")):
        fences.pop()
    fences.reverse()
    lines = []
    position = 0
    for line in text.split("\n"):
        while fences and fences[-1][1] <= position:
            fences.pop()
        lines.append(Line(line, bool(fences) and fences[-1][0] <= position))
        position += len(line) + 1
    return lines


def split_front_matter(text: str) -> tuple[Record, str]:
    """Its one-line properties, and the text after it."""
    match = _FRONT_MATTER.match(text)
    if not match or _TURN.match(match[1]):
        return {}, text
    properties = {key.lower(): value.strip(" \"'") for key, value in _PROPERTY.findall(match[1])}
    return properties, text[match.end() :]


def date_in_name(name: str) -> datetime | None:
    """As in Zoom's GMT20260314-090000, or 2026-03-14 notes.md."""
    match = _DATE.search(PurePath(name).name)
    return as_time("-".join(match.groups())) if match else None
