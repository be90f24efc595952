"""Segment: where a conversation changes topic, and what is ignored."""

from collections.abc import Collection, Sequence

from wikiwright.errors import BadAnswerError
from wikiwright.stages.model import Model
from wikiwright.stages.sentences import split_sentences
from wikiwright.stages.spelling import find_name

_GLIMPSE = 120
_WINDOW = 1200
_LABEL_WORDS = 10
# A brief reaction stays with what it reacts to.
_SHORTEST_OPENING = 25
_NEAR = 0.25


def prose(text: str) -> str:
    return " ".join(sentence.text for sentence in split_sentences(text))


def may_change_topic(model: Model, earlier: str, message: str) -> bool:
    said = prose(message)[:_WINDOW]
    if len(said) < _SHORTEST_OPENING:
        return False
    return model.nearness(said, [prose(earlier)[:_WINDOW]])[0] < _NEAR


def changes_topic(model: Model, before: str, after: str, rules: Sequence[str]) -> bool:
    same_topic = model.lean(
        "segment",
        rules="".join(f" {rule}" for rule in rules),
        before=prose(before)[-_GLIMPSE:],
        after=prose(after)[:_GLIMPSE],
    )
    return same_topic < 0


def cut(first: int, end: int, boundaries: Collection[int], longest: int) -> list[tuple[int, int]]:
    """Half-open ranges that cover every position from `first` to `end`."""
    ranges = []
    for position in range(first + 1, end + 1):
        if position == end or position in boundaries or position - first >= longest:
            ranges.append((first, position))
            first = position
    return ranges


def as_label(answer: str) -> str:
    if not (said := answer.replace("\0", "").strip(' ".').split()):
        raise BadAnswerError("The model gave no label.")
    return " ".join(said[:_LABEL_WORDS])


def windows(texts: Sequence[str]) -> list[str]:
    """All the prose, in pieces that each fit a prompt."""
    pieces = [""]
    for sentence in (sentence.text for text in texts for sentence in split_sentences(text)):
        if len(pieces[-1]) + len(sentence) > _WINDOW:
            pieces.append("")
        pieces[-1] += f" {sentence}"
    return [piece.strip() for piece in pieces if piece]


def is_about(model: Model, text: str, topic: str) -> bool:
    return bool(find_name(topic, text)) or model.lean("ignore", text=text, topic=topic) > 0
