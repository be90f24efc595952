"""Whether some words are the user's own, or stood in a page or a mail that they pasted."""

from wikiwright.stages.model import Model
from wikiwright.stages.sentences import split_sentences

_LONGEST_TYPED = 1500
_EDGE, _BESIDE = 130, 70


def is_long(message: str) -> bool:
    """Few people type this much, so most of it is likely to be pasted."""
    return len(message) > _LONGEST_TYPED


def is_pasted(model: Model, statement: str, message: str, start: int, end: int) -> bool:
    """The statement's quote is `message[start:end]`."""
    sentences = split_sentences(message)
    quoted = [sentence for sentence in sentences if sentence.start < end and start < sentence.end]
    if not quoted or quoted[0].text == message.strip():
        return False
    nearness = model.nearness(statement, [sentence.text for sentence in quoted])
    source = quoted[nearness.index(max(nearness))]
    # People say what they pasted before it, or ask about it at the very end.
    before = _shortened(message[: source.start], _EDGE, _BESIDE)
    after = _shortened(message[source.end :], _BESIDE, _EDGE)
    return model.lean("pasted", text=f"{before} <<{_plain(source.text)}>> {after}".strip()) > 0


def _shortened(text: str, head: int, tail: int) -> str:
    text = _plain(text)
    if len(text) <= head + tail:
        return text
    return f"{text[:head].rsplit(' ', 1)[0]} … {text[-tail:].split(' ', 1)[-1]}"


def _plain(text: str) -> str:
    """So that a page can't move the marks."""
    return " ".join(text.replace("<<", "").replace(">>", "").split())
