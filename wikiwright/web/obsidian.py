"""Obsidian's additions to Markdown's blocks: comments, callouts and block ids."""

import re
from collections.abc import Iterable
from typing import Any

from wikiwright.names import fold
from wikiwright.vault.markdown.page import Section, unmask

Token = dict[str, Any]

_COMMENT = re.compile(r"(?<!\\)%%.*?(?:%%|\Z)|<!--.*?-->", re.DOTALL)
_CALLOUT = re.compile(r"\[!([\w-]+)\]([+-]?) *(.*)\n?")
_SUBHEADING = re.compile(r"^(#{1,6}) +(.*)$", re.MULTILINE)


def visible_markdown(sections: Iterable[Section]) -> str:
    """As one text, since a comment or a link's definition may reach across headings."""
    masked = "\n\n".join(part for section in sections for part in (section.line, section.body))
    return unmask(_COMMENT.sub("", masked))


def part_of(sections: Iterable[Section], place: str) -> list[Section]:
    """What stands under a heading, or the block that ends in `^id`."""
    masked = "\n\n".join(part for section in sections for part in (section.line, section.body))
    if place.startswith("^"):
        blocks = re.split(r"\n\s*\n|\n(?=\s*[-*+] )", masked)
        return [Section("", "", block) for block in blocks if block.rstrip().endswith(place)]
    headings = list(_SUBHEADING.finditer(masked))
    for number, heading in enumerate(headings):
        if fold(heading[2]) == fold(place):
            ends = (h.start() for h in headings[number + 1 :] if len(h[1]) <= len(heading[1]))
            return [Section("", "", masked[heading.start() : next(ends, None)])]
    return []


def make_callouts(tokens: list[Token]) -> None:
    for token in tokens:
        children = token.get("children", [])
        make_callouts(children)
        opening = children[0].get("text", "") if token["type"] == "block_quote" and children else ""
        if found := _CALLOUT.match(opening):
            kind, folding, title = found.groups()
            children[0]["text"] = opening[found.end() :]
            heading = {"text": title or kind.capitalize(), "attrs": {"folding": folding}}
            children.insert(0, {"type": "callout_title", **heading})
            token.update(type="callout", attrs={"kind": kind.lower(), "folding": folding})
