"""Turn, about and adjoin: how a chat's exchanges hang together, and where each belongs."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import cast

from rapidfuzz import fuzz, process

from wikiwright.domain.claims import Claim
from wikiwright.domain.notes import Ending, Turn
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.knowledge.chunks import StoredMessage
from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.segment import prose
from wikiwright.stages.sentences import split_passages
from wikiwright.stages.spelling import clipped, find_name, normalize, words

# In characters.
_QUESTION, _END_OF_QUESTION, _EARLIER, _NEXT, _OPENING, _TITLE = 240, 120, 120, 200, 110, 60
_NAME_WORDS, _HEADING_WORDS = 6, 9
_NEAR_NUMBER = 70
_PUNCTUATION = ".,;:!?()\"'"
_NEAR_QUESTION, _NEAR_HEADING = 0.6, 0.3
_MOST_SECTIONS, _MOST_PASSAGES = 3, 3
_NOT_KEPT = ("errand", "chatter")
_PURPOSES = ("doing", "curious", *_NOT_KEPT)


@dataclass(frozen=True)
class Exchange:
    question: StoredMessage
    # None if the user's last words got no answer.
    reply: StoredMessage | None


@dataclass(frozen=True)
class About:
    subject: str
    field: str
    heading: str
    # Asked out of curiosity, and not for something that they use or do.
    is_passing: bool

    def within(self, project: str) -> "About":
        """On a project's page, a heading has to name what the model took for the subject."""
        names = (project, self.field, self.heading)
        is_named = any(find_name(self.subject, name) for name in names)
        heading = self.heading if is_named else f"{self.subject}: {self.heading}"
        return About(project, self.field, heading, is_passing=False)


_UNLABELLED = About("Miscellany", "Miscellany", "Questions", is_passing=False)


class _UnlabelledError(BadAnswerError):
    pass


def exchanges_in(messages: Sequence[StoredMessage]) -> list[Exchange]:
    """An agent answers in many messages, of which the longest holds its findings."""
    found: list[Exchange] = []
    for role, run in groupby(messages, key=lambda message: message.role):
        if role == "user":
            found += [Exchange(message, None) for message in run]
        elif role == "assistant" and found and not found[-1].reply:
            found[-1] = Exchange(found[-1].question, max(run, key=lambda m: len(m.text)))
    return found


def glimpse(text: str, longest: int) -> str:
    """What was typed, or else what was pasted, on one line."""
    return clipped(normalize(prose(text) or text), longest)


def take_turn(model: Model, earlier: str, message: str) -> Turn:
    return cast(Turn, model.choose("turn", **_pair(earlier, message)))


def tell_ending(model: Model, earlier: str, message: str) -> Ending:
    return cast(Ending, model.choose("ending", **_pair(earlier, message)))


def exchange_text(title: str, earlier: str, question: str, reply: str) -> str:
    """A long message often comes to its question last."""
    asked = normalize(prose(question) or question)
    if len(asked) > _QUESTION + _END_OF_QUESTION:
        asked = f"{clipped(asked, _QUESTION)} … {asked[-_END_OF_QUESTION:].partition(' ')[2]}"
    lines = {
        "Chat": clipped(normalize(title), _TITLE),
        "Earlier": glimpse(earlier, _EARLIER),
        "User": asked,
        "Reply": _opening(reply, _OPENING),
    }
    return "\n".join(f"{label}: {line}" for label, line in lines.items() if line)


def is_finding(model: Model, question: str, reply: str) -> bool:
    """Whether a coding agent solved or designed something, and did not just take a step.

    It may open by saying what it will do, so its longest passages are read too.
    """
    asked = glimpse(question, _NEXT)
    longest = heapq.nlargest(_MOST_PASSAGES, (p.text for p in split_passages(reply)), key=len)
    shown = dict.fromkeys(_opening(text, _NEXT) for text in (reply, *longest))
    return any(model.lean("finding", question=asked, reply=text) > 0 for text in shown)


def _opening(reply: str, longest: int) -> str:
    """Without markup. The sharp of a name is none."""
    return clipped(normalize(re.sub(r"(?<!\w)#+", "", reply.replace("*", ""))), longest)


def find_about(model: Model, text: str, title: str = "", alone: str = "") -> About | None:
    """None if nothing was found out. What the model can't label goes under its chat's title.

    `alone` is the text without the earlier question. `turn` and `ending` open with that question
    too, so the model may give one of their answers.
    """
    title = _titled(_bare(title), _HEADING_WORDS) if _bare(title) else ""
    answer = model.write("about", text=text)
    if alone and not _is_in_form(answer):
        again = model.write("about", text=alone)
        # What it has once labelled is not dropped.
        would_lose = len(_parts_of(answer)[1]) > 1 and _parts_of(again)[0] in _NOT_KEPT
        answer = again if _is_in_form(again) and not would_lose else answer
    try:
        found = read_about(answer)
    except _UnlabelledError:
        return replace(_UNLABELLED, heading=title or _UNLABELLED.heading)
    if found and title and _is_garbled(answer.rpartition("|")[2], text):
        found = replace(found, heading=title)
    if found and found.subject == found.heading and not find_name(found.subject, text):
        # It gave a heading, and left out a subject that is its field.
        return replace(found, subject=found.field)
    return found and replace(found, subject=_as_numbered(found.subject, text) or found.field)


def _is_in_form(answer: str) -> bool:
    purpose, parts = _parts_of(answer)
    return purpose in _NOT_KEPT or (bool(purpose) and len(parts) > 1)


def _is_garbled(heading: str, text: str) -> bool:
    """It was taught capitals. Without one it has lost its way, unless it copies a word."""
    return any(word.islower() and not find_name(word, text) for word in words(heading)[:1])


def _as_numbered(subject: str, text: str) -> str:
    """With the text's own model numbers, since a near one is another thing. Else empty."""
    tokens = (token.strip(_PUNCTUATION) for token in text.split())
    numbered = [token for token in tokens if any(map(str.isdigit, token))]
    parts = subject.split()
    for place, word in enumerate(parts):
        if any(map(str.isdigit, word)) and not _is_spelled(word, text):
            near = process.extractOne(word, numbered, scorer=fuzz.ratio, processor=fold)
            if not near or near[1] < _NEAR_NUMBER:
                return ""
            parts[place] = near[0]
    return " ".join(parts)


def _is_spelled(word: str, text: str) -> bool:
    """However the text spaces it."""
    letters = r"[\s-]?".join(map(re.escape, word.replace("-", "")))
    return re.search(rf"{letters}(?![^\W_])", text, re.IGNORECASE) is not None


def read_about(answer: str) -> About | None:
    """The field comes first: having said it, the model finds something narrower for the subject."""
    purpose, parts = _parts_of(answer)
    if purpose in _NOT_KEPT:
        return None
    if len(parts) < (1 if purpose else 2):
        raise _UnlabelledError("The model gave no subject for an exchange.")
    # It may go on narrowing the subject before it comes to the heading.
    (field, subject), heading = [*parts, parts[-1]][:2], parts[-1]
    return About(
        _titled(subject, _NAME_WORDS),
        _titled(field, _NAME_WORDS),
        _titled(heading, _HEADING_WORDS),
        is_passing=purpose == "curious",
    )


def _parts_of(answer: str) -> tuple[str, list[str]]:
    """Its purpose, if it gives one, and its labels."""
    parts = [_bare(part) for part in answer.split("|") if any(map(str.isalnum, part))]
    purpose = parts.pop(0).casefold() if parts and parts[0].casefold() in _PURPOSES else ""
    return purpose, parts


def _bare(label: str) -> str:
    """Without markup, or quotation marks that enclose it or have no partner."""
    # A closing "#" may belong to a name.
    label = normalize(label).replace("`", "").lstrip(" .*#").rstrip(" .*")
    is_enclosed = label.count('"') == 2 and label[0] == label[-1] == '"'
    return label.replace('"', "").strip(" .") if is_enclosed or label.count('"') % 2 else label


def section_to_join(model: Model, question: str, heading: str, notes: Sequence[Claim]) -> str:
    """The heading of a note on the same question, or else its own."""
    asked = glimpse(question, _NEXT)
    others = {claim.note.heading: glimpse(claim.text, _NEXT) for claim in notes if claim.note}
    if any(fold(other) == fold(heading) for other in others):
        return heading
    # Any two questions that name one subject are near, but their headings seldom name it.
    alike = zip(others.items(), model.nearness(heading, list(others)), strict=True)
    others = dict(other for other, near in alike if near >= _NEAR_HEADING)
    nearness = model.nearness(asked, list(others.values()))
    for near, other in sorted(zip(nearness, others, strict=True), reverse=True)[:_MOST_SECTIONS]:
        fields = {"heading": other, "first": others[other], "second": asked}
        if near >= _NEAR_QUESTION and model.lean("adjoin", **fields) > 0:
            return other
    return heading


def _pair(earlier: str, message: str) -> dict[str, str]:
    return {"earlier": glimpse(earlier, _EARLIER), "message": glimpse(message, _NEXT)}


def _titled(label: str, most_words: int) -> str:
    """A name such as "iPhone" keeps its case."""
    first, *rest = label.split()[:most_words]
    return " ".join([first.capitalize() if first.islower() else first, *rest])
