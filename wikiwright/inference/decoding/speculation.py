"""Guessing an answer's next tokens from the text that it is likely to echo."""

from collections.abc import Sequence

_LONGEST_MATCH = 3


def guess(answer: Sequence[int], draft: Sequence[int], prompt: Sequence[int]) -> list[int]:
    """What followed the answer's last tokens in the draft or prompt. Longer matches risk more."""
    if not answer:
        return list(draft[:8])
    for size in range(min(_LONGEST_MATCH, len(answer)), 0, -1):
        tail = list(answer[-size:])
        for source in (draft, prompt):
            for end in range(size, len(source)):
                if list(source[end - size : end]) == tail:
                    return list(source[end : end + 2 * size + 1])
    return []
