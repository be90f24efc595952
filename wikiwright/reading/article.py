"""An article as a reader meets it: infobox, sections, citations and single facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from wikiwright.errors import WikiwrightError
from wikiwright.names import fold
from wikiwright.reading.index.page_index import Fact, Link, Source
from wikiwright.reading.tables import with_labelled_rows
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.markdown.info_block import INFO_FENCE, is_all_fields, parse_info
from wikiwright.vault.markdown.markup import MARKER, WIKILINK, clean, plain
from wikiwright.vault.markdown.notes import NOTE, NOTES_LEAD, unquoted
from wikiwright.vault.markdown.page import (
    HISTORY,
    MASKED,
    MEMBERS,
    NESTED_KEYS,
    REFERENCES,
    SEE_ALSO,
    STUB,
    Page,
    Section,
    parse_page,
    unmask,
)
from wikiwright.vault.markdown.path_links import PATH_LINK, Address
from wikiwright.vault.markdown.source_links import relinked
from wikiwright.vault.record.privacy import is_marked_private

UNVERIFIED = " (unverified)"
CITED = re.compile(r"`?conv:([\w-]+)`? *(?:\((\d{4}-\d\d-\d\d)?[^)]*\))?[\s—]*(.*)")
# A footnote goes on for as long as its lines are indented. After a gap they are masked as code.
_NOTE = re.compile(
    r"^\[\^([^\]\s]+)\]:(.*(?:\n+(?:(?: {2,}|\t)\S.*|\x00(?:20202020|09)[0-9a-f]*\x01))*)\n?",
    re.MULTILINE,
)
_ALIASES = re.compile(r"^alias(?:es)?:.*(?:\n[ \t]*- .*)*", re.IGNORECASE | re.MULTILINE)
_INDENT = re.compile(r"^(?: {2,4}|\t)", re.MULTILINE)
_BLOCK_BREAK = re.compile(r"\n\s*\n|(?:^|\n)\s*(?:[-*+>]|#+) +|\n(?=\||\s*\d+[.)] )")
_STEP = re.compile(r"\s*(\d+[.)] +)?")
PIN = re.compile(r"(?<!\S)#pin(?:ned)?\b", re.IGNORECASE)
# Obsidian's comments, embeds, block ids, callout labels and the marks around a highlight.
_EDITORS_MARKUP = re.compile(
    r"(?<!\\)%%.*?(?:%%|\Z)|<!--.*?-->|(?<!\\)!\[\[[^\]\n]*\]\]|(?<!\S)\^[A-Za-z0-9-]+(?=\n|\Z)"
    r"|(?<=> )\[![\w-]+\][+-]? *|(?<!\\)==(?=\S)(?P<marked>[^\n=]+)==",
    re.DOTALL,
)
_CITED_RUN = re.compile(rf"(?P<text>.*?)(?P<markers>(?:{MARKER.pattern})+|\Z)", re.DOTALL)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z\[*])|(?<=[。！？])")
_HATNOTE = re.compile(r"^\*(?:Part of a series|Main article).*\*$", re.MULTILINE)
_NOTE_KINDS = {"current": "note", "history": "history"}
_LONGEST_FACT = 600  # characters; a longer cited run is the owner's prose, and is split


@dataclass(frozen=True)
class Article:
    stem: str
    title: str
    aliases: list[str]
    # Each field's values as written, wikilinks included.
    infobox: dict[str, list[str]]
    # The lead comes first. Code is masked, and footnote definitions are taken out.
    sections: list[Section]
    # By footnote label: the conversations cited, and the Markdown of the owner's own notes.
    sources: dict[str, Source]
    notes: dict[str, str]
    # Why the page could only be read as loose text, if so.
    problem: str | None
    is_private: bool = False

    @property
    def contents(self) -> list[str]:
        return [section.heading for section in self.sections[1:]]

    def section(self, heading: str) -> Section:
        for section in self.sections:
            if fold(section.heading or "Lead") == fold(heading):
                return section
        raise WikiwrightError(
            f"{clean(self.title)} has no section {heading!r}. "
            f"It has: {clean('; '.join(['Lead', *self.contents]))}."
        )

    def plain_infobox(self) -> dict[str, list[str]]:
        return {clean(k): [clean(_unlinked(v)) for v in vs] for k, vs in self.infobox.items()}

    def links(self) -> set[Link]:
        places = [("", section.body) for section in self.sections]
        places += [(field, value) for field, values in self.infobox.items() for value in values]
        return {
            Link(self.stem, link_stem(target), field)
            for field, text in places
            for target in _link_targets(text)
        }

    def facts(self) -> Iterator[Fact]:
        positions = count(1)
        for section in self.sections:
            if section.key in (SEE_ALSO.casefold(), MEMBERS.casefold()):
                continue
            kind = "history" if section.key == HISTORY.casefold() else "current"
            heading, body = clean(section.heading), _HATNOTE.sub("", _prose(section.body))
            for note in (*NOTES_LEAD.finditer(body), *NOTE.finditer(body)):
                labels = MARKER.findall(
                    note["definition"] or "" if note.re is NOTES_LEAD else note[0]
                )
                cited = tuple(self.sources[label] for label in labels if label in self.sources)
                if text := _note_text(note):
                    yield Fact(self.stem, heading, text, _NOTE_KINDS[kind], cited, next(positions))
            body = NOTE.sub("", NOTES_LEAD.sub("", body))
            for block in _blocks(body):
                is_pinned = section.key == "pinned" or PIN.search(block) is not None
                for sentence, labels in _sentences(PIN.sub("", block)):
                    cited = tuple(self.sources[label] for label in labels if label in self.sources)
                    if re.search(r"\w", text := clean(unmask(plain(sentence)))):
                        place = next(positions)
                        fact = Fact(self.stem, heading, text, kind, cited, place, is_pinned)
                        yield fact._replace(text=text + UNVERIFIED * fact.is_unverified)


def parse_article(stem: str, text: str) -> Article:
    """Never fails: a page that a hand edit has broken must still be readable."""
    problem = None
    try:
        page = parse_page(text)
    except BrokenPageError as error:
        problem = str(error)
        page = Page(sections=[Section("", "", relinked(re.sub(r"[\x00-\x05]", "", text)))])
    aliases, is_private = page.properties.aliases, is_marked_private(text)
    if is_private:
        # It is hidden by its aliases too, even if its front matter is broken or out of place.
        listed = parse_info("\n" + "\n".join(_ALIASES.findall(text))).get("aliases", [])
        aliases = list(dict.fromkeys([*aliases, *listed]))
    if not page.is_titled(stem):
        page.take_title_as_text()
    sources, notes = {}, {}
    for section in page.sections:
        for label, note in _NOTE.findall(section.body):
            if cited := CITED.match(unmask(note).strip()):
                sources[label] = Source(cited[1], cited[2] or "", clean(_unlinked(cited[3])))
            else:
                notes[label] = _INDENT.sub("", unmask(note)).strip()
    page.sections[0].body = f"{page.preamble}\n\n{page.sections[0].body}"
    for section in page.sections:
        body = MASKED.sub(lambda code: "" if _is_infobox(code[0], page) else code[0], section.body)
        section.body = _NOTE.sub("", body).replace(STUB, "").strip("\n")
        section.heading = unmask(section.heading)
    return Article(
        stem=stem,
        title=clean(page.title or stem.replace("_", " ")),
        aliases=[clean(alias) for alias in aliases],
        infobox={
            field: _values(value)
            for field, value in _fields(page).items()
            if field not in ("aliases", "alias") and _values(value)
        },
        sections=[s for s in page.sections if s.body.strip() or s.heading != REFERENCES],
        sources=sources,
        notes=notes,
        problem=problem,
        is_private=is_private,
    )


def _fields(page: Page) -> dict[str, object]:
    values, taken = page.properties.values, set(map(fold, page.properties.values))
    return values | {k: v for k, v in page.properties.info.items() if fold(k) not in taken}


def _is_infobox(code: str, page: Page) -> bool:
    """Whether a block holds nothing but the fields that are shown as the infobox."""
    if not page.properties.info or not INFO_FENCE.match(block := unmask(code)):
        return False
    return parse_info(block) == page.properties.info and is_all_fields(block)


def _note_text(note: re.Match[str]) -> str:
    """Its first line, and below that its answer whole, with code as it is."""
    if note.re is NOTES_LEAD:
        return clean(plain(note["definition"] or ""))
    answer = unquoted(plain(note["quote"]))
    return f"{clean(plain(note['line']))}\n{answer}"


def _prose(body: str) -> str:
    return MASKED.sub(lambda code: "" if NESTED_KEYS.fullmatch(unmask(code[0])) else code[0], body)


def _link_targets(text: str) -> Iterator[str]:
    yield from (link[1] for link in WIKILINK.finditer(text))
    # Obsidian can be set to write standard links.
    for link in PATH_LINK.finditer(text) if "](" in text else ():
        if (address := Address.parse(link["address"])) and address.path.endswith(".md"):
            yield address.path


def link_stem(target: str) -> str:
    """An article's stem is unique, so a link's folders add nothing."""
    target = target.strip().removesuffix(".md")
    name = target if target.startswith(("sources/", "Talk/", "Meta/")) else target.split("/")[-1]
    return name.replace(" ", "_")


def _values(value: object) -> list[str]:
    """Properties are flat, so anything nested is left out."""
    return [
        str(item).lower() if isinstance(item, bool) else clean(str(item))
        for item in (value if isinstance(value, list) else [value])
        if item not in (None, "") and not isinstance(item, list | dict)
    ]


def _unlinked(text: str) -> str:
    return WIKILINK.sub(lambda link: link[4] or link[1].replace("_", " "), text)


def _blocks(body: str) -> list[str]:
    return _BLOCK_BREAK.split(with_labelled_rows(_EDITORS_MARKUP.sub(r"\g<marked>", body)))


def _sentences(block: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence with its footnote labels. Markers end the committer's sentences."""
    opening = _STEP.match(block)
    if block.startswith("|") or (opening and opening[1] and len(block) <= _LONGEST_FACT):
        # A table's row stays whole, and so does a step with its number.
        yield block, MARKER.findall(block)
        return
    for run in _CITED_RUN.finditer(block):
        text, labels = run["text"], MARKER.findall(run["markers"])
        if labels and len(text) <= _LONGEST_FACT:
            yield text, labels
        else:
            *uncited, last = _SENTENCE_BREAK.split(text)
            yield from ((sentence, []) for sentence in uncited)
            yield last, labels
