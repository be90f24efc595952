"""Cuts a reply into the blocks that a note may copy, and says which must stand together."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from typing import Literal

# mistune's tokens carry no offsets, and a copy must be cut from the source.
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from wikiwright.stages.sentences import split_sentences

Span = tuple[int, int]
# A name opens a list's item. A lead-in is a sentence that ends in a colon.
Shape = Literal["heading", "name", "sentence", "lead-in", "table", "code"]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_NUMBERED_HEADING = re.compile(r"[#* ]*(?:\w+ )?(\d+)[.):]")
_BOLD_LINE = re.compile(r"\s*\*\*[^*\n]+\*\*:?\s*")
# In bold, or before a colon or a dash.
_NAME = re.compile(r"\s*(?:[-*+]|\d+[.)]) +(?:\*\*[^*\n]+\*\*|[^\n:*`]{1,60}?(?=:\s|:$| [-–—] ))")
_SHAPES: dict[str, Shape] = {"fence": "code", "code_block": "code", "table": "table"}
_LISTS = ("bullet_list", "ordered_list")
_BOLD_LEVEL = 7
# In words.
_LEAD_IN, _SHORT_VALUE, _SHORT_DETAILS, _SHORT_LIST, _MOST_NAMES = 12, 6, 25, 45, 140


@dataclass(eq=False)
class Block:
    shape: Shape
    span: Span
    # What it makes no sense without: its heading, its item's name, its item's earlier sentences.
    needs: list["Block"]
    # What comes with it if it may: its lead-in, the sentence before it, its list's other names.
    brings: list["Block"] = field(default_factory=list)
    # For a numbered heading, all of its run.
    series: list["Block"] = field(default_factory=list)
    # It stands in a paragraph of the reply itself, and not of a list.
    is_loose: bool = False


def blocks_of(reply: str) -> list[Block]:
    """In the reply's order. No two overlap."""
    cutter = _Cutter(reply)
    cutter.cut_reply(SyntaxTreeNode(_PARSER.parse(reply.replace("\r", " "))).children)
    cutter.tie_lists()
    return [block for block in cutter.blocks if reply[slice(*block.span)].strip()]


def passages(reply: str, blocks: Iterable[Block]) -> list[Span]:
    """The blocks' spans in order, with neighbours joined."""
    joined: list[Span] = []
    for start, end in sorted(block.span for block in blocks):
        if joined and not reply[joined[-1][1] : start].strip(" \t\r\n:"):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


@dataclass
class _List:
    is_numbered: bool
    names: list[Block] = field(default_factory=list)


class _Cutter:
    def __init__(self, reply: str) -> None:
        self._reply = reply
        self._starts = [0, *accumulate(len(line) + 1 for line in reply.split("\n"))]
        self._series: dict[int, list[Block]] = {}
        self._lists: list[_List] = []
        self.blocks: list[Block] = []

    def cut_reply(self, nodes: Sequence[SyntaxTreeNode]) -> None:
        nodes = [node for node in nodes if node.type != "hr"]
        levels = [self._level(node) for node in nodes]
        headings: dict[int, Block] = {}
        # A numbered list may go on after unindented blocks, which belong to the item before them.
        step: list[Block] = []
        for place, (node, level) in enumerate(zip(nodes, levels, strict=True)):
            if level:
                headings = {above: block for above, block in headings.items() if above < level}
                heading, step = self._heading(node, level, list(headings.values())), []
                # The only one of its rank, at the top, is a title. The note has its own.
                if levels.count(level) > 1 or place > 1:
                    headings[level] = heading
            elif node.type == "ordered_list":
                if not (step and "start" in node.attrs):
                    steps = self._list(node)
                self._cut(node, list(headings.values()), steps)
                step = steps.names[-1:]
            else:
                step = step if step and self._goes_on(nodes, place) else []
                self._cut(node, [*headings.values(), *step], is_loose=not step)

    def tie_lists(self) -> None:
        """A list shows every item's name. Only a procedure or a very long list may stop early."""
        under: dict[Block, list[Block]] = defaultdict(list)
        for block in self.blocks:
            for name in (other for other in block.needs if other.shape == "name"):
                under[name].append(block)
            # Short numbered headings are a list too.
            if len(block.series) <= _SHORT_LIST and self._size(block.series) <= _SHORT_LIST:
                block.brings += block.series
        for made in self._lists:
            self._tie(made, [under[name] for name in made.names])

    def _tie(self, made: _List, bodies: list[list[Block]]) -> None:
        names = made.names
        is_detail = any(b.shape == "name" or b.series for name in names for b in name.needs)
        longest = _SHORT_DETAILS if is_detail else _SHORT_LIST
        is_short = self._size([*names, *chain(*bodies)]) <= longest
        is_procedure = 2 * sum(any(b.shape == "code" for b in body) for body in bodies) >= len(
            names
        )
        is_outline = not (is_detail or is_procedure) and self._size(names) <= _MOST_NAMES
        for name, body in zip(names, bodies, strict=True):
            if is_short or self._size(body) <= _SHORT_VALUE:
                name.brings += body
            elif is_detail and not made.is_numbered:
                # Bare names under a name would say nothing.
                name.brings += [block for block in body[:1] if block.shape == "sentence"]
        for before, name in pairwise(names):
            # After a gap, a page would show the wrong number.
            if is_short or made.is_numbered or not is_detail:
                name.brings.append(before)
            if is_short or is_outline:
                before.brings.append(name)

    def _goes_on(self, nodes: Sequence[SyntaxTreeNode], place: int) -> bool:
        """Whether this block, after a numbered item, is still that item's."""
        if nodes[place].type != "paragraph":
            return True
        before, after = (
            next((node for node in side if node.type == "ordered_list"), None)
            for side in (reversed(nodes[:place]), nodes[place:])
        )
        leads_in = self._shape(self._span(nodes[place])) == "lead-in"
        leads_to_code = leads_in and [node.type for node in nodes[place + 1 :][:1]] == ["fence"]
        return any(n and "start" in n.attrs for n in (after, before if leads_to_code else None))

    def _level(self, node: SyntaxTreeNode) -> int:
        if node.type == "heading":
            return int(node.tag[1])
        text = self._text(self._span(node))
        if node.type != "paragraph" or not _BOLD_LINE.fullmatch(text):
            return 0
        return _BOLD_LEVEL + (not _NUMBERED_HEADING.match(text))

    def _heading(self, node: SyntaxTreeNode, level: int, needs: list[Block]) -> Block:
        heading = self._add("heading", self._span(node), needs)
        if number := _NUMBERED_HEADING.match(self._text(heading.span)):
            if int(number[1]) <= 1:
                self._series[level] = []
            heading.series = self._series.setdefault(level, [])
            heading.series.append(heading)
        return heading

    def _list(self, node: SyntaxTreeNode) -> _List:
        self._lists.append(_List(is_numbered=node.type == "ordered_list"))
        return self._lists[-1]

    def _cut(
        self,
        node: SyntaxTreeNode,
        needs: list[Block],
        into: _List | None = None,
        is_loose: bool = False,
    ) -> None:
        known = len(self.blocks)
        if node.type in _LISTS:
            names = (into or self._list(node)).names
            names += [self._cut_item(item, needs) for item in node.children if item.children]
        elif node.type == "paragraph":
            self._cut_paragraph(self._span(node), needs, is_loose)
        else:
            self._add(_SHAPES.get(node.type, "sentence"), self._span(node), needs)
        before, made = self.blocks[known - 1] if known else None, self.blocks[known:]
        if before and before.shape == "lead-in" and made:
            before.brings.append(made[0])
            # A long one is mostly the question said again, or the step's name. Before a later
            # list it tells the drawbacks from the benefits.
            is_later = node.type in _LISTS and "\n" in self._reply[: before.span[0]].strip()
            if is_later or self._size([before]) <= _LEAD_IN:
                for block in (b for b in made if b.shape == "name" or b is made[0]):
                    block.brings.append(before)

    def _cut_paragraph(self, span: Span, needs: list[Block], is_loose: bool) -> None:
        before: list[Block] = []
        for part in self._sentences(span):
            block = self._add(self._shape(part), part, needs)
            # A paragraph that loses its start would lose its indent too.
            if not is_loose:
                block.needs += before
            elif block.shape == "sentence":
                block.brings += before
            block.is_loose, before = is_loose, [block]

    def _cut_item(self, item: SyntaxTreeNode, needs: list[Block]) -> Block:
        opening, *rest = item.children
        start, end = self._span(item)[0], self._span(opening)[1]
        if opening.type != "paragraph":
            return self._add("name", self._span(item), needs)
        named = _NAME.match(self._reply, start, end)
        cut = named.end() if named else self._sentences((start, end))[0][1]
        name = self._add("name", (start, cut), needs)
        if self._text((cut, end)).strip(": \r\n"):
            self._cut_paragraph((cut, end), [name], is_loose=False)
        for node in rest:
            self._cut(node, [name])
        return name

    def _sentences(self, span: Span) -> list[Span]:
        """Cut only where no emphasis, code or bracket is open."""
        text = self._text(span)
        sentences = pairwise(split_sentences(text, len(text)))
        ends = [one.end for one, following in sentences if not following.text[0].islower()]
        cuts = [0, *(end for end in ends if _is_closed(text[:end])), len(text)]
        return [(span[0] + start, span[0] + end) for start, end in pairwise(cuts)]

    def _shape(self, span: Span) -> Shape:
        return "lead-in" if self._text(span).rstrip("*").endswith(":") else "sentence"

    def _add(self, shape: Shape, span: Span, needs: list[Block]) -> Block:
        self.blocks.append(Block(shape, span, list(needs)))
        return self.blocks[-1]

    def _size(self, blocks: Iterable[Block]) -> int:
        return sum(len(self._text(block.span).split()) for block in blocks)

    def _text(self, span: Span) -> str:
        return self._reply[slice(*span)]

    def _span(self, node: SyntaxTreeNode) -> Span:
        first, last = node.map or (0, 0)
        start = self._starts[first]
        return start, start + len(self._reply[start : self._starts[last] - 1].rstrip())


def _is_closed(text: str) -> bool:
    pairs = text.count("(") <= text.count(")") and text.count("[") <= text.count("]")
    return pairs and not any(text.count(mark) % 2 for mark in ("**", "`", '"'))
