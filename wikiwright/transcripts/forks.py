"""Dropping repeated history within one reading, for when there is no ledger to ask."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from wikiwright.transcripts.conversation import Conversation


class _Fingerprints:
    """A set of 16-digit hashes at 8 bytes each; Python's own would take over 100."""

    def __init__(self) -> None:
        self._buckets: defaultdict[str, bytearray] = defaultdict(bytearray)

    def add(self, fingerprint: str) -> None:
        self._buckets[fingerprint[:4]] += bytes.fromhex(fingerprint)

    def __contains__(self, fingerprint: str) -> bool:
        return bytes.fromhex(fingerprint) in self._buckets.get(fingerprint[:4], b"")


def without_repeats(conversations: Iterable[Conversation]) -> Iterator[Conversation]:
    """Each conversation less the opening it shares with an earlier one. It may come out empty."""
    seen = _Fingerprints()
    for conversation in conversations:
        pairs = ((conversation.origin(message), message) for message in conversation.messages)
        new = list(dropwhile(lambda pair: pair[0] in seen, pairs))
        for origin, _ in new:
            seen.add(origin)
        conversation.messages = [message for _, message in new]
        yield conversation
