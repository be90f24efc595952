"""What a format's reader knows about its input, and where it reports what it leaves out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from wikiwright.transcripts.parts import Parts


class RefusedError(Exception):
    """A file can't be read any further. The message gives cause and remedy, never its text."""


@dataclass
class Skips:
    """What was left out, by reason."""

    counts: Counter[str] = field(default_factory=Counter)
    first_seen_in: dict[str, str] = field(default_factory=dict)

    def add(self, reason: str, where: str) -> None:
        self.counts[reason] += 1
        self.first_seen_in.setdefault(reason, where)

    def lines(self) -> list[str]:
        return [
            f"{count:,} × {reason} ({'first in' if count > 1 else 'in'} "
            f"{self.first_seen_in[reason]})"
            for reason, count in self.counts.most_common()
        ]


@dataclass(frozen=True)
class Context:
    # The file's path, through any archives.
    name: str
    skips: Skips
    # The user's names among named speakers.
    me: Sequence[str] = ()
    # What was read, but perhaps wrongly.
    doubts: Skips = field(default_factory=Skips)
    parts: Parts = field(default_factory=Parts)

    def skip(self, reason: str) -> None:
        self.skips.add(reason, self.name)

    def warn(self, reason: str) -> None:
        self.doubts.add(reason, self.name)
