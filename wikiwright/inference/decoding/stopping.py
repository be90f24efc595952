"""Ending generated text at a stop string."""

from collections.abc import Sequence


def cut_at_stop(text: str, stops: Sequence[str]) -> tuple[str, bool]:
    """The text before its first stop string, and whether it had one.

    Leading blank space is dropped first, so an answer that opens with a line break isn't empty.
    """
    text = text.lstrip()
    ends = [text.index(stop) for stop in stops if stop and stop in text]
    return text[: min(ends, default=len(text))].rstrip(), bool(ends)
