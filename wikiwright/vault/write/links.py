"""Finds the names of articles in plain text, and writes them as links or in bold."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from wikiwright.vault.markdown.markup import UNSPACED, WIKILINK, escape, escape_line_start, wikilink
from wikiwright.vault.record.index import TOKEN, Card, Index, Words, words_of

_JOINED_BEFORE = re.compile(r"(?:\w[-‐‑.]|[!#@/\\])$")
_JOINED_AFTER = re.compile(r"[-‐‑/.:]\w|[+#♯(]")
_WORD_BEFORE = re.compile(r"(\w+) $")
_WORD_AFTER = re.compile(r" (\w+)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Capitalised only because they open a sentence.
_OPENERS = re.compile(
    r"The|An?|In|On|At|For|With|From|To|By|As|Both|Their|Its|This|That|Since|After|Before|Unlike"
)


@dataclass
class Linker:
    """Decorates one page's sentences, in reading order."""

    index: Index
    entity: str
    linked: set[str] = field(default_factory=set)
    bolded: bool = False

    def markdown(self, text: str, in_lead: bool) -> str:
        pieces, cursor = [], 0
        for start, end, card in self._mentions(text):
            name = text[start:end]
            if card.entity == self.entity:
                if self.bolded or not in_lead:
                    continue
                self.bolded, decorated = True, f"**{escape(name)}**"
            else:
                if card.entity in self.linked or "|" in name or escape(name) != name:
                    continue
                self.linked.add(card.entity)
                decorated = wikilink(card.stem, name)
            pieces += [escape(text[cursor:start]), decorated]
            cursor = end
        return escape_line_start("".join([*pieces, escape(text[cursor:])]))

    def _mentions(self, text: str) -> Iterator[tuple[int, int, Card]]:
        for start, stop, card in names_in(text, self.index):
            is_own = card.entity == self.entity and not card.is_area
            if (is_own or _case_fits(text[start:stop], card)) and _stands_alone(text, start, stop):
                yield start, stop, card


def names_in(text: str, index: Index) -> Iterator[tuple[int, int, Card]]:
    """Where an article's name stands, in any case. The longest name wins."""
    tokens = list(TOKEN.finditer(text))
    words = tuple(token[0].casefold() for token in tokens)
    first = 0
    while first < len(words):
        card, last = None, first + 1
        for end in range(first + 1, len(words) + 1):
            if index.prefixes.get(words[first:end], 0) <= 0:
                break
            if found := index.spelled(words[first:end]):
                card, last = found, end
        if card:
            yield tokens[first].start(), tokens[last - 1].end(), card
        first = last


def retarget(markdown: str, index: Index, keep_label: bool = True) -> str:
    """Points links at the present stem of an article that was renamed or merged."""

    def fix(link: re.Match[str]) -> str:
        card = index.target(link[1])
        if card is None or index.with_stem(link[1].rpartition("/")[2]):
            return link[0]
        line = markdown[markdown.rfind("\n", 0, link.start()) + 1 :]
        bar = link[3] or ("\\|" if line.startswith("|") else "|")
        label = link[4] or (link[1] if keep_label else "")
        return f"[[{card.stem}{link[2] or ''}{bar + label if label else ''}]]"

    return WIKILINK.sub(fix, markdown)


def without_targets(markdown: str, index: Index) -> str:
    """Equal for texts that differ only as Obsidian's own link updates make them differ."""

    def entity(link: re.Match[str]) -> str:
        card = index.target(link[1])
        return f"[[{card.entity}]]" if card else link[0]

    return WIKILINK.sub(entity, markdown)


def _case_fits(mention: str, card: Card) -> bool:
    """One lower-case word is more likely the common word than the thing named after it."""
    words: Words = words_of(mention)
    if card.is_area:
        return not mention.islower()
    if len(words) > 1 or card.is_domain or not (mention.isalpha() and mention.islower()):
        return True
    return mention in card.names


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a match is a whole name, not part of a longer name or model number."""
    before, after = text[:start], text[end:]
    if _JOINED_BEFORE.search(before[-2:]) or _JOINED_AFTER.match(after):
        return False
    for neighbour, edge in ((before[-1:], text[start]), (after[:1], text[end - 1])):
        joins = neighbour and unicodedata.category(neighbour)[0] in "LMN"
        if joins and not _UNSPACED.search(neighbour + edge):
            return False
    previous, following = _WORD_BEFORE.search(before[-40:]), _WORD_AFTER.match(after)
    if previous and not _OPENERS.fullmatch(previous[1]) and previous[1] != previous[1].lower():
        return False
    return not (following and any(c.isupper() or c.isdigit() for c in following[1]))
