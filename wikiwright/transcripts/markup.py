"""Removing the tags that tools wrap around what they add to a message."""

import re


def strip_elements(text: str, opening: re.Pattern[str]) -> str:
    """Remove each element that `opening` starts; its first group is the tag's name.

    A tag that never closes stays: someone is writing about it.
    """
    kept = []
    position = 0
    unclosed = set()
    for match in opening.finditer(text):
        closing = f"</{match[1]}>"
        if match.start() < position or closing in unclosed:
            continue
        end = text.find(closing, match.end())
        if end < 0:
            unclosed.add(closing)
            continue
        kept.append(text[position : match.start()])
        position = end + len(closing)
    return "".join(kept) + text[position:]


_REASONING = re.compile(r"<(think|thinking|reasoning|tool_call|tool_response)>")


def strip_reasoning(reply: str) -> str:
    return strip_elements(reply, _REASONING)
