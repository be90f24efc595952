"""Where a page's headings and code lie."""

import re
from dataclasses import dataclass

from mistune import BlockParser, BlockState


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    # A heading's level and text. Code has level 0.
    level: int = 0
    text: str = ""


class Outliner(BlockParser):
    """Notes where top-level headings and code lie, since mistune's tokens carry no offsets."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []

    @classmethod
    def scan(cls, source: str) -> list[Block]:
        parser, state = cls(), BlockState()
        state.process(source)
        parser.parse(state)
        return sorted(parser.blocks, key=lambda block: block.start)

    def parse_atx_heading(self, m: re.Match[str], state: BlockState) -> int:
        end = super().parse_atx_heading(m, state)
        if state.parent is None:
            token = state.tokens[-1]
            self.blocks.append(Block(m.start(), m.end(), token["attrs"]["level"], token["text"]))
        return end

    def parse_fenced_code(self, m: re.Match[str], state: BlockState) -> int | None:
        end = super().parse_fenced_code(m, state)
        self._note_code(m.start(), end, state)
        return end

    def parse_indent_code(self, m: re.Match[str], state: BlockState) -> int:
        end = super().parse_indent_code(m, state)
        self._note_code(m.start(), end, state)
        return end

    def _parse_indent_code_fast(self, state: BlockState) -> int | None:
        # Declining mistune's shortcut sends indented code through the method above.
        return None

    def _note_code(self, start: int, end: int | None, state: BlockState) -> None:
        if end and state.parent is None and state.tokens[-1]["type"] == "block_code":
            self.blocks.append(Block(start, start + len(state.src[start:end].rstrip())))
