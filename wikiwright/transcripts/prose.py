"""Telling what a person wrote from what they pasted: code, logs, configuration and quotations."""

import re
from collections.abc import Iterator
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FENCE = re.compile(r"`{3,}|^[ \t]*~{3,}")
_QUOTATION = re.compile(r" {0,3}>(?![\d=$€£.<_])")
# Only this much of a line is looked at, which keeps the patterns' cost bounded.
_INSPECTED_CHARACTERS = 240

_CERTAINLY_PASTED = re.compile(
    r"""\s*(?:
      \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d               # a log's timestamp
    | \[?\d\d:\d\d:\d\d\S*\s+\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)
    | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:\d\d\ \S+\ \S+:            # syslog
    | \[(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\]
    | \S+\ \S+\ \S+\ \[\d\d/\w{3}/\d{4}:                        # a web server's log
    | Traceback\ \(most\ recent | File\ ".*",\ line\ \d+
    | at\ \S+\ ?\(.*:\d+\) | npm\ (?:ERR!|WARN)
    | diff\ --git | @@\ -\d+
    | \[?\{\s*"[^"]+"\s*:                                       # JSON
    | (?:export\ )?[A-Z][A-Z0-9_]{2,}=(?:\S*|"[^"]*"|\[secret\])\s*$
    )""",
    re.VERBOSE,
)
_PERHAPS_PASTED = re.compile(
    r"""\s*(?:
      (?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|PASSED)\b
    | \[?\d\d:\d\d:\d\d | \[\ *\d+\.\d+\]
    | [\w.]*(?:Error|Exception|Warning):\  | (?:error|warning|fatal)(?:\[\w+\])?:
    | [\w./\\-]+\.\w+:\d+                                       # a compiler's file and line
    | [$❯]\ \w | \w+@[\w.-]+:\S*[$\#]
    | [\w.\[\]-]+\ ?[+:]?=\ ?\S | \[[\w.\ "-]+\]\s*$             # settings and assignments
    | "[^"]+"\s*: | [a-z]\w*[_.][\w.]+:(?:\s|$) | [a-z][\w-]*:\s*$
    | (?<=\ \ )(?:-\ )?[a-z][\w-]*:\s                           # nested YAML
    | (?:def|class|fn|func|function)\ \w+[(:<] | import\ [\w.]+\s*$ | from\ [\w.]+\ import\s
    | (?:const|let|var)\ \w+\ ?= | \#include | \#!/ | (?<=\ \ )(?:return|raise)\b
    | (?<=\ \ )(?:if|elif|else|for|while|try|except|with)\b.*:\s*$
    | [\w.]+\(.*\)\s*$ | </?[a-zA-Z][^>]*>
    | [\]})]+[,;]?\s*$ | .*(?:[{\[]|\);)\s*$
    )""",
    re.VERBOSE,
)
# How many doubtful lines in one paragraph show that it was pasted.
_PASTED_LINES = 3


def fenced_spans(text: str) -> list[Span]:
    """Code fences with their contents. People also open them mid-line, or never close them."""
    spans = []
    opening = ""
    start = 0
    for line in _LINE.finditer(text) if "```" in text or "~~~" in text else ():
        content = line[0].rstrip()
        for mark in _FENCE.finditer(content):
            fence = mark[0].strip()
            if opening:
                at_edge = mark.end() == len(content) or start >= line.start()
                if fence.startswith(opening) and (at_edge or _closes_before_prose(mark)):
                    spans.append((start, line.start() + mark.end()))
                    opening = ""
            elif _opens(mark):
                opening, start = fence, line.start() + mark.start()
    return [*spans, (start, len(text))] if opening else spans


def _opens(mark: re.Match[str]) -> bool:
    """A fence in the middle of a sentence that goes on is only being mentioned."""
    before = mark.string[max(mark.start() - 12, 0) : mark.start()].strip()
    after = mark.string[mark.end() : mark.end() + _INSPECTED_CHARACTERS]
    return before in ("", "-", "*") or not after.startswith(" ") or "```" in after


def _closes_before_prose(mark: re.Match[str]) -> bool:
    return mark.start() == 0 and mark.string[mark.end()] == " "


def prose_spans(text: str) -> list[Span]:
    """The half-open spans of `text` that are prose, in order, without surrounding space."""
    spans = []
    for start, end in _between(fenced_spans(text), 0, len(text)):
        for first, last in _between(list(_pasted_spans(text, start, end)), start, end):
            piece = text[first:last]
            if stripped := piece.strip():
                first += len(piece) - len(piece.lstrip())
                spans.append((first, first + len(stripped)))
    return spans


def _between(spans: list[Span], start: int, end: int) -> Iterator[Span]:
    for first, last in sorted(spans):
        if first > start:
            yield start, first
        start = max(start, last)
    yield start, end


def _pasted_spans(text: str, start: int, end: int) -> Iterator[Span]:
    doubtful: list[Span] = []
    certain = False
    gap = 0
    gap_has_words = False
    for line in _LINE.finditer(text, start, end):
        content = line[0][:_INSPECTED_CHARACTERS]
        if _QUOTATION.match(content):
            yield line.span()
        elif _CERTAINLY_PASTED.match(content):
            doubtful.append(line.span())
            certain, gap, gap_has_words = True, 0, False
        elif _PERHAPS_PASTED.match(content):
            doubtful.append(line.span())
            gap, gap_has_words = 0, False
        elif doubtful and content.strip() and content.startswith(("  ", "\t")):
            doubtful[-1] = doubtful[-1][0], line.end()
            gap, gap_has_words = 0, False
        elif doubtful:
            # A paste holds blank lines, or one ordinary line at a time, but no ordinary paragraph.
            gap += 1
            gap_has_words = gap_has_words or bool(content.strip())
            if gap > 1 and gap_has_words:
                if certain or len(doubtful) >= _PASTED_LINES:
                    yield doubtful[0][0], doubtful[-1][1]
                doubtful, certain = [], False
    if certain or len(doubtful) >= _PASTED_LINES:
        yield doubtful[0][0], doubtful[-1][1]
