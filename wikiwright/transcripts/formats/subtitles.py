"""Meeting transcripts in WebVTT and SRT.

webvtt-py drops an irregular cue without a word, and pysubs2 takes cue ids and notes for speech.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message
from wikiwright.transcripts.speakers import named_role
from wikiwright.transcripts.textfile import date_in_name

_TIME = r"(?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"\s{{0,8}}({_TIME})\s*-->\s*{_TIME}")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s([^<>]{1,200})>|</v>")
_TAG = re.compile(r"</?[a-zA-Z0-9][^<>]*>|\{\\[^{}]*\}")
_NAME = re.compile(r"(?:>> ?|- )?([^\W\d_][^:：!?\n]{0,59})(?::\s|：)")
_NAME_WORDS = 5
_NAME_PARTICLES = {
    "de",
    "del",
    "da",
    "di",
    "du",
    "la",
    "le",
    "van",
    "von",
    "der",
    "den",
    "bin",
    "al",
}


def read(text: str, context: Context) -> list[Conversation]:
    lines = text.lstrip().split("\n")
    is_vtt = lines[0].startswith("WEBVTT")
    if not is_vtt and not any(_TIMING.match(line) for line in lines[:5]):
        return []
    cues = list(_cues(lines))
    has_voices = any(_VOICE.search(body) for _, body in cues)
    turns = [
        (start, speaker, words)
        for start, body in cues
        for speaker, words in (_voices(body) if has_voices else _labels(body, context.me))
        if words
    ]
    messages = []
    for speaker, run in groupby(turns, key=lambda turn: turn[1]):
        # Cues that name nobody may be anybody's, so they stay apart.
        for group in [list(run)] if speaker else [[turn] for turn in run]:
            role = named_role(speaker, context.me) if speaker else "other"
            words = " ".join(turn[2] for turn in group)
            messages.append(Message(role, words, _offset(group[0][0]), speaker=speaker))
    title = PurePath(context.name).stem if PurePath(context.name).suffix else ""
    # Weekly meetings open with the same words, so the first cue's time is part of the id.
    start = messages[0].key if messages else ""
    return [Conversation("meeting", start, messages, title, date_in_name(context.name))]


def _offset(time: str) -> str:
    """One spelling for both formats."""
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = seconds * 60 + float(part)
    return f"{seconds:.3f}"


def _cues(lines: list[str]) -> Iterator[tuple[str, str]]:
    start = ""
    body: list[str] = []
    after_blank = in_note = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        line = line.strip()
        if timing := _TIMING.match(line):
            if start:
                yield start, "\n".join(body)
            start, body, in_note = timing[1], [], False
        elif line and after_blank and _NOT_A_CUE.match(line):
            in_note = True
        elif line and not in_note:
            is_identifier = line.isdigit() if _TIMING.match(following) else False
            if not is_identifier and not (after_blank and body):
                body.append(line)
            elif after_blank:
                # What follows a cue's blank line is an identifier, or half of a timing.
                in_note = True
        after_blank = not line
    if start:
        yield start, "\n".join(body)


def _plain(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", markup)).split())


def _voices(body: str) -> Iterator[tuple[str | None, str]]:
    pieces = _VOICE.split(body)
    for speaker, words in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        yield speaker and _plain(speaker), _plain(words)


def _labels(body: str, me: Sequence[str]) -> Iterator[tuple[str | None, str]]:
    speaker = None
    words: list[str] = []
    for line in map(_plain, body.split("\n")):
        label = _NAME.match(line + " ")
        if label and (_is_name(label[1]) or named_role(label[1], me) == "user"):
            yield speaker, " ".join(words).strip()
            speaker, words = label[1].strip(), [line[label.end() :]]
        else:
            words.append(line)
    yield speaker, " ".join(words).strip()


def _is_name(label: str) -> bool:
    """ "Ana de Souza (she/her)" is a speaker, and "Here is the thing" is not."""
    words = label.partition("(")[0].split()
    return len(words) == 1 or (
        len(words) <= _NAME_WORDS
        and all(
            not word[0].islower() or word in _NAME_PARTICLES or word.startswith("iP")
            for word in words
        )
    )
