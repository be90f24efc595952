"""What each block of a reply has that someone would come back for: names, figures and commands."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from wikiwright.stages.blocks import Block

_TERM = re.compile(r"`[^`\n]+`|\w+(?:[.,'’+-]\w+)*")
# Numbering, footnote marks and addresses.
_NOISE = re.compile(
    r"(?m)^[#*\s]*(?:\w+ )?\d+[.):](?!\d)|\[\^?\d+\]|\[\[[^][]*\]\]|\bhttps?://[^\s`]+"
)
_OPENS = re.compile(r"(?:^|[.:!?\n|–—]|\s-)[\s*\"“(-]*$")
PARTICULAR, _IN_A_TITLE, _WORD = 1.0, 0.15, 0.05
# A name that the reply comes back to is what it recommends.
_RECURS = 0.5
_SHORT_WORD, _MARKS = 4, 8


def particulars(reply: str, blocks: Sequence[Block], asked: str) -> dict[Block, dict[str, float]]:
    """Each block's terms, with their weights. What the question had already weighs nothing."""
    texts = {block: _NOISE.sub(" ", reply[slice(*block.span)]) for block in blocks}
    terms = {block: _TERM.findall(text) for block, text in texts.items()}
    counts = Counter(term.casefold() for found in terms.values() for term in set(found))
    names = _names(texts)
    known = {term.casefold() for term in _TERM.findall(asked)}

    def weight(term: str, block: Block) -> float:
        if block.shape == "code":
            return _WORD
        if term.startswith("`") or any(map(str.isdigit, term)):
            return PARTICULAR
        if term in names:
            return PARTICULAR * (1 + _RECURS * math.log(counts[term.casefold()]))
        if len(term) < _SHORT_WORD:
            return 0
        return _IN_A_TITLE if block.shape in ("heading", "name") else _WORD

    return {
        block: {t.casefold(): weight(t, block) for t in found if t.casefold() not in known}
        for block, found in terms.items()
    }


def _names(texts: dict[Block, str]) -> set[str]:
    """Words whose capitals neither a title nor a sentence's start explains."""
    seen: dict[str, set[str]] = defaultdict(set)
    for block, text in texts.items():
        found = [] if block.shape == "code" else list(_TERM.finditer(text))
        is_sentence = any(m[0].islower() and len(m[0]) > _SHORT_WORD for m in found)
        is_title = block.shape == "heading" or (block.shape == "name" and not is_sentence)
        for match in found:
            seen[_case(match, is_title)].add(match[0])
    # An item's title is a name if a sentence opens with it too.
    capitalized = seen["inside"] | (seen["title"] & seen["opening"])
    return {word for word in capitalized if len(word) > 1 and word.lower() not in seen["lower"]}


def _case(word: re.Match[str], is_title: bool) -> str:
    if word[0] == word[0].lower():
        return "lower"
    if not word[0].istitle():
        return "inside"
    if is_title:
        return "title"
    return "opening" if _OPENS.search(word.string[: word.start()][-_MARKS:]) else "inside"
