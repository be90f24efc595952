"""Cuts a message's prose into the sentences and passages that statements quote.

pysbd, sentencex and syntok are made for edited prose, and cut real messages in worse places.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from wikiwright.transcripts.prose import prose_spans

_END = re.compile(r"""[.!?…]+["'”’)*]*(?=\s|$)|[。！？؟।]+|\n""")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|vs|approx|e\.g|i\.e)\.$")
_INITIAL = re.compile(r"(?<![^\s.])[A-Z]\.$")
_LETTERED_ITEM = re.compile(r"[ \t]*[a-z]\.")
_DEEPEST_ITEM = 24
_LIST_MARK = re.compile(r"\s*(?:(?:[-*+•]|\d+[.)]|#+)(?:\s+|$))?")
_BETWEEN_SENTENCES = re.compile(r"[\s\d.)*+•#-]*")
_PASSAGE = 220


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    text: str


def split_sentences(text: str, longest: int = 300) -> list[Sentence]:
    """All prose outside code and pasted text. One that is too long comes in several pieces."""
    sentences = []
    for start, end in _spans(text):
        while start < end:
            stop = _cut(text, start, end, longest)
            piece = text[start:stop]
            if any(character.isalnum() for character in piece):
                first = start + len(piece) - len(piece.lstrip())
                sentences.append(Sentence(first, first + len(piece.strip()), piece.strip()))
            start = stop
    return sentences


def split_passages(text: str, longest: int = 300) -> list[Sentence]:
    """The prose in runs of whole sentences. One call reads a passage, and one quote holds it."""
    passages: list[Sentence] = []
    for sentence in split_sentences(text, longest):
        last = passages[-1] if passages else None
        if (
            last
            and sentence.end - last.start <= min(longest, _PASSAGE)
            and _BETWEEN_SENTENCES.fullmatch(text, last.end, sentence.start)
        ):
            passages[-1] = Sentence(last.start, sentence.end, text[last.start : sentence.end])
        else:
            passages.append(sentence)
    return passages


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for start, limit in prose_spans(text):
        ends = [
            mark.end()
            for mark in _END.finditer(text, start, limit)
            if not _runs_on(text, mark, limit)
        ]
        for end in [*ends, limit]:
            mark = _LIST_MARK.match(text, start, end)
            yield mark.end() if mark else start, end
            start = end


def _runs_on(text: str, mark: re.Match[str], limit: int) -> bool:
    before = text[max(mark.start() - 8, 0) : mark.end()]
    if mark[0] == "\n":
        # A hard-wrapped line continues in lower case, and is too long to be a list item.
        long_line = "\n" not in text[max(mark.start() - 60, 0) : mark.start()] and mark.start() > 60
        return long_line and text[mark.end() : limit][:1].islower()
    line_start = text.rfind("\n", max(mark.start() - _DEEPEST_ITEM, 0), mark.start()) + 1
    if _LETTERED_ITEM.fullmatch(text, line_start, mark.end()):
        return True
    return bool(_INITIAL.search(before) or _ABBREVIATION.search(before))


def _cut(text: str, start: int, end: int, longest: int) -> int:
    if end - start <= longest:
        return end
    for separator in ("; ", ", ", "，", " "):
        found = text.rfind(separator, start + longest // 3, start + longest)
        if found >= 0:
            return found + len(separator)
    return start + longest
