"""Note: which words of a question, and which blocks of its reply, go on the page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from wikiwright.stages.blocks import Block, Span, blocks_of, passages
from wikiwright.stages.choosing import Choice
from wikiwright.stages.model import Model
from wikiwright.stages.sentences import Sentence, split_sentences
from wikiwright.stages.spelling import clipped, find_name, normalize

_MOST_BLOCKS = 300
# In characters.
_QUESTION, _GLIMPSE, _DEFINITION, _ARTICLE = 220, 140, 260, 4
_BY_ASKING = 0.15
_MOST_SENTENCES, _MOST_DEFINITIONS = 24, 2


@dataclass(frozen=True)
class Copied:
    shown: list[Span]
    # The same, with all of the reply that a page has no room for.
    evidence: list[Span]


def copy_answer(model: Model, asked: str, reply: str, is_barred: Callable[[str], bool]) -> Copied:
    allowed: dict[Block, None] = {}
    for block in blocks_of(reply)[:_MOST_BLOCKS]:
        if all(other in allowed for other in block.needs) and not is_barred(_lines(reply, block)):
            allowed[block] = None
    choice = Choice(reply, list(allowed), asked, partial(has_substance, model))
    return Copied(passages(reply, choice.taken), passages(reply, choice.in_full()))


def _lines(reply: str, block: Block) -> str:
    """A sentence's neighbours are on its topic."""
    start, end = block.span
    return reply[:start].rpartition("\n")[2] + reply[start:end] + reply[end:].partition("\n")[0]


def question_in(model: Model, message: str, topic: str) -> Sentence | None:
    """All that the user typed if that is short, or else the run of sentences with its point."""
    sentences = split_sentences(message, _QUESTION)
    if len(sentences) > _MOST_SENTENCES:
        sentences = [*sentences[: _MOST_SENTENCES // 2], *sentences[-_MOST_SENTENCES // 2 :]]
    runs: dict[int, Sentence] = {}
    for place, first in enumerate(sentences):
        end = max(last.end for last in sentences[place:] if _fits(first, last, message))
        runs.setdefault(end, Sentence(first.start, end, message[first.start : end]))
    if len(runs) < 2:
        return next(iter(runs.values()), None)
    nearness = model.nearness(topic, [run.text for run in runs.values()])
    rated = zip(nearness, runs.values(), strict=True)
    return max(rated, key=lambda pair: pair[0] + _BY_ASKING * ("?" in pair[1].text))[1]


def definition_in(model: Model, reply: str, subject: str) -> str:
    """A sentence of the reply that says what the subject is, if it has one."""
    opening = (
        sentence.text
        for sentence in split_sentences(reply)
        if _opens_with(subject, unmarked(sentence.text))
        and sentence.text.endswith(".")
        and len(sentence.text) <= _DEFINITION
    )
    for sentence, _ in zip(opening, range(_MOST_DEFINITIONS), strict=False):
        if model.lean("defines", name=subject, text=unmarked(sentence)) > 0:
            return sentence
    return ""


def _opens_with(subject: str, sentence: str) -> bool:
    """With that name, and not with a longer one or a clause that only mentions it."""
    if not (name := find_name(subject, sentence)) or name.start() > _ARTICLE:
        return False
    following = sentence[name.end() :].lstrip()[:1]
    return following != "," and not (following.isupper() or following.isdigit())


def unmarked(markdown: str) -> str:
    return normalize(markdown.replace("*", "").replace("`", ""))


def has_substance(model: Model, paragraph: str) -> bool:
    return model.lean("substance", text=clipped(unmarked(paragraph), _GLIMPSE)) > 0


def _fits(first: Sentence, last: Sentence, message: str) -> bool:
    run = message[first.start : last.end]
    return first == last or (len(run) <= _QUESTION and "```" not in run)
