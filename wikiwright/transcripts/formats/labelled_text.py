"""Markdown and plain-text chats, in which a label opens each turn."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message, Role
from wikiwright.transcripts.fields import (
    as_text,
    as_time,
)
from wikiwright.transcripts.markup import strip_elements
from wikiwright.transcripts.speakers import MACHINE_LABELS, ROLE_LABELS, named_role
from wikiwright.transcripts.textfile import Line, date_in_name, lines_of, split_front_matter

_NAME = r"(?P<name>[^\W\d_][\w.'’ -]{0,39}?)"
_STAMP = r"(?:\[(?P<before>[^\]]{1,40})\] {0,3})?"
_ICON = r"(?:[^\w\s*_\[>#`\"'(|+-]{1,6} {0,2})?"
_DETAIL = r"(?: said)?(?: {0,2}(?:[(\[]|[-–—·] (?=\d))(?P<after>[^()\[\]*]{1,80}?)[)\]]?)? ?"
_COLON = "[:：]"
_STYLES = {
    "heading": (
        rf"(?P<level>#{{1,6}}) {{1,4}}{_STAMP}{_ICON}\**{_NAME}{_DETAIL}"
        rf"{_COLON}?\**{_COLON}?[ #]*$"
    ),
    "bold": (
        rf"{_STAMP}{_ICON}_?(?:\*\*|__){_ICON}{_NAME}{_DETAIL}"
        rf"(?:{_COLON}(?:\*\*|__)_?|(?:\*\*|__)_?(?: ?\([^()]{{1,40}}\))?(?: ?{_COLON}|$))"
    ),
    "plain": rf"{_STAMP}{_ICON}{_NAME}{_DETAIL}(?::(?!//)|：)",
}
_PATTERNS = {style: re.compile(pattern) for style, pattern in _STYLES.items()}
_LABEL_CHARACTERS = 200
_NAME_WORDS = 4
# Words that label a turn in some chats and a mere paragraph in others.
_WEAK_LABELS: dict[str, Role] = {
    **dict.fromkeys(("you", "me", "prompt", "q", "question"), "user"),
    **dict.fromkeys(("response", "a", "answer"), "assistant"),
}
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,}|={3,})?\s*")
_TOOL_TEXT = re.compile(
    r"<(local-command-stdout|local-command-caveat|command-name|command-message|system-reminder"
    r"|bash-stdout|bash-stderr|tool-use|think)\b"
)
_TITLE = re.compile(r"# +(.+)")


@dataclass(frozen=True)
class _Label:
    line: int
    style: str
    name: str
    time: datetime | None
    # What follows the label on its line.
    words: str

    @property
    def key(self) -> tuple[str, str]:
        return self.style, self.name.casefold()


def read(text: str, context: Context) -> list[Conversation]:
    properties, body = split_front_matter(text)
    lines = lines_of(body)
    labels = [label for number, line in enumerate(lines) if (label := _label(number, line))]
    speakers = _speakers(labels, lines, context.me)
    turns = [label for label in labels if label.key in speakers]
    if not turns:
        return []
    messages = []
    for label, end in zip(turns, [*(turn.line for turn in turns[1:]), len(lines)], strict=True):
        words = [label.words, *(line.text for line in lines[label.line + 1 : end])]
        while words and _RULE.fullmatch(words[-1].strip()):
            words.pop()
        if role := speakers[label.key]:
            is_named = label.key[1] not in ROLE_LABELS and label.key[1] not in _WEAK_LABELS
            said = strip_elements("\n".join(words), _TOOL_TEXT)
            messages.append(Message(role, said, "", label.time, label.name if is_named else None))
    headings = (_TITLE.match(line.text.strip()) for line in lines[: turns[0].line])
    title = as_text(properties.get("title")) or next((match[1] for match in headings if match), "")
    started_at = (
        as_time(properties.get("date"))
        or as_time(properties.get("created"))
        or next((turn.time for turn in turns if turn.time), None)
        or date_in_name(context.name)
    )
    return [Conversation("text", "", messages, title, started_at)]


def _label(number: int, line: Line) -> _Label | None:
    if line.fenced or line.text.startswith(("    ", "\t")):
        return None
    text = line.text.replace("\xa0", " ").strip()
    for style, pattern in _PATTERNS.items():
        match = pattern.match(text[:_LABEL_CHARACTERS])
        if match and len(match["name"].split()) <= _NAME_WORDS:
            time = as_time(match["before"]) or as_time(match["after"])
            level = match["level"] if style == "heading" else ""
            words = line.text.strip()[match.end() :]
            return _Label(number, style + level, match["name"].strip(), time, words)
    return None


def _speakers(
    labels: list[_Label], lines: list[Line], me: Sequence[str]
) -> dict[tuple[str, str], Role | None]:
    """The labels that open turns, with their roles; None for a tool's or the system's.

    A chat spells its labels one way, so a "User:" inside a chat of "## User" opens nothing.
    """
    speakers: dict[tuple[str, str], Role | None] = {}
    known = _WEAK_LABELS | ROLE_LABELS
    for role in ("user", "assistant"):
        spellings = [label for label in labels if known.get(label.key[1]) == role]
        # A weak label counts if it opens the chat or there is no other.
        strong = (each for each in spellings if each.key[1] in ROLE_LABELS or each is labels[0])
        if first := next(strong, spellings[0] if spellings else None):
            speakers[first.key] = known[first.key[1]]
    mine = [label for label in labels if named_role(label.name, me) == "user"]
    if mine:
        speakers = {key: role for key, role in speakers.items() if role != "user"}
        speakers[mine[0].key] = "user"
    is_complete = len(speakers) == 2
    if not is_complete:
        # Without both sides, only a text that starts with a label is taken for a chat.
        opening = next((label for label in labels if _opens_text(label, lines)), None)
        if opening is None and not mine:
            return {}
        style = next(iter(speakers))[0] if speakers else opening.style if opening else ""
    else:
        style = next(iter(speakers))[0]
    counts = Counter(label.key for label in labels if label.style == style)
    for label in labels:
        name = label.key[1]
        if label.style != style or label.key in speakers:
            continue
        if name in MACHINE_LABELS:
            speakers[label.key] = None
        elif ROLE_LABELS.get(name) == "assistant":
            speakers[label.key] = "assistant"
        elif (
            (mine or not is_complete)
            and not label.name[0].islower()
            and label.name.casefold() not in _NOT_NAMES
        ):
            speakers[label.key] = "other"
    if not any(role == "user" or role == "assistant" for role in speakers.values()):
        takes_turns = len(speakers) > 1 and max(counts[key] for key in speakers) > 1
        return speakers if takes_turns and not style.startswith("heading") else {}
    return speakers


_NOT_NAMES = {
    *("note", "notes", "example", "warning", "tip", "summary", "edit", "update", "ps", "todo"),
    *("title", "date", "subject", "attendees", "participants", "agenda", "error", "source"),
}


def _opens_text(label: _Label, lines: list[Line]) -> bool:
    """Whether only headings, rules and blank lines come before it."""
    return label.line < 20 and all(
        line.text.startswith("#") or _RULE.fullmatch(line.text.strip())
        for line in lines[: label.line]
    )
