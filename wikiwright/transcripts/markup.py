"""Removing the tags that tools wrap around what they add to a message."""

import re
from itertools import islice

from wikiwright.transcripts.prose import fenced_spans


def strip_elements(text: str, opening: re.Pattern[str]) -> str:
    """Remove each element that `opening` starts; its first group is the tag's name.

    A tag that never closes stays: someone is writing about it.
    """
    kept = []
    position = 0
    unclosed = set()
    for match in opening.finditer(text):
        closing = f"</{match[1]}>"
        if match.start() < position or closing in unclosed:
            continue
        end = text.find(closing, match.end())
        if end < 0:
            unclosed.add(closing)
            continue
        kept.append(text[position : match.start()])
        position = end + len(closing)
    return "".join(kept) + text[position:]


_REASONING = re.compile(r"<(think|thinking|reasoning|tool_call|tool_response)>")


def strip_reasoning(reply: str) -> str:
    return strip_elements(reply, _REASONING)


# At the start of a line: a tag that is not plain HTML, or a bracketed or drawn mark of a tool call.
_MACHINE_MARK = re.compile(
    r"""^[ \t]*(?:
      <(?P<tag>[a-z]{1,30}(?:[_:-][a-z]{1,30}){1,4}|details|attachments?|context|files?|documents?
        |thinking|thought|reasoning|tools?|output|result|observation|system|instructions)(?=[\s>])
    | (?P<mark>\[(?:tool|function|thinking|reasoning|attach)[a-z _]{0,20}(?=[\]:])|[⏺⎿])
    )""",
    re.M | re.I | re.X,
)
_MARKS_LOOKED_AT = 50


def machine_markup(text: str) -> str | None:
    """The first sign, outside code, that a tool has added to the text."""
    for found in islice(_MACHINE_MARK.finditer(text), _MARKS_LOOKED_AT):
        if any(start <= found.end() < end for start, end in fenced_spans(text)):
            continue
        if mark := found["mark"]:
            return f"{mark}]" if mark.startswith("[") else mark
        if f"</{found['tag']}>" in text:
            return f"<{found['tag']}>"
    return None
