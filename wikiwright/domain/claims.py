"""A statement is what a passage says. Once it is filed under a subject, it is a claim."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from wikiwright.domain.dates import moment
from wikiwright.domain.evidence import Evidence, Role
from wikiwright.domain.notes import Note
from wikiwright.domain.subjects import Tie

EnteredKind = Literal["fact", "preference", "rule", "plan", "decision", "outcome"]
# A `learned` claim is a sentence of the assistant's. No step writes one, but vaults hold them.
ClaimKind = Literal[EnteredKind, "learned", "note"]
Tier = Literal["unverified", "machine-confirmed", "human-reviewed"]
Order = tuple[float, int, int, str]

ENTRY = "entry"  # the origin of a claim that was entered directly, with no conversation


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


@dataclass(frozen=True)
class Statement:
    """What a passage says, before it is filed."""

    id: str
    chunk_id: str
    message_id: str
    span_start: int
    text: str
    quotes: list[str]
    # Its passage, as the model was shown it.
    reading: str
    tier: Tier = "unverified"
    draft_reason: str | None = None
    kind: ClaimKind = "fact"
    # As the model wrote it, with markers where `text` has dates.
    wording: str | None = None
    earlier: tuple[Evidence, ...] = ()


class Source(Frozen):
    """A conversation, as a footnote cites it."""

    id: str
    origin: str
    title: str
    date: datetime | None


class Claim(Frozen):
    """One fact about one thing, with the words it rests on."""

    id: str
    # Claims that file the same statement under different things share this id.
    statement: str
    # The name under which the statement mentions the thing.
    subject: str
    # Plain text, never Markdown.
    text: str
    quotes: tuple[str, ...]
    role: Role
    speaker: str | None = None
    source: Source
    message: str
    # The message's place in its conversation, and the first quote's place in the message.
    position: int
    offset: int
    date: datetime | None
    tier: Tier = "machine-confirmed"
    kind: ClaimKind = "fact"
    # What it also rests on in other turns, such as the offer that the user accepted.
    earlier: tuple[Evidence, ...] = ()
    # Where it stands while its subject has no page. The first release left it empty.
    area: str = ""
    tie: Tie = ""
    # It has its home on another page, and is shown here to say why this one exists.
    is_copy: bool = False
    note: Note | None = None

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """Every quote with its speaker, in the order spoken."""
        own = Evidence(
            message=self.message,
            position=self.position,
            offset=self.offset,
            role=self.role,
            speaker=self.speaker,
            quote="",
        )
        quoted = (own.model_copy(update={"quote": quote}) for quote in self.quotes)
        return tuple(sorted((*self.earlier, *quoted), key=lambda turn: turn.position))

    @property
    def texts(self) -> tuple[str, ...]:
        """All that it holds of a chat's words: its own and every quote."""
        labels = (self.note.heading, self.subject) if self.note else ()
        return (self.text, *labels, *(turn.quote for turn in self.earlier), *self.quotes)


def order_of(claim: Claim) -> Order:
    """Its place on a page. An answer that failed comes after the others."""
    has_failed = claim.note and claim.note.ending == "failed"
    return (math.inf if has_failed else moment(claim.date), claim.position, claim.offset, claim.id)


def time_order(claim: Claim) -> tuple[float, str, int, int, str]:
    """Which of two was said later. Within one moment, a conversation's claims stay together."""
    return moment(claim.date), claim.source.id, claim.position, claim.offset, claim.id
