"""A page cut into sections of source text.

mistune finds the headings and the code. Its renderer does not round-trip, so a page is put
together again from the pieces of its own source.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wikiwright.names import fold
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.markdown.info_block import INFO_FENCE, parse_info
from wikiwright.vault.markdown.markup import escape_heading, plain
from wikiwright.vault.markdown.properties import Properties, split_front_matter
from wikiwright.vault.markdown.source_links import relinked

if TYPE_CHECKING:
    from wikiwright.vault.markdown.outliner import Block

HISTORY, SEE_ALSO, REFERENCES = CLOSING = ("History", "See also", "References")
CLOSING_KEYS = tuple(heading.casefold() for heading in CLOSING)
MEMBERS = "In this series"
STUB = "{{stub}}"
# Properties are flat, so an imported concept's nested keys stand in a block of their own.
NESTED_KEYS = re.compile(r"`{3,}yaml okf\n(.*\n)`{3,}", re.DOTALL)

# These stand for code, sentences and citations while a page is being worked on.
_RESERVED = re.compile(r"[\x00-\x05]")
MASKED = re.compile(r"\x00([0-9a-f]*)\x01")
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_NESTED_CODE = re.compile(
    r"\\."
    r"|(?P<fence>(?m:^)[ \t>]+(?P<bars>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?m:^)[ \t>]+(?P=bars))"
    r"|(?P<span>(?<!`)(?P<ticks>`+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`))"
)
_TOP_HEADING = re.compile(r"^# ", re.MULTILINE)
# Tags, images, comments and hatnotes often stand above a title. Prose does not.
_TRIMMINGS = re.compile(r"^(?:#\S|!\[|%%|<!--|\{\{|\*[^\n]*\*$|>)[^\n]*", re.MULTILINE)
_LAST_HEADING = "\n\n# end\n"


@dataclass
class Section:
    # The heading's source line, and its text. The lead has neither.
    line: str
    heading: str
    body: str = ""

    @classmethod
    def new(cls, heading: str) -> "Section":
        return cls(f"## {escape_heading(heading)}", heading)

    @property
    def key(self) -> str:
        return self.heading.casefold()


@dataclass
class Page:
    """Code in the bodies is masked, so that no pattern can match inside it."""

    properties: Properties = field(default_factory=Properties)
    # Whatever stands above the title.
    preamble: str = ""
    title: str | None = None
    sections: list[Section] = field(default_factory=lambda: [Section(line="", heading="")])
    newline: str = "\n"
    # The title's source line.
    title_line: str = ""

    def section(self, heading: str) -> Section | None:
        return next((s for s in self.sections if s.key == heading.casefold()), None)

    @property
    def content(self) -> list[Section]:
        """The lead and the sections that follow it, without the closing ones."""
        return [section for section in self.sections if section.key not in CLOSING_KEYS]

    def is_titled(self, name: str) -> bool:
        """Whether the first `#` heading is a title. Many notes use `#` for their sections."""
        if self.title is None or fold(self.title) == fold(name):
            return True
        prose = _TRIMMINGS.sub("", MASKED.sub("", self.preamble)).strip()
        return not prose and not any(_TOP_HEADING.search(s.body) for s in self.sections)

    def take_title_as_text(self) -> None:
        blocks = [self.preamble.strip("\n"), self.title_line, self.sections[0].body]
        self.sections[0].body = "\n\n".join(filter(None, blocks))
        self.title, self.title_line, self.preamble = None, "", ""

    def dump(self, source_stems: Mapping[str, str] | None = None) -> str:
        blocks = [self.preamble, f"# {escape_heading(self.title or '')}"]
        for section in self.sections:
            blocks += [section.line, section.body]
        body = "\n\n".join(block.strip("\n") for block in blocks if block.strip())
        keys, body = (relinked(part, source_stems) for part in (self.properties.dump(), body))
        return f"{keys}{unmask(body)}\n".replace("\n", self.newline)


def decode(content: bytes) -> str:
    """For rewriting: it encodes to the same bytes again, or the page is left alone."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise BrokenPageError("it is not UTF-8 text") from None


def parse_page(text: str) -> Page:
    if _RESERVED.search(text):
        raise BrokenPageError("it holds control characters")
    newline = "\r\n" if "\r\n" in text else "\n"
    properties, body = split_front_matter(text)
    if any(relinked(source) != source for source in properties.sources.values()):
        properties, _ = split_front_matter(relinked(text))
    page = Page(properties, newline=newline)
    outline = _outline(body + _LAST_HEADING)
    if _CONFLICT.search(body) and not _only_in_code(body, outline):
        raise BrokenPageError("it holds conflict markers")
    if not outline or outline[-1].start != len(body) + 2:
        raise BrokenPageError("a code fence or an HTML block is never closed")
    cursor = 0
    for block in outline[:-1]:
        section = page.sections[-1]
        section.body += mask(body[cursor : block.start])
        source, cursor = body[block.start : block.end], block.end
        if not block.level:
            section.body += _hidden(source)
            if not properties.info and INFO_FENCE.match(source):
                properties.info = parse_info(source)
        elif block.level == 1 and page.title is None and len(page.sections) == 1:
            page.title, page.preamble, section.body = plain(block.text), section.body, ""
            page.title_line = mask(source)
        elif block.level == 2 and plain(block.text):
            page.sections.append(Section(source, plain(block.text)))
        else:
            section.body += mask(source)
    page.sections[-1].body += mask(body[cursor:])
    for section in page.sections:
        section.body = relinked(section.body).strip("\n") if section.body.strip() else ""
    page.preamble = relinked(page.preamble)
    return page


def with_source_links(text: str, stems: Mapping[str, str] | None = None) -> str:
    """A whole file with its links to `sources/` mended, and nothing else changed."""
    return text if relinked(text, stems) == text else unmask(relinked(mask_body(text), stems))


def mask_body(body: str) -> str:
    """A whole body with all of its code hidden, and nothing else changed."""
    if _RESERVED.search(body):
        raise BrokenPageError("it holds control characters")
    pieces, cursor = [], 0
    for block in _outline(body):
        if not block.level:
            pieces += [mask(body[cursor : block.start]), _hidden(body[block.start : block.end])]
            cursor = block.end
    return "".join([*pieces, mask(body[cursor:])])


def mask(text: str) -> str:
    """Hides code spans, and the fences inside lists and quotes."""
    if "`" not in text and "~~~" not in text:
        return text
    return _NESTED_CODE.sub(lambda m: _hidden(m[0]) if m["fence"] or m["span"] else m[0], text)


def unmask(text: str) -> str:
    return MASKED.sub(lambda m: bytes.fromhex(m[1]).decode(), text)


def _hidden(code: str) -> str:
    return f"\x00{code.encode().hex()}\x01"


def _outline(source: str) -> list["Block"]:
    # Imported here, because reading an index that is up to date should start quickly.
    from wikiwright.vault.markdown.outliner import Outliner

    return Outliner.scan(source)


def _only_in_code(body: str, outline: list["Block"]) -> bool:
    return all(
        any(block.start <= marker.start() < block.end for block in outline)
        for marker in _CONFLICT.finditer(body)
    )
